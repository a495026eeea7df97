#include "tool/scan/headers.h"

#include "tool/base/limits.h"
#include "tool/base/packing.h"
#include "tool/frameworks/framework.h"
#include "tool/scan/learn.h"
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
    GHashTable *searches;  /* "directory\nname" -> the list of the Headers that an #include looks at */
    GPtrArray *signs;      /* of a test source: Pattern */
    Sieve *sieve;          /* for those */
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

    return g_file_test(whole, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(whole, &text, &length, NULL)
               ? g_bytes_new_take(text, length)
               : NULL;
}

Headers *headers_new(const Rules *rules, HeaderReader read, gpointer data)
{
    Headers *headers = g_new0(Headers, 1);

    *headers = (Headers){.rules = rules, .read = read, .data = data};
    headers->by_path = g_hash_table_new_full(text_hash, g_str_equal, NULL, header_free);
    headers->consulted = g_hash_table_new_full(text_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    headers->searches = g_hash_table_new_full(text_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    headers->signs = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    for (const char *const *sign = (const char *const[]){"test", "TEST", "catch2", NULL}; *sign; sign++)
        g_ptr_array_add(headers->signs, pattern_new(*sign, NULL));
    headers->sieve = sieve_new(headers->signs);
    return headers;
}

void headers_free(Headers *headers)
{
    g_hash_table_unref(headers->by_path);
    g_hash_table_unref(headers->consulted);
    g_hash_table_unref(headers->searches);
    sieve_free(headers->sieve);
    g_ptr_array_unref(headers->signs);
    g_free(headers);
}

/* The Span of each name that is worth following, with its opening quote or bracket. */
static GArray *includes_in(const char *text, gsize length)
{
    static Pattern *slot;
    GArray *names = g_array_new(FALSE, FALSE, sizeof(Span));
    Match match;

    pattern_constant(&slot,
                     "#[ \\t]*include[ \\t]*([\"<](?!g(?:test|mock)/|boost/|catch2/|/)[^\"<>\\r\\n]+\\.\\w+)[\">]");
    for (guint at = 0; pattern_find(slot, text, MIN(length, HEAD_BYTES), at, &match); at = match_next(&match))
        g_array_append_val(names, match.groups[1]);
    return names;
}

static void follow_includes(Headers *headers, const char *text, const GArray *names, Header *into);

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

    g_autoptr(GArray) names = includes_in(text, length);
    header->being_read = TRUE;
    follow_includes(headers, text, names, header);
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

/* Tells whether the header exists. */
static gboolean look_at(Headers *headers, const char *path, GPtrArray *seen)
{
    const Header *header = header_at(headers, path);

    g_ptr_array_add(seen, (gpointer)header);
    return header->exists;
}

static gboolean speaks_of_tests(const char *path)
{
    static Pattern *slot;

    return pattern_in(pattern_constant(&slot, "(?i)test|helper|support|macros?\\.|check|skip"), path);
}

/* A project that is included by its own name, as in <name/test/util.h>, has that name above its root. */
static GPtrArray *search(Headers *headers, const char *includer, const char *name, gboolean quoted)
{
    const gboolean is_wanted = speaks_of_tests(name);
    GPtrArray *seen = g_ptr_array_new();

    for (const char *end = includer + strlen(includer); end;) {
        const gboolean beside = !*end;

        if (!is_wanted && !(quoted && (!strchr(name, '/') || (beside && *name == '.'))))
            break;
        end = memrchr(includer, '/', (gsize)(end - includer));

        g_autofree char *joined = g_strdup_printf("/%.*s/%s", end ? (int)(end - includer) : 0, includer, name);
        g_autofree char *path = g_canonicalize_filename(joined + (joined[1] == '/'), "/");
        if (look_at(headers, path + 1, seen))
            return seen;
    }
    if (!quoted && is_wanted && strchr(name, '/'))
        look_at(headers, strchr(name, '/') + 1, seen);
    return seen;
}

/* The sources of a directory mostly include the same headers. */
static void follow(Headers *headers, const char *includer, const char *text, Span name, Header *into)
{
    const char *slash = strrchr(includer, '/');
    g_autoptr(GString) key = g_string_new_len(includer, slash ? slash - includer : 0);
    const gsize start = g_string_append_c(key, '\n')->len;
    GPtrArray *seen =
        g_hash_table_lookup(headers->searches, g_string_append_len(key, text + name.start, name.end - name.start)->str);

    if (!seen) {
        seen = search(headers, includer, key->str + start + 1, key->str[start] == '"');
        g_hash_table_insert(headers->searches, g_strdup(key->str), seen);
    }
    EACH (const Header, header, seen)
        take(headers, header, into);
}

static void follow_includes(Headers *headers, const char *text, const GArray *names, Header *into)
{
    EACH_IN (const Span, name, names)
        follow(headers, into->path, text, *name, into);
}

static gboolean is_test_source(const Headers *headers, const char *path, const char *text, gsize length)
{
    if (strcasestr(path, "test"))
        return TRUE;

    g_autofree Sifting *signs = sieve_sift(headers->sieve, text, MIN(length, HEAD_BYTES / 4));
    return signs != NULL;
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

    if (headers && is_test_source(headers, path, text, length)) {
        g_autoptr(GArray) names = includes_in(text, length);

        all.path = intern(path);
        g_mutex_lock(&headers->lock);
        follow_includes(headers, text, names, &all);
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
