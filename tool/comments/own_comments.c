/* Which comments are a finding's own by their words, and whether those make it a workaround. */
#include "tool/comments/sentences.h"

gboolean own_comments_state_fault(const Rules *rules, const Finding *finding)
{
    g_autoptr(GString) words = g_string_new(finding->stated_reason);

    EACH_IN (const Comment, comment, finding->site->comments) {
        g_autofree char *text = comment_text(finding->site->source, *comment);

        g_string_append_printf(words, ". %s", text);
    }
    return wording_states_fault(rules, words->str);
}

Comment own_comment_over(const Matching *matching, guint offset, Bond otherwise)
{
    Comment comment = comment_above(matching->source, offset, otherwise);
    g_autofree char *text = comment_text(matching->source, comment);

    if (wording_states_fault(matching->rules, text))
        comment.bond = BOND_WHOLE;
    return comment;
}

/* A body's first comment usually describes the body; it is an excuse only if it says so outright. */
static void add_opening_comment(const Matching *matching, Site *site, const Test *test)
{
    const Pattern *outright =
        PATTERN("(?i)\\b(?:is disabled|disabled (?:because|due|since|until|while|for now|pending)|"
                "disabl(?:e|ed|ing) th(?:e|is) test\\b|re-?enable)|" KEEP_MARK);
    const Source *source = matching->source;

    if (test->body == NONE)
        return;

    const Comment comment = comment_above(source, token_at(source, test->body + 1)->span.start, BOND_NEARBY);
    g_autofree char *text = comment_text(source, comment);
    if (pattern_in(outright, text) || pattern_in(matching->rules->sdk_version, text))
        site_add_comment(site, comment);
}

void own_comments_add_header(const Matching *matching, Site *site, const Test *test)
{
    const Source *source = matching->source;

    site_add_comment(site, comment_above(source, token_at(source, test->macro)->span.start, BOND_NEARBY));
    site_add_comment(site, comment_trailing(source, token_at(source, test->close)->span.end, BOND_NEARBY));
    add_opening_comment(matching, site, test);
}

void own_comments_add_on_tolerance(Site *site)
{
    const Source *source = site->source;
    const Comment over_test = comment_above(source, token_at(source, site->test->macro)->span.start, BOND_NEARBY);
    g_autofree char *text = comment_text(source, over_test);

    if (pattern_in(PATTERN("(?i)toleran|" KEEP_MARK "|" RETRY_MARK "|" ON_MARK), text))
        site_add_comment(site, over_test);
}

gboolean own_comments_state_need(const Rules *rules, const Finding *finding)
{
    const Pattern *note = PATTERN("(?i)\\b(?:fixme|todo|bug)|\\bunskip\\b|still fails");
    const char *reason = finding->stated_reason;

    if (!reason || !rules_say(rules, WORDS_REQUIREMENT, reason) || wording_states_fault(rules, reason))
        return FALSE;
    EACH_IN (const Comment, comment, finding->site->comments) {
        g_autofree char *text = comment_text(finding->site->source, *comment);

        if (pattern_in(note, text))
            return FALSE;
    }
    return !marks_note_narrowing_above(finding->site->source, finding->site->span.start);
}

gboolean own_comments_excuse_bound(const Rules *rules, const Finding *finding)
{
    const Pattern *of_bound =
        PATTERN("(?i)\\b(?:toleran|loosen|relax|widen|increas|rais|bump|epsilon|margin|(?:in)?accura|precis|"
                "bound\\b|threshold|slack|todo|fixme|xxx|hack|work-?around|flak|fails? "
                "(?:on|with|under|since)\\b|still fails)");
    const Source *source = finding->site->source;

    EACH_IN (const Comment, comment, finding->site->comments) {
        g_autofree char *text = comment_text(source, *comment);

        if (pattern_in(PATTERN(KEEP_MARK "|" RETRY_MARK "|" ON_MARK), text) ||
            ((pattern_in(of_bound, text) || pattern_in(rules->sdk_version, text)) &&
             comment_has_excuse(source, rules, *comment)))
            return TRUE;
    }
    return FALSE;
}
