#include "tool/comments/purpose.h"

#include <string.h>

const char *purpose_words(const Rules *rules, WordList list, const char *text)
{
    Match match;

    if (!pattern_find(rules->words[list], text, strlen(text), 0, &match))
        return NULL;
    return interned("%.*s", (int)(match.groups[0].end - match.groups[0].start), text + match.groups[0].start);
}

gboolean purpose_is_fault(const Rules *rules, const char *text)
{
    const Pattern *awaited = PATTERN(
        "(?i)\\b(?:support\\w*|implemented|until|once|yet|pending|newer|upgrade|fix\\w*|investigat\\w+|can enable)\\b");

    return wording_states_fault(rules, text) || rules_say(rules, WORDS_FAILURE, text) || pattern_in(awaited, text) ||
           pattern_in(rules->sdk_version, text);
}

void purpose_hold(Finding *finding, const char *where, const char *words)
{
    if (words && !finding->hold && !finding->value)
        finding->hold = g_strdup_printf("it is off on purpose: %s says \"%s\"", where, words);
}

static gboolean states_fault(const Finding *finding, const Rules *rules)
{
    return (finding->comment && purpose_is_fault(rules, finding->comment)) ||
           (finding->stated_reason && purpose_is_fault(rules, finding->stated_reason));
}

/* A description may say what the code under test needs, and an excuse what its mending does. */
static void read_text(Finding *finding, const Rules *rules, const char *where, const char *text, gboolean may_be_need)
{
    const char *need = may_be_need ? purpose_words(rules, WORDS_NEED, text) : NULL;

    purpose_hold(finding, where, purpose_words(rules, WORDS_ON_PURPOSE, text));
    purpose_hold(finding, where, purpose_words(rules, WORDS_WARNING, text));
    if (need && !states_fault(finding, rules))
        purpose_hold(finding, where, need);
}

void purpose_read(Finding *finding, const Rules *rules)
{
    if (finding->value)
        return;
    if (finding->stated_reason) {
        g_autofree char *reason = text_plain_spaces(finding->stated_reason, strlen(finding->stated_reason));

        read_text(finding, rules, "its reason", reason, TRUE);
    }
    EACH_IN (const Comment, comment, finding->site->comments) {
        g_autoptr(GPtrArray) sentences = comment_sentences(finding->site->source, rules, *comment);

        EACH (const Sentence, sentence, sentences)
            if (sentence->role != ROLE_ANNOTATION && sentence->role != ROLE_CODE && sentence->role != ROLE_LOG &&
                !pattern_in(PATTERN(KEEP_MARK), sentence->text))
                read_text(finding, rules, "its comment", sentence->text, sentence->role != ROLE_DESCRIPTION);
    }
}

/* Reads the strings in a header after its name: tags, and the labels of decorators. */
static void read_labels(Finding *finding, const Rules *rules, const Test *header, int first, const char *where)
{
    const Source *source = finding->site->source;

    for (int i = first; i < header->close && !finding->hold; i++) {
        g_autofree char *text = token_at(source, i)->kind == TOKEN_STRING ? token_text(source, i) : NULL;

        if (!text)
            continue;
        purpose_hold(finding, where, purpose_words(rules, WORDS_ON_PURPOSE_NAME, text));
        read_text(finding, rules, where, text, FALSE);
        if (!states_fault(finding, rules))
            purpose_hold(finding, where, purpose_words(rules, WORDS_OPT_IN, text));
    }
}

void reading_apply_name(Finding *finding, const Rules *rules)
{
    const Pattern *directory =
        PATTERN("(?i)(?:\\A|[/_-])(?<words>(?:micro)?bench(?:mark)?s?|perf(?:_?tests?)?)(?:/|(?:_tests?)?\\.\\w+\\z)");
    const Site *site = finding->site;
    const Source *source = site->source;
    g_autofree char *spaced = pattern_replace(PATTERN("(?<=[a-z])(?=[A-Z])|[_./]"), finding->name, " ");
    g_autofree char *path = states_fault(finding, rules) ? NULL : pattern_capture(directory, finding->file);

    purpose_hold(finding, "its name", purpose_words(rules, WORDS_ON_PURPOSE_NAME, finding->name));
    /* A title is a sentence about the code under test. */
    if (spaced && !strchr(finding->name, ' '))
        purpose_hold(finding, "its name", purpose_words(rules, WORDS_WARNING, spaced));
    if (site->test)
        read_labels(finding, rules, site->test, site->test->name + 1, "its header");
    EACH_IN (const Test, suite, source->suites)
        if (suite->macro <= site->anchor && (site->anchor < suite->end || suite->end == NONE))
            read_labels(finding, rules, suite, suite->macro, "its suite");
    purpose_hold(finding, "its path", path);
    for (int i = site->test ? site->test->body : NONE; i != NONE && i < site->test->end; i++)
        if (token_in(source, i, "BENCHMARK BENCHMARK_ADVANCED CATCH_BENCHMARK nanobench"))
            purpose_hold(finding, "its body", "benchmark");
}

void reading_apply_tags(Finding *finding, const Rules *rules, int tags)
{
    const Source *source = finding->site->source;
    g_autofree char *text = token_text(source, tags);
    g_autofree char *group = pattern_capture(PATTERN("\\[\\.(\\w[^]]*)\\]"), text);
    g_autofree char *topic = g_strdup_printf("[%s]", group ? group : "");

    finding->says_flaky |= rules_say(rules, WORDS_FLAKY, text);
    /* Where other tests have [db], [.db] is only short for [db][.]. */
    const gboolean selects_group =
        group && !memmem(source->text, source->length, topic, strlen(topic)) && !purpose_is_fault(rules, group) &&
        !pattern_in(PATTERN("(?i)\\A(?:hid(?:e|den)|disabled?|skip(?:ped)?|wip|off|ignored?)\\z"), group) &&
        !own_comments_state_fault(rules, finding);
    if (!finding->hold &&
        (selects_group || rules_say(rules, WORDS_ON_PURPOSE_NAME, text) || rules_say(rules, WORDS_ON_PURPOSE, text)))
        finding->hold = g_strdup_printf("it is off on purpose: its tags are %s", text);
}
