#include "tool/core/sieve.h"

#include "tool/core/text.h"
#include <string.h>

enum { VECTORS = 8, LONGEST_REACH = 16, PREFETCH = 4096 };

enum { CAPITAL_MASK = 0xE0, CAPITAL_BITS = 0x40 }; /* @, A to Z, and [\]^_ */

typedef guchar Vector __attribute__((vector_size(16), aligned(1), may_alias));

/* The first and last byte of a pattern's literal beginning. */
typedef struct {
    Vector first, last;
    gsize distance;
} Beginning;

struct Sieve {
    Pattern *any;
    GArray *beginnings;        /* NULL if some pattern has none */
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

Sieve *sieve_new(const GPtrArray *patterns, GError **error)
{
    g_autoptr(GPtrArray) alternatives = strings_new();
    g_autoptr(GArray) beginnings = g_array_new(FALSE, FALSE, sizeof(Beginning));
    g_autoptr(GPtrArray) literals = strings_new();
    gboolean all_literal = TRUE;
    guint others = 0;

    EACH (const Pattern, pattern, patterns) {
        g_autofree char *group = g_strdup_printf("(?:%s)", pattern_text(pattern));
        g_autoptr(GString) literal = literal_beginning(pattern_text(pattern));

        if (strings_contain(alternatives, group))
            continue;
        strings_add(alternatives, group);
        if (!literal->len) {
            all_literal = FALSE;
        } else if (!strings_contain(literals, literal->str)) {
            const Beginning beginning = {(Vector){0} + (guchar)literal->str[0],
                                         (Vector){0} + (guchar)literal->str[literal->len - 1], literal->len - 1};

            const gboolean capital = (literal->str[0] & CAPITAL_MASK) == CAPITAL_BITS;

            g_array_insert_val(beginnings, others, beginning);
            others += !capital;
            strings_add(literals, literal->str);
        }
    }

    g_autofree char *expression = strings_join(alternatives, "|");
    Pattern *any = pattern_new(alternatives->len ? expression : "(*FAIL)", error);
    if (!any)
        return NULL;

    Sieve *sieve = g_new0(Sieve, 1);
    sieve->any = any;
    sieve->other_than_capitals = others;
    sieve->beginnings = all_literal ? g_steal_pointer(&beginnings) : NULL;
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    pattern_free(sieve->any);
    g_clear_pointer(&sieve->beginnings, g_array_unref);
    g_free(sieve);
}

static gboolean is_any_set(const Vector *found)
{
    guint64 words[2];

    memcpy(words, found, sizeof words);
    return (words[0] | words[1]) != 0;
}

/* First bytes alone rule out generated tables, which are most of a large tree. One test serves for all capitals. */
static gboolean has_first_byte(const Sieve *sieve, const Vector *block)
{
    const Beginning *all = (const Beginning *)(gconstpointer)sieve->beginnings->data;
    Vector found = {0};

#pragma GCC unroll 8
    for (guint n = 0; n < VECTORS; n++)
        found |= (Vector)((block[n] & CAPITAL_MASK) == CAPITAL_BITS);
    if (is_any_set(&found))
        return TRUE;
    for (guint i = 0; i < sieve->other_than_capitals; i++) {
#pragma GCC unroll 8
        for (guint n = 0; n < VECTORS; n++)
            found |= (Vector)(block[n] == all[i].first);
    }
    return is_any_set(&found);
}

/* Pairs of bytes rule out most other code. Marks in `found` where a match may start. */
static gboolean find_pairs(const Sieve *sieve, const char *text, Vector found[VECTORS])
{
    const Beginning *all = (const Beginning *)(gconstpointer)sieve->beginnings->data;
    Vector any = {0};

    for (guint i = 0, count = sieve->beginnings->len; i < count; i++) {
        const Beginning beginning = all[i];

#pragma GCC unroll 8
        for (guint n = 0; n < VECTORS; n++)
            found[n] |= (Vector)(((const Vector *)text)[n] == beginning.first) &
                        (Vector)(((const Vector *)(text + beginning.distance))[n] == beginning.last);
    }
#pragma GCC unroll 8
    for (guint n = 0; n < VECTORS; n++)
        any |= found[n];
    return is_any_set(&any);
}

gboolean sieve_matches(const Sieve *sieve, const char *text, gsize length)
{
    const guint block = VECTORS * sizeof(Vector);
    guint at = 0;

    for (; sieve->beginnings && at + block + LONGEST_REACH <= length; at += block) {
        /* The processor's own prefetching stops at each page's end. */
        if (at + block + PREFETCH < length) {
            __builtin_prefetch(text + at + PREFETCH);
            __builtin_prefetch(text + at + PREFETCH + block / 2);
        }
        if (!has_first_byte(sieve, (const Vector *)(text + at)))
            continue;

        Vector found[VECTORS] = {0};
        if (!find_pairs(sieve, text + at, found))
            continue;
        for (guint n = 0; n < VECTORS; n++) {
            const Span starts = {at + n * sizeof(Vector), at + (n + 1) * sizeof(Vector)};
            const Search search =
                is_any_set(&found[n]) ? pattern_starts_within(sieve->any, text, length, starts) : SEARCH_NOT_FOUND;

            if (search != SEARCH_NOT_FOUND)
                return search == SEARCH_FOUND;
        }
    }
    return pattern_find(sieve->any, text, length, at, NULL);
}
