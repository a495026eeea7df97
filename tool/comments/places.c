/* The clause is split into words, and each word gets a class. A phrase is a run of words without a stop word or
 * punctuation in it. Phrases are read after prepositions, before "only", and along the lists that they begin. */
#include "tool/comments/places.h"

#include "tool/model/finding.h"
#include <string.h>

enum { LONGEST_PHRASE = 6 };

typedef enum {
    CLASS_STOP,     /* ends a phrase: "and", "since", "only" */
    CLASS_VERB,     /* ends a phrase too, and shows that its last words may be a subject: "is", "fails" */
    CLASS_FILLER,   /* "the", "older", a number, an SDK's name or version */
    CLASS_INPUT,    /* describes the input or the time */
    CLASS_NOUN,     /* a kind of place: "board", "builds" */
    CLASS_PLATFORM, /* part of a platform that a pack knows */
    CLASS_PLACE,    /* a place wherever it stands: "GPU", "qemu" */
    CLASS_NAME,     /* has a capital or a digit */
    CLASS_PLAIN,
} Class;

typedef struct {
    Span span;
    char *text;
    Class class;
    char mark;      /* the first punctuation between the previous word and this one, or 0 */
    gboolean taken; /* it is part of an unknown place's mention */
} Word;

typedef struct {
    const Rules *rules;
    Reach reach;
    GArray *words, *named;
} Clause;

/* What leads to a phrase. Each of these asks more of it than the one before. */
typedef enum {
    LEAD_STRONG, /* "on X", "under X", "X only" */
    LEAD_LIST,   /* "on Y and X" */
    LEAD_WITH,   /* "with X" */
    LEAD_WEAK,   /* "in X", "for X" */
    LEAD_NONE,
} Lead;

typedef struct {
    guint first, end; /* words, half-open */
    Lead lead;
    gboolean runs_on; /* another sentence's subject may follow the place, as in "on HTP results differ" */
} Phrase;

/* An index out of range gives an empty stop word. */
static const Word *word_at(const Clause *clause, guint index)
{
    static const Word none = {.text = "", .class = CLASS_STOP, .mark = '.'};

    return index < clause->words->len ? &g_array_index(clause->words, Word, index) : &none;
}

static gboolean word_in(const Clause *clause, guint index, const char *const *choices)
{
    for (; *choices; choices++)
        if (g_ascii_strcasecmp(word_at(clause, index)->text, *choices) == 0)
            return TRUE;
    return FALSE;
}

#define WORD_IN(clause, index, ...) word_in(clause, index, (const char *const[]){__VA_ARGS__, NULL})

static gboolean is_determiner(const Clause *clause, guint index)
{
    return WORD_IN(clause, index, "the", "a", "an", "our", "this", "that", "every", "each", "all", "some", "most",
                   "last");
}

static gboolean continues_phrase(const Clause *clause, guint index)
{
    return !word_at(clause, index)->mark && word_at(clause, index)->class > CLASS_VERB;
}

static gboolean is_verb(const Clause *clause, guint index)
{
    return !word_at(clause, index)->mark && word_at(clause, index)->class == CLASS_VERB;
}

static gboolean is_number(const Word *word)
{
    return *word->text && !word->text[strspn(word->text, "0123456789")];
}

static void word_clear(gpointer word)
{
    g_free(((Word *)word)->text);
}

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

/* "Non-" denies one platform, and "other than" all of a list. */
static void negate_excepted(const Clause *clause, const char *text)
{
    enum { LOOKBEHIND = 40 };
    const Pattern *one = PATTERN("(?i)\\bnon[- ]\\z");
    const Pattern *all =
        PATTERN("(?i)\\b(?:other (?:\\w+ )?than|besides|(?:apart|aside) from|(?:that|which) (?:is|are)(?: not|n't)) "
                "(?:on )?\\z");
    const Pattern *joint = PATTERN("(?i)\\A(?:,? (?:and|n?or) |, | ?/ ?)\\z");
    guint list_end = 0;

    for (guint i = 0; i < clause->named->len; i++) {
        NamedPlace *place = &g_array_index(clause->named, NamedPlace, i);
        const guint start = place->span.start;
        const guint from = start - MIN(start, LOOKBEHIND);
        const gboolean listed =
            pattern_find(all, text, start, from, NULL) ||
            (list_end && start > list_end && pattern_find(joint, text + list_end, start - list_end, 0, NULL));

        list_end = listed ? place->span.end : 0;
        if (listed || pattern_find(one, text, start, from, NULL))
            negate(place);
    }
}

