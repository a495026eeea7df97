#include "tool/scan/headers.h"

#include "tool/base/error.h"
#include "tool/base/limits.h"
#include "tool/base/packing.h"
#include "tool/frameworks/framework.h"
#include "tool/scan/learn.h"
#include "tool/syntax/includes.h"
#include "tool/syntax/lexer.h"
#include <string.h>

/* Includes stand near the top, and a test source shows there that it is one. */
enum { HEAD_BYTES = 8192 };

typedef struct {
    const char *path; /* interned */
    gboolean exists;
    gboolean being_read;
    LearnedRules *lessons; /* its own and its includes' */
} Header;

struct Headers {
    const Rules *rules;
    HeaderReader read;
    gpointer data;
    GHashTable *by_path;
    GHashTable *consulted; /* a list of paths for each path, all interned */
    gboolean has_cycle;
    GMutex lock;
};

static void header_free(gpointer data)
{
    Header *header = data;

    learned_rules_free(header->lessons);
    g_free(header);
}

GBytes *headers_read_file(const char *path, gpointer root)
{
    g_autofree char *whole = g_build_filename(root, path, NULL);
    char *text = NULL;
    gsize length = 0;
    g_autoptr(GError) cause = NULL;

    if (g_file_test(whole, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(whole, &text, &length, &cause))
        return g_bytes_new_take(text, length);
    if (cause)
        diagnose("%s: warning: the workarounds behind its macros and helpers are missed: %s", path, cause->message);
    return NULL;
}

Headers *headers_new(const Rules *rules, HeaderReader read, gpointer data)
{
    Headers *headers = g_new0(Headers, 1);

    *headers = (Headers){.rules = rules, .read = read, .data = data};
    headers->by_path = g_hash_table_new_full(text_hash, g_str_equal, NULL, header_free);
    headers->consulted = g_hash_table_new_full(text_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    return headers;
}

void headers_free(Headers *headers)
{
    g_hash_table_unref(headers->by_path);
    g_hash_table_unref(headers->consulted);
    g_free(headers);
}

static void follow_includes(Headers *headers, const char *text, gsize length, Header *into);

static void learn(const Headers *headers, const char *path, GBytes *bytes, LearnedRules *lessons)
{
    g_autoptr(Source) source = source_new(path, bytes);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();

    g_ptr_array_add(sources, source);
    if (lexer_read(sources, NULL) && !source->too_deep)
        learn_from_source(lessons, headers->rules, source);
}

/* It is in the table while it is read, so headers that include each other come to an end. */
static const Header *header_at(Headers *headers, const char *path)
{
    Header *header = g_hash_table_lookup(headers->by_path, path);

    if (header)
        return header;

    g_autoptr(GBytes) bytes = headers->read(path, headers->data);
    gsize length = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &length) : NULL;
    header = g_memdup2(&(Header){intern(path), bytes != NULL, FALSE, learned_rules_new()}, sizeof *header);
    g_hash_table_insert(headers->by_path, (gpointer)header->path, header);
    if (!length || length > LIMIT_SOURCE_BYTES || frameworks_own(path, text, length))
        return header;

    header->being_read = TRUE;
    follow_includes(headers, text, length, header);
    header->being_read = FALSE;
    if (learn_may_teach(headers->rules, header->lessons, text, length))
        learn(headers, path, bytes, header->lessons);
    return header;
}

static void take(Headers *headers, const Header *header, Header *into)
{
    if (header == into)
        return;
    headers->has_cycle |= header->being_read;
    learned_rules_add_all(into->lessons, header->lessons);
    if (!interned_in(lists_get(headers->consulted, into->path), header->path))
        lists_add(headers->consulted, into->path, header->path);
}

typedef struct {
    Headers *headers;
    Header *into;
} Following;

/* Each place that is looked at is noted, since a header that turns up there changes what is taught. */
static gconstpointer look_at(const char *path, gconstpointer data)
{
    const Following *following = data;
    const Header *header = header_at(following->headers, path);

    take(following->headers, header, following->into);
    return header->exists ? header : NULL;
}

static gboolean is_worth_following(const Include *include)
{
    const Pattern *named = PATTERN("\\A[^/].*\\.\\w+\\z");

    return !include->is_guess && pattern_in(named, include->name) &&
           !frameworks_find(SIGN_OWN_FOLDER, include->name, strlen(include->name));
}

static gboolean speaks_of_tests(const char *path)
{
    return pattern_in(PATTERN("(?i)test|helper|support|macros?\\.|check|skip"), path);
}

static void follow_includes(Headers *headers, const char *text, gsize length, Header *into)
{
    const Following following = {headers, into};
    const IncludeSearch anywhere_above = {NULL, look_at, &following};
    const IncludeSearch only_beside = {&(GPtrArray){0}, look_at, &following};
    g_autoptr(GArray) includes = includes_in(text, MIN(length, HEAD_BYTES));

    EACH_IN (const Include, include, includes) {
        if (!is_worth_following(include))
            continue;
        if (speaks_of_tests(include->name) || (include->quoted && !strchr(include->name, '/')))
            include_resolve(include, into->path, &anywhere_above);
        else if (*include->name == '.')
            include_resolve(include, into->path, &only_beside);
    }
}

static gboolean is_test_source(const char *path, const char *text, gsize length)
{
    return strcasestr(path, "test") ||
           pattern_find(PATTERN("test|TEST|catch2"), text, MIN(length, HEAD_BYTES / 4), 0, NULL);
}

/* Of headers that include each other, the one that was met second lacks the lessons of the first. */
static void take_all_reached(const Headers *headers, Header *into)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();

    interned_append(reached, into->path);
    EACH (const char, path, reached) {
        const GPtrArray *includes = g_hash_table_lookup(headers->consulted, path);

        for (guint i = 0; includes && i < includes->len; i++) {
            const Header *header = g_hash_table_lookup(headers->by_path, includes->pdata[i]);

            if (header->exists && !interned_in(reached, header->path)) {
                interned_append(reached, header->path);
                learned_rules_add_all(into->lessons, header->lessons);
            }
        }
    }
}

LearnedRules *headers_teach(Headers *headers, const char *path, const char *text, gsize length)
{
    Header all = {NULL, TRUE, FALSE, learned_rules_new()};

    if (headers && is_test_source(path, text, length)) {
        all.path = intern(path);
        g_mutex_lock(&headers->lock);
        follow_includes(headers, text, length, &all);
        if (headers->has_cycle)
            take_all_reached(headers, &all);
        g_mutex_unlock(&headers->lock);
    }
    return all.lessons;
}

const GPtrArray *headers_consulted(const Headers *headers, const char *path)
{
    return g_hash_table_lookup(headers->consulted, path);
}
