#include "tool/base/secrets.h"

#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

enum { SHORTEST_SECRET = 6, DEEPEST_QUOTING = 2 };

typedef struct {
    const char *name, *value;
    SecretReach reach;
    gboolean masked;
} Secret;

static GMutex lock;
static GArray *secrets; /* the longest first, since one may hold another */

gboolean secret_is_path(const char *value)
{
    g_autofree char *top = pattern_capture(PATTERN("\\A(/[^/:]+)"), value);

    return top && g_file_test(top, G_FILE_TEST_IS_DIR);
}

static void add(Secret secret)
{
    guint position = 0;

    EACH_IN (const Secret, known, secrets) {
        if (known->name == secret.name && known->value == secret.value && known->reach == secret.reach)
            return;
        position += strlen(known->value) >= strlen(secret.value);
    }
    g_array_insert_val(secrets, position, secret);
}

void secret_add(const char *name, const char *value, SecretReach reach)
{
    if (!value || secret_is_path(value))
        return;

    const gboolean masked = strlen(value) >= SHORTEST_SECRET && !pattern_in(PATTERN("\\Av?\\d+(\\.\\d+)+\\z"), value);
    g_autoptr(GString) quoted = g_string_new(value);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (!secrets)
        secrets = g_array_new(FALSE, FALSE, sizeof(Secret));
    for (guint depth = 0; depth <= DEEPEST_QUOTING; depth++) {
        add((Secret){intern(name), intern(quoted->str), reach, masked});
        g_string_replace(quoted, "'", "'\\''", 0);
    }

    /* A log shows a key of several lines with other text between them. */
    g_auto(GStrv) lines = g_strsplit_set(value, "\r\n", -1);
    for (char **line = lines; masked && *line; line++)
        if (strlen(*line) >= SHORTEST_SECRET)
            add((Secret){intern(name), intern(*line), reach, TRUE});
}

gboolean secrets_stay_here(const char *pair)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);

    for (guint i = 0; secrets && i < secrets->len; i++) {
        const Secret *secret = &g_array_index(secrets, Secret, i);
        g_autofree char *own = g_strconcat(secret->name, "=", secret->value, NULL);

        if (secret->reach == SECRET_LOCAL &&
            (g_str_equal(pair, own) || (secret->masked && strstr(pair + strcspn(pair, "="), secret->value))))
            return TRUE;
    }
    return FALSE;
}

/* The secret that begins at `at`, and how many of its bytes stand there. */
static const Secret *secret_at(const char *at, gsize *length)
{
    EACH_IN (const Secret, secret, secrets) {
        gsize same = 0;

        while (secret->value[same] && secret->value[same] == at[same])
            same++;
        *length = same;
        if (secret->masked && (!secret->value[same] || (same >= SHORTEST_SECRET && g_str_has_prefix(at + same, "..."))))
            return secret;
    }
    return NULL;
}

void secrets_mask(GString *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    g_autoptr(GString) out = g_string_new(NULL);

    if (!secrets)
        return;
    for (gsize at = 0, length = 0; at < text->len;) {
        const Secret *secret = secret_at(text->str + at, &length);

        if (secret)
            g_string_append_printf(out, "{env:%s}", secret->name);
        else
            g_string_append_c(out, text->str[at]);
        at += secret ? length : 1;
    }
    g_string_append_len(g_string_truncate(text, 0), out->str, (gssize)out->len);
}

const char *secrets_masked(const char *text)
{
    g_autoptr(GString) masked = g_string_new(text);

    secrets_mask(masked);
    return text ? intern(masked->str) : NULL;
}

char *secrets_mask_command(const char *command)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    GString *out = g_string_new(NULL);
    gboolean quoted = FALSE;

    for (gsize at = 0, length = 0; command[at]; at += length) {
        const Secret *secret = secrets ? secret_at(command + at, &length) : NULL;

        if (secret) {
            g_string_append_printf(out, quoted ? "'\"$%s\"'" : "\"$%s\"", secret->name);
            continue;
        }
        length = !quoted && command[at] == '\\' && command[at + 1] ? 2 : 1;
        quoted ^= command[at] == '\'';
        g_string_append_len(out, command + at, (gssize)length);
    }
    return g_string_free(out, FALSE);
}
