/* Each literal beginning is known by a window of four bytes, and belongs to one of eight buckets. For each place in the
 * window, two tables give the buckets that a byte's low and its high half rule out. A vector instruction looks up many
 * bytes in such a table at once, so the cost does not grow with the number of patterns. */
#include "tool/base/sieve.h"

#include "tool/base/text.h"
#include <string.h>

enum { WINDOW = 4, BUCKETS = 8, HALVES = 16, BLOCK = 128, LONGEST_BEGINNING = 16, PREFETCH = 4096 };
#define NOWHERE G_MAXUINT

/* An x86-64 without AVX2, and any processor but those two, leaves the whole search to PCRE2. */
#if defined(__x86_64__)
#include <immintrin.h>
enum { WIDTH = 32 };
#define VECTORISED __attribute__((target("avx2")))
#define HAS_VECTORS __builtin_cpu_supports("avx2")
/* By the low half of each byte. One outside ASCII gives 0 here, and so rules out nothing. */
#define LOOK_UP(table, bytes) ((Vector)_mm256_shuffle_epi8((__m256i)(table), (__m256i)(bytes)))
/* A bit for each byte that has one unset. */
#define NOT_FULL(bytes) (~(guint32)_mm256_movemask_epi8((__m256i)((bytes) == UCHAR_MAX)))
#elif defined(__aarch64__)
#include <arm_neon.h>
enum { WIDTH = 16 };
#define VECTORISED
#define HAS_VECTORS TRUE
#define LOOK_UP(table, bytes) ((Vector)vqtbl1q_u8((uint8x16_t)(table), (uint8x16_t)((bytes) % HALVES)))
#define BITS_OF(half) ((guint32)vaddv_u8(half & (uint8x8_t){1, 2, 4, 8, 16, 32, 64, 128}))
#define NOT_FULL(bytes)                                                                                                \
    (BITS_OF(vget_low_u8((uint8x16_t)((bytes) != UCHAR_MAX))) |                                                        \
     BITS_OF(vget_high_u8((uint8x16_t)((bytes) != UCHAR_MAX))) << 8)
#else
enum { WIDTH = 16 };
#define VECTORISED
#define HAS_VECTORS FALSE
#define LOOK_UP(table, bytes) ((table) | (bytes))
#define NOT_FULL(bytes) ((guint32)(bytes)[0])
#endif

enum { VECTORS = BLOCK / WIDTH };

typedef guchar Vector __attribute__((vector_size(WIDTH), aligned(1), may_alias));

typedef struct {
    const Pattern *pattern;
    Pattern *anchored; /* NULL if it is left to PCRE2 alone */
    char beginning[LONGEST_BEGINNING];
    guint length;
    guint window; /* where that starts in the beginning */
    guint index;
} Entry;

struct Sieve {
    Vector low[WINDOW], high[WINDOW]; /* each repeats its 16 bytes to the vector's end */
    Vector first_low, first_high;     /* likewise, for the first byte of any window */
    GPtrArray *entries;
    GPtrArray *buckets[BUCKETS]; /* borrowed entries */
    GHashTable *by_pattern;
};

struct Sifting {
    const Sieve *sieve;
    guint starts[]; /* by Entry.index */
};

