#include "tool/base/sieve.h"

#include "tool/base/text.h"
#include <string.h>

/* An x86-64 without AVX2 leaves the whole search to PCRE2. */
#ifdef __x86_64__
enum { WIDTH = 32 };
#define VECTORISED __attribute__((target("avx2")))
#define HAS_VECTORS __builtin_cpu_supports("avx2")
#else
enum { WIDTH = 16 };
#define VECTORISED
#define HAS_VECTORS TRUE
#endif

enum { BLOCK = 128, VECTORS = BLOCK / WIDTH, LONGEST_REACH = 16, PREFETCH = 4096 };

enum { CAPITAL_MASK = 0xE0, CAPITAL_BITS = 0x40 }; /* @, A to Z, and [\]^_ */

typedef guchar Vector __attribute__((vector_size(WIDTH), aligned(1), may_alias));

/* A pattern's literal beginning, with its first and last byte in every lane. */
typedef struct {
    Vector first, last;
    gsize distance;
    char text[LONGEST_REACH];
    GPtrArray *anchored; /* the patterns that begin so */
} Beginning;

struct Sieve {
    GPtrArray *sifted, *unsifted; /* borrowed patterns that have a beginning, and those left to PCRE2 alone */
    GArray *beginnings;
    guint other_than_capitals; /* so many beginnings, which come first */
};

/* The literal text that every match begins with. It errs on the short side. */
static GString *literal_beginning(const char *expression)
{
    static Pattern *alternatives;
    GString *literal = g_string_new(NULL);
    const char *at = expression;

    if (pattern_in(
            pattern_constant(&alternatives,
                             "\\A(?:\\\\.|\\[\\^?\\]?(?:\\\\.|[^]])*+\\]|"
                             "(\\((?:\\\\.|\\[\\^?\\]?(?:\\\\.|[^]])*+\\]|(?1)|[^()])*+\\))|[^|])*+\\||\\\\Q|\\(\\?#"),
            expression))
        return literal;
    if (g_str_has_prefix(at, "\\b(?:") && !strchr(at, '|') && g_strcmp0(strchr(at, ')'), ")\\b") == 0)
        at += strlen("\\b(?:");
    for (; *at && literal->len < LONGEST_REACH; at++) {
        if (*at == '\\' && g_ascii_ispunct(at[1]))
            at++;
        else if (strchr("\\^$.[|()?*+{", *at))
            break;
        if (at[1] && strchr("?*{", at[1]))
            break;
        g_string_append_c(literal, *at);
    }
    return literal;
}

static void beginning_clear(gpointer beginning)
{
    g_ptr_array_unref(((Beginning *)beginning)->anchored);
}

/* The sieve's entry for a literal text, which is added if it is new. */
static const Beginning *beginning_of(Sieve *sieve, const GString *literal)
{
    for (guint i = 0; i < sieve->beginnings->len; i++) {
        const Beginning *known = &g_array_index(sieve->beginnings, Beginning, i);

        if (known->distance + 1 == literal->len && memcmp(known->text, literal->str, literal->len) == 0)
            return known;
    }

    const guint index = sieve->other_than_capitals;
    Beginning beginning = {.first = (Vector){0} + (guchar)literal->str[0],
                           .last = (Vector){0} + (guchar)literal->str[literal->len - 1],
                           .distance = literal->len - 1,
                           .anchored = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free)};
    memcpy(beginning.text, literal->str, literal->len);
    g_array_insert_val(sieve->beginnings, index, beginning);
    sieve->other_than_capitals += (literal->str[0] & CAPITAL_MASK) != CAPITAL_BITS;
    return &g_array_index(sieve->beginnings, Beginning, index);
}

Sieve *sieve_new(const GPtrArray *patterns)
{
    g_autoptr(GPtrArray) seen = strings_new();
    Sieve *sieve = g_new0(Sieve, 1);

    sieve->sifted = g_ptr_array_new();
    sieve->unsifted = g_ptr_array_new();
    sieve->beginnings = g_array_new(FALSE, FALSE, sizeof(Beginning));
    g_array_set_clear_func(sieve->beginnings, beginning_clear);
    EACH (Pattern, pattern, patterns) {
        if (strings_contain(seen, pattern_text(pattern)))
            continue;
        strings_add(seen, pattern_text(pattern));

        g_autoptr(GString) literal = literal_beginning(pattern_text(pattern));
        if (literal->len && HAS_VECTORS) {
            g_ptr_array_add(sieve->sifted, pattern);
            g_ptr_array_add(beginning_of(sieve, literal)->anchored, pattern_new_anchored(pattern_text(pattern), NULL));
        } else {
            g_ptr_array_add(sieve->unsifted, pattern);
        }
    }
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    g_ptr_array_unref(sieve->sifted);
    g_ptr_array_unref(sieve->unsifted);
    g_array_unref(sieve->beginnings);
    g_free(sieve);
}

