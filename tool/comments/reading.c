/* What a finding's comments, reason string and name say: since when, where, and whether it is off on purpose. */
#include "tool/comments/keep.h"
#include "tool/comments/nearby_comments.h"
#include <string.h>

static void read_version(Finding *finding, const Rules *rules, const char *text)
{
    if (!finding->sdk_version)
        finding->sdk_version = wording_version(rules, text);
}

static void read_purpose(Finding *finding, const Rules *rules, WordList list, const char *text, const char *where)
{
    Match match;

    if (finding->hold || finding->value || !pattern_find(rules->words[list], text, strlen(text), 0, &match))
        return;
    finding->hold = g_strdup_printf("it is off on purpose: its %s says \"%.*s\"", where,
                                    (int)(match.groups[0].end - match.groups[0].start), text + match.groups[0].start);
}

static void read_comment(Finding *finding, const Rules *rules, Comment comment)
{
    const Source *source = finding->site->source;
    g_autoptr(GPtrArray) sentences = comment_sentences(source, rules, comment);

    EACH (const Sentence, sentence, sentences) {
        if (sentence->role == ROLE_ANNOTATION || sentence->role == ROLE_CODE ||
            pattern_in(PATTERN(KEEP_MARK), sentence->text))
            continue;
        finding->excused |= sentence->role == ROLE_EXCUSE || sentence->role == ROLE_DOUBT;
        if (sentence->role != ROLE_DESCRIPTION)
            read_version(finding, rules, sentence->text);
        if (sentence->role != ROLE_LOG)
            read_purpose(finding, rules, WORDS_ON_PURPOSE, sentence->text, "comment");
    }
}

/* An entry runs with its list's provider anyway, so that is no place to ask a target for. */
static void apply_hints(Finding *finding, const FailureHints *hints)
{
    finding->says_flaky |= hints->flaky;
    if (hints->places)
        EACH (const char, place, hints->places)
            if (!strings_contain(finding->providers, place))
                strings_add(finding->platforms, place);
}

static void read_finding(Finding *finding, const NearbyComments *nearby, const Rules *rules)
{
    const Site *site = finding->site;
    g_autoptr(GPtrArray) texts = strings_new();
    g_auto(FailureHints) hints = {0};
    g_autofree char *reason =
        finding->stated_reason ? text_plain_spaces(finding->stated_reason, strlen(finding->stated_reason)) : NULL;

    if (reason) {
        finding->excused = TRUE;
        read_version(finding, rules, reason);
        read_purpose(finding, rules, WORDS_ON_PURPOSE, reason, "reason");
    }
    for (guint i = 0; i < site->comments->len; i++) {
        const Comment comment = g_array_index(site->comments, Comment, i);
        g_autofree char *text = comment_text(site->source, comment);

        read_comment(finding, rules, comment);
        if (*text)
            strings_add(texts, text);
    }
    finding->comment = texts->len ? strings_join(texts, "\n") : NULL;
    nearby_comments_read(nearby, site, reason, &hints);
    apply_hints(finding, &hints);

    g_autofree char *variable = token_text(site->source, site->variable);
    finding->says_flaky |= rules_say(rules, WORDS_FLAKY, finding->name) || pattern_in(PATTERN("(?i)flaky"), variable);
}

void reading_apply(Source *source, const Rules *rules, const GPtrArray *findings, GPtrArray *warnings)
{
    g_autoptr(NearbyComments) nearby = findings->len ? nearby_comments_new(source, rules) : NULL;

    EACH (Finding, finding, findings)
        read_finding(finding, nearby, rules);
    keep_apply(source, findings, warnings);
}

void reading_apply_name(Finding *finding, const Rules *rules)
{
    read_purpose(finding, rules, WORDS_ON_PURPOSE_NAME, finding->name, "name");
}

void reading_apply_tags(Finding *finding, const Rules *rules, int tags)
{
    g_autofree char *text = token_text(finding->site->source, tags);

    if (!finding->hold && (rules_say(rules, WORDS_ON_PURPOSE_NAME, text) || rules_say(rules, WORDS_ON_PURPOSE, text)))
        finding->hold = g_strdup_printf("it is off on purpose: its tags are %s", text);
    finding->says_flaky |= rules_say(rules, WORDS_FLAKY, text);
}
