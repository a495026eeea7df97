#include "tool/base/text.h"

#include <fnmatch.h>
#include <string.h>

char *text_printable(const char *bytes)
{
    const char *plain = bytes;

    while (*plain >= ' ' && *plain <= '~')
        plain++;
    if (!*plain)
        return g_strdup(bytes);

    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    GString *out = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);

        if (c != '\r')
            g_string_append_unichar(out, g_unichar_iscntrl(c) && c != '\t' && c != '\n' ? '?' : c);
    }
    return g_string_free(out, FALSE);
}

char *text_line(const char *bytes, glong limit)
{
    g_autofree char *printable = text_printable(bytes);
    GString *out = g_string_new(NULL);

    for (const char *at = g_strstrip(printable); *at; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(out, *at);
        else if (!g_ascii_isspace(at[1]))
            g_string_append_c(out, ' ');
    }
    if ((glong)out->len > limit && g_utf8_strlen(out->str, -1) > limit) {
        g_string_truncate(out, (gsize)(g_utf8_offset_to_pointer(out->str, limit - 3) - out->str));
        g_string_append(out, "...");
    }
    return g_string_free(out, FALSE);
}

char *text_inert(const char *bytes, glong limit)
{
    g_autofree char *line = text_line(bytes, limit);
    GString *out = g_string_new(NULL);

    for (const char *at = line; *at; at++) {
        const gboolean after_gh = at - line >= 2 && g_ascii_strncasecmp(at - 2, "gh-", 3) == 0;

        g_string_append_c(out, *at);
        if ((*at == '@' && g_ascii_isalnum(at[1])) || ((strchr("#!", *at) || after_gh) && g_ascii_isdigit(at[1])) ||
            g_str_has_prefix(at, "://"))
            g_string_append_c(out, ' ');
    }
    return g_string_free(out, FALSE);
}

char *text_plain_spaces(const char *text, gsize length)
{
    if (!memchr(text, '\xC2', length))
        return g_strndup(text, length);

    GString *words = g_string_new_len(text, (gssize)length);
    g_string_replace(words, "\xC2\xA0", " ", 0);
    return g_string_free(words, FALSE);
}

gboolean text_is_in(GBytes *bytes, const char *text)
{
    return bytes && g_bytes_get_size(bytes) &&
           memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), text, strlen(text));
}

gboolean text_is_under(const GPtrArray *paths, const char *path)
{
    EACH (const char, parent, paths)
        if (!*parent || (g_str_has_prefix(path, parent) && strchr("/", path[strlen(parent)])))
            return TRUE;
    return FALSE;
}

char *text_escape(const char *text, const char *special)
{
    GString *escaped = g_string_new(NULL);

    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *text);
    }
    return g_string_free(escaped, FALSE);
}

gboolean text_matches_glob(char *const *globs, const char *path)
{
    for (; *globs; globs++)
        if (fnmatch(*globs, path, 0) == 0)
            return TRUE;
    return FALSE;
}

int version_compare(const char *version, const char *limit)
{
    while (g_ascii_isdigit(*limit)) {
        char *version_end = NULL;
        char *limit_end = NULL;
        const guint64 ours = g_ascii_strtoull(version, &version_end, 10);
        const guint64 theirs = g_ascii_strtoull(limit, &limit_end, 10);

        if (ours != theirs)
            return ours < theirs ? -1 : 1;
        version = version_end + (*version_end == '.');
        limit = limit_end + (*limit_end == '.');
    }
    return 0;
}

GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

gboolean strings_contain(const GPtrArray *strings, const char *text)
{
    EACH (const char, item, strings)
        if (g_str_equal(item, text))
            return TRUE;
    return FALSE;
}

void strings_add(GPtrArray *strings, const char *text)
{
    if (!strings_contain(strings, text))
        g_ptr_array_add(strings, g_strdup(text));
}

char *strings_join(const GPtrArray *strings, const char *separator)
{
    GString *out = g_string_new(NULL);

    EACH (const char, item, strings)
        g_string_append(g_string_append(out, item_index ? separator : ""), item);
    return g_string_free(out, FALSE);
}

char *strings_some_of(const GPtrArray *names)
{
    enum { MOST_SHOWN = 6 };
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < MIN(names->len, MOST_SHOWN); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MOST_SHOWN)
        g_string_append_printf(text, " and %u more", names->len - MOST_SHOWN);
    return g_string_free(text, FALSE);
}

int strings_compare(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *intern(const char *text)
{
    enum { CHUNK_BYTES = 64 * 1024 };
    static GMutex lock;
    static GStringChunk *texts;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);

    if (!texts)
        texts = g_string_chunk_new(CHUNK_BYTES);
    return text ? g_string_chunk_insert_const(texts, text) : NULL;
}

const char *interned(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return intern(text);
}

void interned_append(GPtrArray *list, const char *text)
{
    g_ptr_array_add(list, (gpointer)text);
}

void interned_add(GPtrArray *list, const char *text)
{
    if (!interned_in(list, text))
        interned_append(list, text);
}

gboolean interned_in(const GPtrArray *list, const char *text)
{
    return list && g_ptr_array_find((GPtrArray *)list, text, NULL);
}

const char *text_digest(const char *text)
{
    enum { DIGITS = 12 };
    g_autofree char *whole = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);

    whole[DIGITS] = '\0';
    return intern(whole);
}

GHashTable *lists_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void lists_add(GHashTable *lists, gconstpointer key, gconstpointer item)
{
    if (!g_hash_table_contains(lists, key))
        g_hash_table_insert(lists, (gpointer)key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(lists, key), (gpointer)item);
}

const GPtrArray *lists_get(GHashTable *lists, gconstpointer key)
{
    static const GPtrArray none = {0};
    const GPtrArray *list = g_hash_table_lookup(lists, key);

    return list ? list : &none;
}

const char *plural(guint count)
{
    return count == 1 ? "" : "s";
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}
