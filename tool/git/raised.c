#include "tool/git/raised.h"

#include "tool/sites/site.h"

/* A line's code without its white space. With `masked`, its numbers are left out too. */
static void squeeze(GString *out, const char *line, gsize length, gboolean masked)
{
    gboolean in_word = FALSE;
    gboolean in_number = FALSE;

    g_string_truncate(out, 0);
    for (gsize i = 0; i < length && !(line[i] == '/' && i + 1 < length && line[i + 1] == '/'); i++) {
        const char letter = line[i];
        const gboolean goes_on = g_ascii_isalnum(letter) || letter == '.' || letter == '\'' ||
                                 ((letter == '-' || letter == '+') && i && g_ascii_tolower(line[i - 1]) == 'e');

        in_number = in_number ? goes_on
                              : !in_word && (g_ascii_isdigit(letter) || letter == '.') &&
                                    (letter != '.' || (i + 1 < length && g_ascii_isdigit(line[i + 1])));
        in_word = !in_number && (g_ascii_isalnum(letter) || letter == '_');
        if (letter && !g_ascii_isspace(letter) && !(masked && in_number))
            g_string_append_c(out, letter);
    }
}

/* The bounds of one file. */
typedef struct {
    GHashTable *by_mask; /* a line without its numbers -> the Findings on such a line */
    GHashTable *lines;   /* those lines as they are today -> how often */
    GHashTable *suspects;
    GString *text;
} Bounds;

static void add_bound(const Bounds *bounds, Finding *finding)
{
    const Source *source = finding->site->source;
    const guint start = source_line_start(source, finding->site->span.start);

    squeeze(bounds->text, source->text + start, source_line_end(source, start) - start, TRUE);
    if (!g_hash_table_contains(bounds->by_mask, bounds->text->str))
        g_hash_table_insert(bounds->by_mask, g_strdup(bounds->text->str), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(bounds->by_mask, bounds->text->str), finding);
}

/* How often each line stands in a version that, but for its numbers, is that of a bound. */
static GHashTable *count_lines(const Bounds *bounds, GBytes *bytes)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;

    for (gsize at = 0; at < size;) {
        const char *end = memchr(text + at, '\n', size - at);
        const gsize length = end ? (gsize)(end - text) - at : size - at;

        squeeze(bounds->text, text + at, length, TRUE);
        if (g_hash_table_contains(bounds->by_mask, bounds->text->str)) {
            squeeze(bounds->text, text + at, length, FALSE);
            g_hash_table_insert(counts, g_strdup(bounds->text->str),
                                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, bounds->text->str)) + 1));
        }
        at += length + 1;
    }
    return counts;
}

/* A line that a version has more often than the file does today has been changed or deleted since. */
static void compare_version(const Bounds *bounds, GBytes *bytes)
{
    g_autoptr(GHashTable) counts = count_lines(bounds, bytes);
    GHashTableIter lines;
    gpointer line = NULL;
    gpointer count = NULL;

    for (g_hash_table_iter_init(&lines, counts); g_hash_table_iter_next(&lines, &line, &count);) {
        if (GPOINTER_TO_UINT(count) <= GPOINTER_TO_UINT(g_hash_table_lookup(bounds->lines, line)))
            continue;
        squeeze(bounds->text, line, strlen(line), TRUE);

        const GPtrArray *alike = g_hash_table_lookup(bounds->by_mask, bounds->text->str);
        for (guint i = 0; alike && i < alike->len; i++)
            g_hash_table_add(bounds->suspects, alike->pdata[i]);
    }
}

static void find_suspects(const Repo *repo, History *history, const GPtrArray *in_file, GHashTable *suspects)
{
    const Finding *first = in_file->pdata[0];
    g_autoptr(GHashTable) by_mask =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GString) text = g_string_new(NULL);
    Bounds bounds = {by_mask, NULL, suspects, text};

    EACH (Finding, finding, in_file)
        if (finding->is_design && !finding->vendored_in)
            add_bound(&bounds, finding);
    if (!g_hash_table_size(by_mask))
        return;

    g_autoptr(GHashTable) today = count_lines(&bounds, first->site->source->bytes);
    const FileHistory *file = history_follow(history, first->file);
    bounds.lines = today;
    EACH_IN (const FileVersion, version, file->versions) {
        g_autoptr(GBytes) bytes = repo_blob(repo, &version->blob);

        compare_version(&bounds, bytes);
    }
}

/* Keeps the order. `suspects` may be NULL. */
static void drop_designs(GPtrArray *findings, GHashTable *suspects)
{
    guint kept = 0;

    EACH (Finding, finding, findings) {
        if (finding->is_design && !finding->earlier_values->len &&
            !(suspects && g_hash_table_contains(suspects, finding)))
            continue;
        findings->pdata[finding_index] = findings->pdata[kept];
        findings->pdata[kept++] = finding;
    }
    g_ptr_array_set_size(findings, (int)kept);
}

void raised_keep_suspects(const Repo *repo, History *history, GPtrArray *findings)
{
    g_autoptr(GHashTable) suspects = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) files = findings_by_file(findings);

    EACH (const GPtrArray, in_file, files)
        if (history)
            find_suspects(repo, history, in_file, suspects);
    drop_designs(findings, suspects);
    EACH (Finding, finding, findings)
        if (finding->is_design)
            g_clear_pointer(&finding->hold, g_free);
}

void raised_keep_proven(GPtrArray *findings)
{
    drop_designs(findings, NULL);
}
