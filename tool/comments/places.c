/* Each word is judged by its spelling and its two neighbours. In doubt it is a place, which costs only a cleanup. */
#include "tool/comments/places.h"

#include "tool/model/finding.h"
#include <string.h>

enum { LOOKBEHIND = 40 };

#define WORD "(?:(?<![^ `\"])--?(?=[a-zA-Z]))?\\w++(?:(?!-(?:only|specific)\\b)[-.]\\w++|'t\\b)*+(?:\\+\\+)?"

typedef struct {
    const Rules *rules;
    const char *text;
    guint length;
    GArray *named;
} Clause;

static void place_clear(gpointer place)
{
    g_free(((NamedPlace *)place)->tag);
}

static int by_start(gconstpointer a, gconstpointer b)
{
    return (int)((const NamedPlace *)a)->span.start - (int)((const NamedPlace *)b)->span.start;
}

static void negate(NamedPlace *place)
{
    g_autofree char *tag = place->tag;

    place->tag = g_strconcat(PLATFORM_NOT, tag, NULL);
}

static gboolean follows(const Clause *clause, guint start, const Pattern *pattern)
{
    return pattern_find(pattern, clause->text, start, start - MIN(start, LOOKBEHIND), NULL);
}

/* "Non-" denies one platform, and "other than" all of a list. */
static void negate_excepted(const Clause *clause)
{
    const Pattern *one = PATTERN("(?i)\\bnon[- ]\\z");
    const Pattern *all =
        PATTERN("(?i)\\b(?:other (?:\\w+ )?than|besides|(?:apart|aside) from|(?:that|which) (?:is|are)(?: not|n't)) "
                "(?:on )?\\z");
    const Pattern *joint = PATTERN("(?i)\\A(?:,? (?:and|n?or) |, | ?/ ?)\\z");
    guint list_end = 0;

    EACH_IN (NamedPlace, place, clause->named) {
        const guint start = place->span.start;
        const gboolean listed =
            follows(clause, start, all) ||
            (list_end && start > list_end && pattern_find(joint, clause->text + list_end, start - list_end, 0, NULL));

        list_end = listed ? place->span.end : 0;
        if (listed || follows(clause, start, one))
            negate(place);
    }
}

/* The word that follows `end` after one space, or an empty text. */
static char *word_after(const Clause *clause, guint end)
{
    char *word =
        clause->text[end] == ' ' ? g_strndup(clause->text + end + 1, MIN(clause->length - end - 1, LOOKBEHIND)) : NULL;
    char *found = pattern_capture(PATTERN("\\A(" WORD ")"), word);

    g_free(word);
    return found ? found : g_strdup("");
}

/* The width in "32-bit indices" is the input's. In "on 32-bit results differ" it is not. */
static gboolean is_width_of_input(const Clause *clause, const char *tag, Span span)
{
    g_autofree char *next = word_after(clause, span.end);
    g_autofree char *after_next = word_after(clause, MIN(span.end + 1 + (guint)strlen(next), clause->length));

    return g_str_has_suffix(tag, "-bit") && rules_say(clause->rules, WORDS_INPUT, next) &&
           !(follows(clause, span.start, PATTERN("(?i)\\bon \\z")) &&
             rules_say(clause->rules, WORDS_FAILURE, after_next));
}

/* Adds the places of a list where no earlier one stands. `taken` has a byte for each of the text's. */
static void add_known(const Clause *clause, const GPtrArray *known, guint first_rank, char *taken)
{
    Match match;

    EACH (const Platform, platform, known) {
        for (guint at = 0; pattern_find(platform->pattern, clause->text, clause->length, at, &match);
             at = match_next(&match)) {
            const Span span = match.groups[0];
            const gboolean is_in_path = span.start && clause->text[span.start - 1] == '\\';

            if (!is_in_path && !is_width_of_input(clause, platform->tag, span) &&
                !(first_rank && memchr(taken + span.start, TRUE, span.end - span.start)))
                g_array_append_vals(clause->named,
                                    &(NamedPlace){span, first_rank + platform_index, g_strdup(platform->tag)}, 1);
            memset(taken + span.start, TRUE, span.end - span.start);
        }
    }
}

