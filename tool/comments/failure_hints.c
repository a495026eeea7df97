#include "tool/comments/failure_hints.h"
#include "tool/comments/purpose.h"

#include <string.h>

void failure_hints_clear(FailureHints *hints)
{
    g_clear_pointer(&hints->places, g_ptr_array_unref);
    g_clear_pointer(&hints->marked, g_ptr_array_unref);
    *hints = (FailureHints){0};
}

gboolean failure_hints_is_empty(const FailureHints *hints)
{
    return !hints->flaky && !hints->marked && !hints->warning && !hints->purpose &&
           (!hints->places || !hints->places->len);
}

static GPtrArray *places_of(FailureHints *hints)
{
    if (!hints->places)
        hints->places = strings_new();
    return hints->places;
}

void failure_hints_add(FailureHints *hints, const FailureHints *other)
{
    if (!other)
        return;
    hints->flaky |= other->flaky;
    hints->warning = hints->warning ? hints->warning : other->warning;
    hints->purpose = hints->purpose ? hints->purpose : other->purpose;
    if (other->marked) {
        hints->marked = hints->marked ? hints->marked : strings_new();
        EACH (const char, place, other->marked)
            wording_add_place(hints->marked, place);
    }
    if (other->places)
        EACH (const char, place, other->places)
            wording_add_place(places_of(hints), place);
}

static void read_text(FailureHints *hints, const Rules *rules, const char *text, Reach reach)
{
    wording_add_places(rules, text, reach, places_of(hints));
    hints->flaky |= rules_say(rules, WORDS_FLAKY, text);
}

/* In `unskip: on windows arm64, qnx` commas part the places. `any` is no place. */
static void read_marks(FailureHints *hints, const char *text)
{
    const Pattern *mark = PATTERN(ON_MARK ":?(?<places>[\\w+., \\t-]*)");
    Match match;

    for (guint at = 0; pattern_find(mark, text, strlen(text), at, &match); at = match_next(&match)) {
        g_autofree char *list = match_text(&match, "places");
        g_autofree char *lower = g_ascii_strdown(list ? list : "", -1);
        g_auto(GStrv) places = g_strsplit(lower, ",", -1);

        for (char **words = places; *words; words++) {
            g_autofree char *bare = pattern_replace(PATTERN("\\.(?!\\w).*"), *words, "");
            g_autofree char *place = text_line(bare ? bare : "", G_MAXINT);

            if (*place && !hints->marked)
                hints->marked = strings_new();
            if (*place && !g_str_equal(place, "any"))
                wording_add_place(hints->marked, place);
        }
    }
}

void failure_hints_read_reason(FailureHints *hints, const Rules *rules, const char *text)
{
    read_text(hints, rules, text, rules_say(rules, WORDS_LOG, text) ? REACH_KNOWN : REACH_ALL);
    read_marks(hints, text);
}

/* What follows the colon in a "Still fails on" line is a test's output, which `fix --annotate` put there.
 * A target's name is no place either. */
static void read_annotation(FailureHints *hints, const Rules *rules, const char *text)
{
    const Pattern *names_targets = PATTERN("\\A(?:" ANNOTATION_OPENING ANNOTATION_TARGET "|" NARROWING_NOTE ")");
    const char *colon = strstr(text, ": ");
    g_autofree char *opening = g_strndup(text, colon ? (gsize)(colon - text) : strlen(text));

    if (!pattern_in(names_targets, text))
        wording_add_places(rules, opening, REACH_ALL, places_of(hints));
}

/* Words that are not recognised may be an excuse in another language, or else describe the test. */
static Reach reach_of(const Sentence *sentence, gboolean failing, gboolean is_all_there_is)
{
    if (sentence->role == ROLE_LOG || (sentence->role == ROLE_DESCRIPTION && failing))
        return REACH_KNOWN;
    return failing || is_all_there_is || sentence->role != ROLE_OTHER ? REACH_ALL : REACH_POINTED;
}

static void read_comment(FailureHints *hints, const Source *source, const Rules *rules, Comment comment, gboolean own)
{
    const Pattern *sequel =
        PATTERN("(?i)\\b(?:only|seen|observed|happens|occurs|affects|reproduc\\w+)\\b|^(?:on|under)\\b|^[-*] ");
    g_autoptr(GPtrArray) sentences = comment_sentences(source, rules, comment);
    gboolean recognised = FALSE;
    gboolean after_failure = FALSE;
    gboolean in_list = FALSE;

    EACH (const Sentence, sentence, sentences)
        recognised |= sentence->role == ROLE_EXCUSE || sentence->role == ROLE_LOG;
    EACH (const Sentence, sentence, sentences) {
        if (sentence->role == ROLE_ANNOTATION)
            read_annotation(hints, rules, sentence->text);
        if (sentence->role == ROLE_ANNOTATION || sentence->role == ROLE_CODE ||
            pattern_in(PATTERN(KEEP_MARK), sentence->text))
            continue;

        /* "It crashes. Seen on X.", or "Fails on:" with a list below it. */
        const gboolean failing = wording_states_failure(rules, sentence->text);
        g_autofree char *item = in_list ? pattern_replace(PATTERN("(?:^| )[-*] |^"), sentence->text, ", on ") : NULL;
        after_failure |= failing;
        if (item)
            read_text(hints, rules, item, REACH_ALL);
        else if (failing ||
                 (sentence->role != ROLE_DESCRIPTION && (own || (after_failure && pattern_in(sequel, sentence->text)))))
            read_text(hints, rules, sentence->text, reach_of(sentence, failing, !recognised));
        in_list = pattern_in(PATTERN("(?i)\\b(?:on|under)(?: the following \\w+| these \\w+)?:$"), sentence->text)
                      ? failing
                      : in_list && strchr("-*", *sentence->text);
    }
}

void failure_hints_read_own(FailureHints *hints, const Source *source, const Rules *rules, Comment comment)
{
    g_autofree char *text = comment_text(source, comment);

    read_comment(hints, source, rules, comment, TRUE);
    read_marks(hints, text);
}

void failure_hints_read_nearby(FailureHints *hints, const Source *source, const Rules *rules, Comment comment)
{
    for (int first = comment.first, end = comment.first + comment.count; first < end;) {
        const Comment block = comment_block(source, first, end);
        g_autofree char *text = comment_text(source, block);

        read_marks(hints, text);
        if (wording_states_failure(rules, g_strdelimit(text, "\n", ' ')))
            read_comment(hints, source, rules, block, FALSE);
        if (!hints->warning)
            hints->warning = purpose_words(rules, WORDS_WARNING, text);
        if (!hints->purpose && !purpose_is_fault(rules, text))
            hints->purpose = purpose_words(rules, WORDS_ON_PURPOSE, text);
        first += block.count;
    }
}