VECTORISED static inline gboolean is_any_set(const Vector *found)
{
    guint64 words[WIDTH / sizeof(guint64)];
    guint64 any = 0;

    memcpy(words, found, sizeof words);
#pragma GCC unroll 4
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        any |= words[i];
    return any != 0;
}

/* First bytes alone rule out generated tables, which are most of a large tree. One test serves for all capitals. */
VECTORISED static inline gboolean has_first_byte(const Sieve *sieve, const Vector *block)
{
    const Beginning *all = (const Beginning *)(gconstpointer)sieve->beginnings->data;
    Vector found = {0};

#pragma GCC unroll 8
    for (guint n = 0; n < VECTORS; n++)
        found |= (Vector)((block[n] & CAPITAL_MASK) == CAPITAL_BITS);
    for (guint i = 0; i < sieve->other_than_capitals; i++) {
#pragma GCC unroll 8
        for (guint n = 0; n < VECTORS; n++)
            found |= (Vector)(block[n] == all[i].first);
    }
    return is_any_set(&found);
}

/* Pairs of bytes rule out most other code. Marks in `found` where a match may start. */
VECTORISED static inline gboolean find_pairs(const Sieve *sieve, const char *text, Vector found[VECTORS])
{
    const Beginning *all = (const Beginning *)(gconstpointer)sieve->beginnings->data;
    Vector any = {0};

    for (guint i = 0, count = sieve->beginnings->len; i < count; i++) {
#pragma GCC unroll 8
        for (guint n = 0; n < VECTORS; n++)
            found[n] |= (Vector)(((const Vector *)text)[n] == all[i].first) &
                        (Vector)(((const Vector *)(text + all[i].distance))[n] == all[i].last);
    }
#pragma GCC unroll 8
    for (guint n = 0; n < VECTORS; n++)
        any |= found[n];
    return is_any_set(&any);
}

/* Tries the patterns whose whole beginning stands at `start`. */
static Search search_here(const Sieve *sieve, const char *text, gsize length, guint start)
{
    const Beginning *all = (const Beginning *)(gconstpointer)sieve->beginnings->data;

    for (guint i = 0; i < sieve->beginnings->len; i++) {
        if (text[start] != *all[i].text || memcmp(text + start, all[i].text, all[i].distance + 1) != 0)
            continue;
        EACH (const Pattern, pattern, all[i].anchored) {
            const Search search = pattern_search(pattern, text, length, start);

            if (search != SEARCH_NOT_FOUND)
                return search;
        }
    }
    return SEARCH_NOT_FOUND;
}

/* Tries the patterns where `marks` is set for the block at `at`. */
static Search search_marks(const Sieve *sieve, const char *text, gsize length, guint at, const Vector marks[VECTORS])
{
    Search search = SEARCH_NOT_FOUND;

    for (guint group = 0; group < BLOCK; group += sizeof(guint64)) {
        guint64 word = 0;

        memcpy(&word, (const char *)marks + group, sizeof word);
        word = GUINT64_FROM_LE(word) & G_GUINT64_CONSTANT(0x0101010101010101);
        for (; word && search == SEARCH_NOT_FOUND; word &= word - 1)
            search = search_here(sieve, text, length, at + group + (guint)__builtin_ctzll(word) / CHAR_BIT);
    }
    return search;
}

/* Searches whole blocks, and leaves in `*end` where they end. */
VECTORISED static Search search_blocks(const Sieve *sieve, const char *text, gsize length, guint *end)
{
    Search search = SEARCH_NOT_FOUND;
    guint at = 0;

    for (; search == SEARCH_NOT_FOUND && at + BLOCK + LONGEST_REACH <= length; at += BLOCK) {
        /* The processor's own prefetching stops at each page's end. */
        if (at + BLOCK + PREFETCH < length) {
            __builtin_prefetch(text + at + PREFETCH);
            __builtin_prefetch(text + at + PREFETCH + BLOCK / 2);
        }
        if (!has_first_byte(sieve, (const Vector *)(text + at)))
            continue;

        Vector found[VECTORS] = {0};
        if (find_pairs(sieve, text + at, found))
            search = search_marks(sieve, text, length, at, found);
    }
    *end = at;
    return search;
}

static gboolean any_matches(const GPtrArray *patterns, const char *text, gsize length, guint from)
{
    EACH (const Pattern, pattern, patterns)
        if (pattern_find(pattern, text, length, from, NULL))
            return TRUE;
    return FALSE;
}

gboolean sieve_matches(const Sieve *sieve, const char *text, gsize length)
{
    guint at = 0;
    const Search search = sieve->sifted->len ? search_blocks(sieve, text, length, &at) : SEARCH_NOT_FOUND;

    if (search != SEARCH_NOT_FOUND)
        return search == SEARCH_FOUND;
    return any_matches(sieve->sifted, text, length, at) || any_matches(sieve->unsifted, text, length, 0);
}