/* The literal text that every match begins with. It errs on the short side. */
static GString *literal_beginning(const char *expression)
{
    const Pattern *alternatives =
        PATTERN("\\A(?:\\\\.|\\[\\^?\\]?(?:\\\\.|[^]])*+\\]|"
                "(\\((?:\\\\.|\\[\\^?\\]?(?:\\\\.|[^]])*+\\]|(?1)|[^()])*+\\))|[^|])*+\\||\\\\Q|\\(\\?#");
    GString *literal = g_string_new(NULL);
    const char *at = expression;

    if (pattern_in(alternatives, expression))
        return literal;
    if (g_str_has_prefix(at, "\\b(?:") && !strchr(at, '|') && g_strcmp0(strchr(at, ')'), ")\\b") == 0)
        at += strlen("\\b(?:");
    for (; *at && literal->len < LONGEST_BEGINNING; at++) {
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

/* The window with the most capitals and rare letters, since most code has few of those. One that spans two words is
 * rarer than either. If it can be helped, it does not start with a byte that tables of numbers are made of. */
static guint rarest_window(const GString *literal)
{
    guint best = 0;
    guint best_score = 0;

    for (guint start = 0; start + WINDOW <= literal->len; start++) {
        guint score = strchr("0123456789abcdefx, ", literal->str[start]) ? 0 : 3 * WINDOW;

        for (const char *at = literal->str + start; at < literal->str + start + WINDOW; at++)
            score += g_ascii_isupper(*at) + (strchr("jkqxzJKQXZ", *at) != NULL) +
                     (at > literal->str + start && g_ascii_isupper(*at) && g_ascii_islower(at[-1]));
        if (score > best_score) {
            best = start;
            best_score = score;
        }
    }
    return best;
}

/* A beginning that is shorter than the window allows many bytes after it, which would blunt the others in its bucket.
 */
static guint bucket_for(const Sieve *sieve, const Entry *entry)
{
    guint emptiest = 2;

    if (entry->length < WINDOW)
        return entry->length > 1;
    for (guint bucket = emptiest; bucket < BUCKETS; bucket++)
        if (sieve->buckets[bucket]->len < sieve->buckets[emptiest]->len)
            emptiest = bucket;
    return emptiest;
}

static void allow(Sieve *sieve, guint bucket, guint place, guchar byte)
{
    for (guint lane = 0; lane < WIDTH; lane += HALVES) {
        sieve->low[place][lane + byte % HALVES] &= ~(1U << bucket);
        sieve->high[place][lane + byte / HALVES] &= ~(1U << bucket);
    }
}

/* Here each high half has a bucket of its own, so no byte passes for having the halves of two others. */
static void allow_first(Sieve *sieve, guchar byte)
{
    const guchar others = (guchar) ~(1U << byte / HALVES % CHAR_BIT);

    for (guint lane = 0; lane < WIDTH; lane += HALVES) {
        sieve->first_low[lane + byte % HALVES] &= others;
        sieve->first_high[lane + byte / HALVES] &= others;
    }
}

/* Allows each byte with which a match may go on after `known` bytes of a window, and so on to the window's end. That
 * takes 256 trials for each way to go on, so with none left any byte is allowed. */
static void allow_sequels(Sieve *sieve, guint bucket, const Pattern *pattern, char window[WINDOW], guint known,
                          guint *trials)
{
    if (!*trials) {
        for (guint place = known; place < WINDOW; place++)
            for (guint half = 0; half < HALVES; half++)
                allow(sieve, bucket, place, (guchar)(half * HALVES + half));
        return;
    }
    --*trials;
    for (guint byte = 0; byte <= UCHAR_MAX; byte++) {
        window[known] = (char)byte;
        if (pattern_may_begin(pattern, window, known + 1)) {
            allow(sieve, bucket, known, (guchar)byte);
            allow_sequels(sieve, bucket, pattern, window, known + 1, known + 2 < WINDOW ? trials : &(guint){0});
        }
    }
}

static void add_to_bucket(Sieve *sieve, Entry *entry)
{
    enum { MOST_TRIALS = 6 };
    const guint bucket = bucket_for(sieve, entry);
    char window[WINDOW];
    /* What a lookbehind sees is not in the window. */
    guint trials = entry->length >= WINDOW || strstr(pattern_text(entry->pattern), "(?<") ? 0 : MOST_TRIALS;

    g_ptr_array_add(sieve->buckets[bucket], entry);
    memcpy(window, entry->beginning + entry->window, WINDOW);
    allow_first(sieve, (guchar)window[0]);
    for (guint place = 0; place < WINDOW; place++)
        allow(sieve, bucket, place, (guchar)window[place]); /* a zero stands for the text's end */
    allow_sequels(sieve, bucket, entry->anchored, window, entry->length, &trials);
}

static void entry_free(gpointer entry)
{
    pattern_free(((Entry *)entry)->anchored);
    g_free(entry);
}

/* Patterns with the same text share an entry. */
static Entry *entry_for(Sieve *sieve, const Pattern *pattern)
{
    EACH (Entry, known, sieve->entries)
        if (g_str_equal(pattern_text(known->pattern), pattern_text(pattern)))
            return known;

    g_autoptr(GString) literal = literal_beginning(pattern_text(pattern));
    Entry *entry = g_new0(Entry, 1);
    *entry = (Entry){pattern, NULL, "", (guint)literal->len, rarest_window(literal), sieve->entries->len};
    memcpy(entry->beginning, literal->str, literal->len);
    g_ptr_array_add(sieve->entries, entry);
    if (literal->len && HAS_VECTORS) {
        entry->anchored = pattern_new_anchored(pattern_text(pattern), NULL);
        add_to_bucket(sieve, entry);
    }
    return entry;
}

Sieve *sieve_new(const GPtrArray *patterns)
{
    Sieve *sieve = g_new0(Sieve, 1);

    memset(sieve->low, UCHAR_MAX, sizeof sieve->low);
    memset(sieve->high, UCHAR_MAX, sizeof sieve->high);
    sieve->first_low = sieve->first_high = ~(Vector){0};
    sieve->entries = g_ptr_array_new_with_free_func(entry_free);
    sieve->by_pattern = g_hash_table_new(NULL, NULL);
    for (guint bucket = 0; bucket < BUCKETS; bucket++)
        sieve->buckets[bucket] = g_ptr_array_new();
    EACH (Pattern, pattern, patterns)
        g_hash_table_insert(sieve->by_pattern, pattern, entry_for(sieve, pattern));
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    for (guint bucket = 0; bucket < BUCKETS; bucket++)
        g_ptr_array_unref(sieve->buckets[bucket]);
    g_hash_table_unref(sieve->by_pattern);
    g_ptr_array_unref(sieve->entries);
    g_free(sieve);
}

/* This rules out generated tables, which are most of a large tree. */
VECTORISED static inline gboolean has_first_byte(const Sieve *sieve, const char *block)
{
    Vector all = ~(Vector){0};

#pragma GCC unroll 8
    for (guint n = 0; n < VECTORS; n++) {
        const Vector bytes = ((const Vector *)block)[n];

        all &= LOOK_UP(sieve->first_low, bytes) | LOOK_UP(sieve->first_high, bytes / HALVES);
    }
    return NOT_FULL(all) != 0;
}

/* Adds to `marks` the buckets that two places of a window rule out at each byte, and tells whether any are left. */
VECTORISED static inline gboolean narrow_marks(const Sieve *sieve, const char *block, guint first,
                                               Vector marks[VECTORS])
{
    Vector all = ~(Vector){0};

#pragma GCC unroll 8
    for (guint n = 0; n < VECTORS; n++) {
#pragma GCC unroll 2
        for (guint place = first; place < first + 2; place++) {
            const Vector bytes = ((const Vector *)(block + place))[n];

            marks[n] |= LOOK_UP(sieve->low[place], bytes) | LOOK_UP(sieve->high[place], bytes / HALVES);
        }
        all &= marks[n];
    }
    return NOT_FULL(all) != 0;
}

/* Tries the patterns of a bucket whose window may stand at `at`. One that needs too much work counts as a match, so
 * that whoever searches for it next is told so. */
static void try_bucket(Sifting *sifting, const GPtrArray *bucket, const char *text, gsize length, guint at)
{
    EACH (const Entry, entry, bucket) {
        const guint start = at - entry->window;

        if (at >= entry->window && start + entry->length <= length && text[start] == *entry->beginning &&
            sifting->starts[entry->index] == NOWHERE && memcmp(text + start, entry->beginning, entry->length) == 0 &&
            pattern_search(entry->anchored, text, length, start) != SEARCH_NOT_FOUND)
            sifting->starts[entry->index] = start;
    }
}

VECTORISED static void try_marks(Sifting *sifting, const char *text, gsize length, guint at,
                                 const Vector marks[VECTORS])
{
    for (guint half = 0; half < 2; half++) {
        guint64 open = 0;

        for (guint n = 0; n < VECTORS / 2; n++)
            open |= (guint64)NOT_FULL(marks[half * VECTORS / 2 + n]) << n * WIDTH;
        for (; open; open &= open - 1) {
            const guint place = half * BLOCK / 2 + (guint)__builtin_ctzll(open);

            for (guint left = (guchar) ~((const guchar *)marks)[place]; left; left &= left - 1)
                try_bucket(sifting, sifting->sieve->buckets[__builtin_ctz(left)], text, length, at + place);
        }
    }
}

VECTORISED static void sift_blocks(Sifting *sifting, const char *text, gsize length)
{
    char last[BLOCK + WINDOW] = {0};

    for (guint at = 0; at < length; at += BLOCK) {
        const char *block = at + sizeof last <= length ? text + at : memcpy(last, text + at, length - at);
        Vector marks[VECTORS];

        /* The processor's own prefetching stops at each page's end. */
        if (at + BLOCK + PREFETCH < length) {
            __builtin_prefetch(text + at + PREFETCH);
            __builtin_prefetch(text + at + PREFETCH + BLOCK / 2);
        }
        if (!has_first_byte(sifting->sieve, block))
            continue;
#pragma GCC unroll 8
        for (guint n = 0; n < VECTORS; n++)
            marks[n] = (Vector){0};
        if (narrow_marks(sifting->sieve, block, 0, marks) && narrow_marks(sifting->sieve, block, 2, marks))
            try_marks(sifting, text, length, at, marks);
    }
}

Sifting *sieve_sift(const Sieve *sieve, const char *text, gsize length)
{
    g_autofree Sifting *sifting = g_malloc(sizeof *sifting + sieve->entries->len * sizeof *sifting->starts);
    gboolean any = FALSE;

    sifting->sieve = sieve;
    EACH (const Entry, entry, sieve->entries)
        sifting->starts[entry->index] =
            !entry->anchored && pattern_find(entry->pattern, text, length, 0, NULL) ? 0 : NOWHERE;
    if (HAS_VECTORS)
        sift_blocks(sifting, text, length);
    for (guint i = 0; i < sieve->entries->len; i++)
        any |= sifting->starts[i] != NOWHERE;
    return any ? g_steal_pointer(&sifting) : NULL;
}

guint sifting_start(const Sifting *sifting, const Pattern *pattern)
{
    const Entry *entry = sifting ? g_hash_table_lookup(sifting->sieve->by_pattern, pattern) : NULL;

    return entry ? sifting->starts[entry->index] : 0;
}