static gboolean is_sdk_name(const Rules *rules, const char *word)
{
    EACH (const char, name, rules->sdk_names) {
        const gsize length = strlen(name);

        if (g_ascii_strncasecmp(word, name, length) == 0 && !g_ascii_isalnum(word[length]))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_verb(const Rules *rules, const char *word)
{
    return rules_say(rules, WORDS_VERB, word) || rules_say(rules, WORDS_EXCUSE, word) ||
           rules_say(rules, WORDS_FAILURE, word);
}

static gboolean is_condition(const Rules *rules, const char *word)
{
    EACH (const Platform, condition, rules->conditions)
        if (pattern_in(condition->pattern, word))
            return TRUE;
    return FALSE;
}

/* Whether the packs know the word as something other than a place. */
static gboolean is_ordinary(const Rules *rules, const char *word)
{
    return is_condition(rules, word) || rules_say(rules, WORDS_STOP, word) || rules_say(rules, WORDS_FILLER, word) ||
           rules_say(rules, WORDS_INPUT, word) || rules_say(rules, WORDS_PLACE_NOUN, word) ||
           is_sdk_name(rules, word) || is_verb(rules, word);
}

/* Whether it is a number, a version, a ticket, or a piece of code or of a path, as in "Run()" or "axis=0". */
static gboolean is_code(const Clause *clause, Span span, const char *word)
{
    const Pattern *goes_on = PATTERN("\\A(?:[<[=\\\\]|\\((?![a-z]+ |[a-z]{4})|::| =| SDK\\b)");

    return pattern_in(PATTERN("^[\\d-]+$|[._]|^[A-Z]{2,}-\\d{2,}$"), word) ||
           pattern_find(goes_on, clause->text + span.end, clause->length - span.end, 0, NULL) ||
           follows(clause, span.start, PATTERN("(?:::|[=<[\\\\#@]|TODO\\(|FIXME\\(|(?:https?:/|\\.\\w+)/\\S*)\\z"));
}

/* "On X", "under X" or "X only". */
static gboolean is_pointed_at(const Clause *clause, Span span)
{
    const Pattern *leading =
        PATTERN("(?i)(?:(?<verb>\\w+) )?\\b(?:on|under) (?:(?:the|an?|our) )?(?:(?:real|actual|physical) )?[`\"']?\\z");
    const Pattern *only = PATTERN("(?i)\\A[ -](?:only|specific)\\b(?! \\w)");
    Match match;

    if (!pattern_find(leading, clause->text, span.start, span.start - MIN(span.start, LOOKBEHIND), &match))
        return pattern_find(only, clause->text + span.end, clause->length - span.end, 0, NULL);

    g_autofree char *verb = match_text(&match, "verb");
    return !verb || !rules_say(clause->rules, WORDS_TAKES_ON, verb);
}

/* "On the zorblax board" and "the CPU backend crashes" name a place, however it is spelt. */
static gboolean names_its_noun(const Clause *clause, Span span, const char *word, const char *next)
{
    const Rules *rules = clause->rules;

    return rules_say(rules, WORDS_PLACE_NOUN, next) &&
           follows(clause, span.start, PATTERN("(?i)(?:\\b(?:on|under|in|for)(?: the| an?| our)? |\\Athe )\\z")) &&
           (g_str_equal(word, "CPU") || !is_ordinary(rules, word));
}

/* A capital says little of a sentence's first word, and an acronym before a noun, as in "CRLF endings", describes that.
 */
static gboolean looks_like_a_name(const Clause *clause, Span span, const char *word, const char *next, gboolean pointed)
{
    const Pattern *model = PATTERN("^(?:[A-Za-z]{1,10}-?\\d{2,}[A-Za-z]{0,2}|[A-Z]+\\d|-[fm][a-z][\\w-]+|\\w+\\+\\+)$");
    const Pattern *acronym = PATTERN("^(?:[A-Z]{2,5}|[A-Z]?[a-z]+[A-Z]{2,})$");
    const Pattern *opening = PATTERN("(?:\\A|[.:!?;\\]] |- |\")[\\s\"'`*(]*\\z");
    const Rules *rules = clause->rules;
    const gboolean acts = is_verb(rules, next) || clause->text[span.end] == ':';

    if (pointed)
        return pattern_in(PATTERN("[A-Z]\\w|[a-z]-?\\d|^-|\\+"), word) || clause->text[span.end] == '`';
    if (pattern_in(model, word))
        return TRUE;
    if (pattern_in(acronym, word))
        return acts || !g_ascii_islower(*next) || rules_say(rules, WORDS_STOP, next) ||
               rules_say(rules, WORDS_PLACE_NOUN, next);
    return pattern_in(PATTERN("^[A-Z][a-z]{2,}(?<!ing|ly|ic|ous|ment|sis|ness|ity|ful|able)$"), word) &&
           (!follows(clause, span.start, opening) || (acts && !pattern_in(PATTERN("(?:ed|er|[^aeiou]s|es)$"), word)));
}

/* Where a name ends: "Pixel 6" and "Snapdragon 8 Gen 2" are one each. */
static guint end_of_name(const Clause *clause, guint end, const char *taken)
{
    for (;;) {
        g_autofree char *next = word_after(clause, end);

        if (!pattern_in(PATTERN("^(?:\\d{1,4}|[A-Z][a-z]+\\d*)$"), next) || taken[end + 1] ||
            (!g_ascii_isdigit(*next) && is_ordinary(clause->rules, next)))
            return end;
        end += 1 + (guint)strlen(next);
    }
}

static guint add_place(const Clause *clause, Span span, gboolean is_guess)
{
    const guint start = span.start + (guint)strspn(clause->text + span.start, "-");
    g_autofree char *tag = g_strdelimit(g_ascii_strdown(clause->text + start, span.end - start), " ", '-');

    g_array_append_vals(
        clause->named,
        &(NamedPlace){span, G_MAXUINT, is_guess ? g_strdup_printf("%c%s", PLACE_GUESS, tag) : g_strdup(tag)}, 1);
    return span.end;
}

/* Adds the place that begins with a word, if any does, and returns where to read on. */
static guint read_word(const Clause *clause, Span span, Reach reach, const char *taken)
{
    const Rules *rules = clause->rules;
    g_autofree char *word = g_strndup(clause->text + span.start, span.end - span.start);
    g_autofree char *next = word_after(clause, span.end);
    const gboolean pointed = is_pointed_at(clause, span);

    if (rules_say(rules, WORDS_PLACE, word)) {
        if (pattern_in(PATTERN("^[A-Z][a-z]+$"), word))
            span.end = end_of_name(clause, span.end, taken);
        return pointed || reach >= REACH_KNOWN ? add_place(clause, span, FALSE) : span.end;
    }
    if ((!pointed && reach < REACH_ALL) || is_code(clause, span, word))
        return span.end;
    if (rules_say(rules, WORDS_PLACE_NOUN, next) &&
        pattern_in(PATTERN("(?i)^(?:some|certain|several|many|older|newer)$"), word))
        return add_place(clause, (Span){span.start, span.end + 1 + (guint)strlen(next)}, FALSE);
    if (names_its_noun(clause, span, word, next) ||
        (pointed && reach >= REACH_KNOWN &&
         pattern_in(PATTERN("^(?:(?:device|board|phone|CPU)s?|hardware|silicon)$"), word) &&
         !rules_say(rules, WORDS_INPUT, next)))
        return add_place(clause, span, FALSE);
    /* In "a German locale", the name only says which. */
    if (looks_like_a_name(clause, span, word, next, pointed) && !is_ordinary(rules, word) && !is_condition(rules, next))
        return add_place(clause, (Span){span.start, end_of_name(clause, span.end, taken)}, TRUE);
    return span.end;
}

GArray *places_find(const Rules *rules, const char *text, Reach reach)
{
    const Clause clause = {rules, text, (guint)strlen(text), g_array_new(FALSE, FALSE, sizeof(NamedPlace))};
    g_autofree char *taken = g_malloc0(clause.length + 2);
    Match match;

    g_array_set_clear_func(clause.named, place_clear);
    add_known(&clause, rules->platforms, 0, taken);
    if (reach > REACH_PLATFORMS)
        add_known(&clause, rules->tags, rules->platforms->len, taken);
    g_array_sort(clause.named, by_start);
    negate_excepted(&clause);
    for (guint at = 0; reach > REACH_PLATFORMS && pattern_find(PATTERN(WORD), text, clause.length, at, &match);) {
        const Span span = match.groups[0];

        at =
            memchr(taken + span.start, TRUE, span.end - span.start) ? span.end : read_word(&clause, span, reach, taken);
    }
    g_array_sort(clause.named, by_start);
    return clause.named;
}