static void add_known(const Clause *clause, const char *text)
{
    const gsize length = strlen(text);
    Match match;

    EACH (const Platform, platform, clause->rules->platforms) {
        if (!pattern_in(platform->pattern, text))
            continue;
        for (guint at = 0; pattern_find(platform->pattern, text, length, at, &match); at = match_next(&match)) {
            const Span span = match.groups[0];

            /* A word inside a pasted path names no platform. */
            if (!span.start || text[span.start - 1] != '\\')
                g_array_append_vals(clause->named, &(NamedPlace){span, platform_index, g_strdup(platform->tag)}, 1);
        }
    }
    g_array_sort(clause->named, by_start);
    negate_excepted(clause, text);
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

/* Whether what follows a word makes it a piece of code or of a path, as in "Run()" or "axis=0". */
static gboolean is_code(const char *rest)
{
    return (*rest && strchr("<[=\\", *rest)) || strncmp(rest, "()", 2) == 0 || strncmp(rest, "::", 2) == 0 ||
           strncmp(rest, " =", 2) == 0;
}

/* `rest` is the text after the word. */
static Class class_of(const Rules *rules, const char *word, const char *rest)
{
    const Pattern *number = PATTERN("^(?:\\d[\\d-]*+|[vV]?\\d++\\.[\\w.+-]*+)$");
    const Pattern *name = PATTERN("[A-Z\\d+]|^-");

    if (rules_say(rules, WORDS_STOP, word))
        return CLASS_STOP;
    if (rules_say(rules, WORDS_PLACE, word))
        return CLASS_PLACE;
    if (rules_say(rules, WORDS_PLACE_NOUN, word))
        return CLASS_NOUN;
    if (rules_say(rules, WORDS_FILLER, word) || is_sdk_name(rules, word) ||
        g_ascii_strncasecmp(rest, " SDK", strlen(" SDK")) == 0 || pattern_in(number, word))
        return CLASS_FILLER;
    if (rules_say(rules, WORDS_INPUT, word) || is_code(rest))
        return CLASS_INPUT;
    if (rules_say(rules, WORDS_VERB, word) || rules_say(rules, WORDS_EXCUSE, word) ||
        rules_say(rules, WORDS_FAILURE, word))
        return CLASS_VERB;
    return pattern_in(name, word) ? CLASS_NAME : CLASS_PLAIN;
}

static char mark_between(const char *text, guint start, guint end)
{
    const guint at = start + (guint)strspn(text + start, " \t\"'`*");

    if (at >= end || (text[at] == '-' && at == start && at + 1 == end))
        return '\0';
    return text[at];
}

/* The known platforms have been found by now. */
static void split_words(const Clause *clause, const char *text)
{
    const Pattern *word_pattern =
        PATTERN("(?:(?<![^ `\"])--?(?=[a-zA-Z]))?\\w++(?:(?!-(?:only|specific)\\b)[-.']\\w++)*+(?:\\+\\+)?");
    const NamedPlace *known = (const NamedPlace *)(gconstpointer)clause->named->data;
    const gsize length = strlen(text);
    guint next = 0;
    Match match;

    for (guint at = 0; pattern_find(word_pattern, text, length, at, &match); at = match_next(&match)) {
        const Span span = match.groups[0];
        Word word = {.span = span,
                     .text = g_strndup(text + span.start, span.end - span.start),
                     .mark = mark_between(text, at, span.start)};

        while (next < clause->named->len && known[next].span.end <= span.start)
            next++;
        word.class = next < clause->named->len && known[next].span.start < span.end
                         ? CLASS_PLATFORM
                         : class_of(clause->rules, word.text, text + span.end);
        g_array_append_val(clause->words, word);
    }
}

/* Drops widths that describe the input, as in "32-bit indices". */
static void drop_input_widths(Clause *clause)
{
    guint next = 0;

    for (guint i = 0; i < clause->named->len; i++) {
        NamedPlace *place = &g_array_index(clause->named, NamedPlace, i);

        while (next < clause->words->len && word_at(clause, next)->span.start < place->span.end)
            next++;
        if (g_str_has_suffix(place->tag, "-bit") && continues_phrase(clause, next) &&
            word_at(clause, next)->class == CLASS_INPUT &&
            !(is_verb(clause, next + 1) && WORD_IN(clause, next - 2, "on")))
            g_clear_pointer(&place->tag, g_free);
    }
}

/* Makes one tag of the words: "Pixel 6" gives `pixel-6`. */
static void add_unknown(const Clause *clause, guint first, guint end)
{
    g_autoptr(GString) tag = g_string_new(NULL);

    if (word_at(clause, first)->taken)
        return;
    for (guint i = first; i < end; i++) {
        Word *word = &g_array_index(clause->words, Word, i);

        g_string_append_printf(tag, "%s%s", i > first ? "-" : "", word->text + strspn(word->text, "-"));
        word->taken = TRUE;
    }
    if (g_str_has_suffix(tag->str, "'s"))
        g_string_truncate(tag, tag->len - strlen("'s"));

    const Span span = {word_at(clause, first)->span.start, word_at(clause, end - 1)->span.end};
    g_array_append_vals(clause->named, &(NamedPlace){span, G_MAXUINT, g_ascii_strdown(tag->str, -1)}, 1);
}

/* The phrase's first word of a class, or its end. */
static guint find_class(const Clause *clause, Phrase phrase, Class class)
{
    guint at = phrase.first;

    while (at < phrase.end && word_at(clause, at)->class != class)
        at++;
    return at;
}

static gboolean has_class(const Clause *clause, Phrase phrase, Class class)
{
    return find_class(clause, phrase, class) < phrase.end;
}

/* Adds each run of words of one class with the numbers in it, and tells whether there was any. */
static gboolean add_runs(const Clause *clause, Phrase phrase, Class class)
{
    gboolean any = FALSE;

    for (guint first; (first = find_class(clause, phrase, class)) < phrase.end; any = TRUE) {
        guint end = first + 1;

        while (class != CLASS_PLACE && end < phrase.end &&
               (word_at(clause, end)->class == class || is_number(word_at(clause, end))))
            end++;
        add_unknown(clause, first, end);
        phrase.first = end;
    }
    return any;
}

/* In "platforms other than Linux" the exception says all. "Boards other than v79" are still boards. */
static gboolean is_named_by_exception(const Clause *clause, guint noun)
{
    enum { LONGEST_EXCEPTION = 4 };
    const Pattern *general =
        PATTERN("(?i)^(?:platform|system|host|machine|target|architecture|processor|compiler|toolchain|"
                "build|config(?:uration)?|environment)s?$");
    guint at = noun + 1;

    while (at <= noun + LONGEST_EXCEPTION && word_at(clause, at)->class != CLASS_PLATFORM && !word_at(clause, at)->mark)
        at++;
    if (!pattern_in(general, word_at(clause, noun)->text) || word_at(clause, at)->class != CLASS_PLATFORM)
        return FALSE;
    EACH_IN (const NamedPlace, place, clause->named)
        if (place->tag && place->span.start == word_at(clause, at)->span.start)
            return g_str_has_prefix(place->tag, PLATFORM_NOT);
    return FALSE;
}

/* "The zorblax board" and "debug builds" are named by what precedes the noun, and "some devices" by all of it. */
static gboolean read_kind_of_place(const Clause *clause, Phrase phrase, guint noun)
{
    const Phrase before = {.first = phrase.first, .end = noun};
    gboolean named = has_class(clause, before, CLASS_PLATFORM) || has_class(clause, before, CLASS_PLACE);

    named |= add_runs(clause, before, CLASS_NAME);
    if (named || add_runs(clause, before, CLASS_PLAIN) || is_named_by_exception(clause, noun))
        return TRUE;
    if (phrase.lead == LEAD_STRONG && add_runs(clause, (Phrase){.first = noun, .end = phrase.end}, CLASS_NAME))
        return TRUE;
    if (WORD_IN(clause, noun - 1, "all", "any", "every", "each", "both", "this", "that") ||
        is_sdk_name(clause->rules, word_at(clause, noun - 1)->text))
        return FALSE;
    if (noun > phrase.first && !WORD_IN(clause, noun - 1, "the", "a", "an", "our"))
        add_unknown(clause, noun - 1, noun + 1);
    else if (phrase.lead == LEAD_STRONG)
        add_unknown(clause, noun, noun + 1);
    return TRUE;
}

/* After "with", "in" or "for" a name is more often an operator or a function than a place, so its shape decides. */
static gboolean read_name(const Clause *clause, Phrase phrase, guint name)
{
    const Pattern *acronym = PATTERN("^(?:[A-Z]{2,}\\d*|[A-Za-z]+\\d+|-.*|.*\\+\\+)$");
    const Pattern *model = PATTERN("^[A-Za-z]+\\d{3,}[A-Za-z]?$");
    const Word *word = word_at(clause, name);

    if (phrase.lead == LEAD_WEAK && !pattern_in(model, word->text))
        return FALSE;
    if (phrase.lead == LEAD_WITH && !pattern_in(acronym, word->text) &&
        !g_ascii_isdigit(*word_at(clause, name + 1)->text))
        return FALSE;
    return add_runs(clause, phrase, CLASS_NAME);
}

/* A bare word such as "zorblax" is a name. Several words that end in a plural, or follow "a", are a description. */
static gboolean read_plain(const Clause *clause, Phrase phrase, guint plain)
{
    const gboolean single = plain + 1 == phrase.end;
    const gboolean plural = g_str_has_suffix(word_at(clause, phrase.end - 1)->text, "s");

    if (phrase.lead > LEAD_LIST || has_class(clause, phrase, CLASS_PLATFORM) || has_class(clause, phrase, CLASS_PLACE))
        return FALSE;
    if ((phrase.lead == LEAD_LIST || clause->reach < REACH_PHRASES) && (!single || plural || plain > phrase.first))
        return FALSE;
    if (!single && (plural || WORD_IN(clause, phrase.first, "a", "an")))
        return FALSE;
    return add_runs(clause, phrase, CLASS_PLAIN);
}

/* Cuts a phrase down to its first word after any article, or to the whole name that begins there. */
static Phrase without_subject(const Clause *clause, Phrase phrase)
{
    guint end = phrase.first + (guint)is_determiner(clause, phrase.first);
    const gboolean name = word_at(clause, end++)->class == CLASS_NAME;

    while (name && end < phrase.end && (word_at(clause, end)->class == CLASS_NAME || is_number(word_at(clause, end))))
        end++;
    phrase.end = MIN(end, phrase.end);
    return phrase;
}

/* Adds the unknown places of a phrase, and tells whether it names any place. */
static gboolean read_phrase(const Clause *clause, Phrase phrase)
{
    const guint noun = find_class(clause, phrase, CLASS_NOUN);
    const gboolean qualifies_input = noun + 1 < phrase.end && word_at(clause, noun + 1)->class == CLASS_INPUT;
    const gboolean known = add_runs(clause, phrase, CLASS_PLACE) || has_class(clause, phrase, CLASS_PLATFORM);

    if (noun < phrase.end &&
        (phrase.lead == LEAD_STRONG ? !qualifies_input || phrase.runs_on : !has_class(clause, phrase, CLASS_INPUT)))
        return read_kind_of_place(clause, phrase, noun);
    if (phrase.runs_on)
        phrase = without_subject(clause, phrase);
    if (has_class(clause, phrase, CLASS_INPUT))
        return known;

    const guint name = find_class(clause, phrase, CLASS_NAME);
    const guint plain = find_class(clause, phrase, CLASS_PLAIN);
    if (name < phrase.end)
        return read_name(clause, phrase, name) || known;
    return (plain < phrase.end && read_plain(clause, phrase, plain)) || known;
}

static Phrase phrase_from(const Clause *clause, guint first, Lead lead)
{
    Phrase phrase = {first, first, lead, FALSE};

    if (word_at(clause, first)->class > CLASS_VERB)
        phrase.end++;
    for (; phrase.end > first && phrase.end - first < LONGEST_PHRASE && continues_phrase(clause, phrase.end);
         phrase.end++)
        if (is_determiner(clause, phrase.end) && !is_determiner(clause, phrase.end - 1))
            break; /* "on Jetson every time" */
    phrase.runs_on = is_verb(clause, phrase.end) || continues_phrase(clause, phrase.end);
    return phrase;
}

/* The first word of the list item that follows the word before `index`, or 0. */
static guint next_item(const Clause *clause, guint index)
{
    const char mark = word_at(clause, index)->mark;

    if (WORD_IN(clause, index, "and", "or", "nor") && (!mark || mark == ','))
        return index + 1;
    return mark && strchr(",/&(", mark) ? index : 0;
}

/* Reads a phrase and the list that it begins, and returns the word after them. */
static guint read_list(const Clause *clause, Phrase phrase)
{
    const Lead lead = MAX(phrase.lead, LEAD_LIST);
    gboolean places = read_phrase(clause, phrase);

    for (guint first; phrase.end > phrase.first && (first = next_item(clause, phrase.end));) {
        const Phrase item = phrase_from(clause, first, lead);
        const char mark = word_at(clause, first)->mark;
        const gboolean conjoined = mark != ',' && mark != '(';
        const gboolean goes_on =
            mark != '(' && (next_item(clause, item.end) || (places && item.end == clause->words->len));

        /* What follows a comma or "and" may as well be the next statement. */
        if (item.runs_on || (has_class(clause, item, CLASS_PLAIN) && !(places && (conjoined || goes_on))))
            break;
        if (word_at(clause, first)->class == CLASS_PLAIN && item.end > first + 1 &&
            !has_class(clause, item, CLASS_NOUN))
            break;
        if (!places && !conjoined && !goes_on)
            break;
        phrase = item;
        places |= read_phrase(clause, phrase);
    }
    return phrase.end;
}

/* How the word at `index` leads to what follows it. */
static Lead lead_of(const Clause *clause, guint index)
{
    const Word *word = word_at(clause, index);
    const char mark = word_at(clause, index + 1)->mark;

    if (word->class != CLASS_STOP || (mark && mark != ':'))
        return LEAD_NONE;
    if (WORD_IN(clause, index, "on", "under", "except"))
        return !word->mark && rules_say(clause->rules, WORDS_TAKES_ON, word_at(clause, index - 1)->text) ? LEAD_NONE
                                                                                                         : LEAD_STRONG;
    if (WORD_IN(clause, index, "with", "without", "using", "against"))
        return WORD_IN(clause, index - 1, "built", "compiled", "linked", "configured") ? LEAD_STRONG : LEAD_WITH;
    return WORD_IN(clause, index, "in", "for", "inside") ? LEAD_WEAK : LEAD_NONE;
}

/* Whether the word is an "only" that ends its phrase, unlike the one in "X only supports floats". */
static gboolean is_final_only(const Clause *clause, guint index)
{
    return WORD_IN(clause, index, "only", "specific") && !word_at(clause, index)->mark &&
           !continues_phrase(clause, index + 1) && !is_verb(clause, index + 1);
}

static void read_phrases(const Clause *clause)
{
    for (guint i = 0; i < clause->words->len;) {
        const Lead lead = lead_of(clause, i);
        const gboolean fronted = i == 0 || word_at(clause, i)->mark;
        Phrase phrase = phrase_from(clause, lead == LEAD_NONE ? i : i + 1, lead);

        if (lead != LEAD_NONE ? is_final_only(clause, phrase.end) || WORD_IN(clause, i - 1, "only")
                              : fronted && is_final_only(clause, phrase.end))
            phrase.lead = LEAD_STRONG;
        /* "The zorblax backend crashes" */
        if (phrase.lead == LEAD_NONE && fronted && phrase.runs_on &&
            word_at(clause, phrase.end - 1)->class == CLASS_NOUN)
            phrase.lead = LEAD_WEAK;
        phrase.runs_on |= fronted && lead != LEAD_NONE && !word_at(clause, phrase.end)->mark;

        const gboolean read =
            phrase.lead == LEAD_STRONG || (phrase.lead != LEAD_NONE && clause->reach == REACH_PHRASES);
        const guint end = read ? read_list(clause, phrase) : i;
        i = MAX(end, i + 1);
    }
}

/* In a clause about a failure, a word such as "HTP" needs no preposition. */
static void read_lone_places(const Clause *clause)
{
    for (guint i = 0; i < clause->words->len; i++)
        if (word_at(clause, i)->class == CLASS_PLACE)
            add_unknown(clause, i, i + 1);
}

GArray *places_find(const Rules *rules, const char *text, Reach reach)
{
    /* Without one of these words there is no name to find, nor a width to drop. */
    const Pattern *cue = PATTERN("(?i)\\b(?:on|under|except|only|specific)\\b|bit");
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(Word));
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(NamedPlace));
    GArray *named = g_array_new(FALSE, FALSE, sizeof(NamedPlace));
    Clause clause = {rules, reach, words, found};

    g_array_set_clear_func(words, word_clear);
    g_array_set_clear_func(named, place_clear);
    add_known(&clause, text);
    if (reach == REACH_PHRASES || (reach == REACH_NAMES && pattern_in(cue, text))) {
        split_words(&clause, text);
        drop_input_widths(&clause);
        read_phrases(&clause);
    }
    if (reach == REACH_PHRASES)
        read_lone_places(&clause);
    for (guint i = 0; i < found->len; i++)
        if (g_array_index(found, NamedPlace, i).tag)
            g_array_append_val(named, g_array_index(found, NamedPlace, i));
    g_array_sort(named, by_start);
    return named;
}
