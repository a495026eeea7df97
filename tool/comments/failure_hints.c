#include "tool/comments/failure_hints.h"

#include <string.h>

void failure_hints_clear(FailureHints *hints)
{
    g_clear_pointer(&hints->places, g_ptr_array_unref);
    hints->flaky = FALSE;
}

gboolean failure_hints_is_empty(const FailureHints *hints)
{
    return !hints->flaky && (!hints->places || !hints->places->len);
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
    if (other->places)
        EACH (const char, place, other->places)
            wording_add_place(places_of(hints), place);
}

static void read_text(FailureHints *hints, const Rules *rules, const char *text, gboolean is_excuse)
{
    wording_add_places(rules, text, is_excuse, places_of(hints));
    hints->flaky |= rules_say(rules, WORDS_FLAKY, text);
}

void failure_hints_read_reason(FailureHints *hints, const Rules *rules, const char *text)
{
    read_text(hints, rules, text, TRUE);
}

/* What follows the colon in a "Still fails on" line is a test's output, which `fix --annotate` put there.
 * A target's name is no place either. */
static void read_annotation(FailureHints *hints, const Rules *rules, const char *text)
{
    const Pattern *names_targets = PATTERN("\\A(?:" ANNOTATION_OPENING ANNOTATION_TARGET "|" NARROWING_NOTE ")");
    const char *colon = strstr(text, ": ");
    g_autofree char *opening = g_strndup(text, colon ? (gsize)(colon - text) : strlen(text));

    if (!pattern_in(names_targets, text))
        wording_add_places(rules, opening, TRUE, places_of(hints));
}

/* "Fails on:" and the items on the lines below it, as one sentence; NULL if sentence `index` opens no such list. */
static char *join_list(const GPtrArray *sentences, guint index)
{
    const Pattern *opening = PATTERN("(?i)\\b(?:on|under)(?: the following \\w+| these \\w+)?:(?: |$)");
    const Pattern *bullet = PATTERN("(?:^| )[-*] ");
    const Sentence *const *all = (const Sentence *const *)sentences->pdata;
    Match match;

    if (!pattern_in(opening, all[index]->text))
        return NULL;

    GString *text = g_string_new("Fails on: ");
    const char *first = strchr(all[index]->text, ':') + 1;
    g_string_append(text, first);
    for (guint i = index + 1; i < sentences->len && (i == index + 1 ? !*first : pattern_in(bullet, all[i]->text)); i++)
        g_string_append_printf(text, "%s%s", i > index + 1 ? " " : "", all[i]->text);
    for (guint at = 0; pattern_find(bullet, text->str, text->len, at, &match); at = match_next(&match))
        text->str[match.groups[0].end - 2] = at ? '/' : ' ';
    return g_string_free(text, FALSE);
}

static void read_comment(FailureHints *hints, const Source *source, const Rules *rules, Comment comment, gboolean own)
{
    const Pattern *sequel =
        PATTERN("(?i)\\b(?:only|seen|observed|happens|occurs|affects|reproduc\\w+)\\b|^(?:on|under)\\b");
    g_autoptr(GPtrArray) sentences = comment_sentences(source, rules, comment);
    gboolean after_failure = FALSE;

    /* "It crashes. Seen on X." */
    EACH (const Sentence, sentence, sentences) {
        if (sentence->role == ROLE_ANNOTATION)
            read_annotation(hints, rules, sentence->text);
        if (sentence->role == ROLE_ANNOTATION || sentence->role == ROLE_CODE ||
            pattern_in(PATTERN(KEEP_MARK), sentence->text))
            continue;

        const gboolean failing = wording_states_failure(rules, sentence->text);
        g_autofree char *list = failing ? join_list(sentences, sentence_index) : NULL;
        after_failure |= failing;
        if (failing ||
            (sentence->role != ROLE_DESCRIPTION && (own || (after_failure && pattern_in(sequel, sentence->text)))))
            read_text(hints, rules, sentence->text, FALSE);
        if (list)
            read_text(hints, rules, list, TRUE);
    }
}

void failure_hints_read_own(FailureHints *hints, const Source *source, const Rules *rules, Comment comment)
{
    read_comment(hints, source, rules, comment, TRUE);
}

void failure_hints_read_nearby(FailureHints *hints, const Source *source, const Rules *rules, Comment comment)
{
    for (int first = comment.first, end = comment.first + comment.count; first < end;) {
        const Comment block = comment_block(source, first, end);
        g_autofree char *text = comment_text(source, block);

        if (wording_states_failure(rules, g_strdelimit(text, "\n", ' ')))
            read_comment(hints, source, rules, block, FALSE);
        first += block.count;
    }
}
