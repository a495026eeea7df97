/* Finds the markers of tests and suites. */
#include "tool/kinds/marker/marker.h"
#include "tool/syntax/flow.h"
#include <string.h>

static gboolean is_named(const Source *source, const Rule *rule, int token)
{
    return token_at(source, token)->kind == TOKEN_NAME &&
           span_matches(source, token_at(source, token)->span, rule->name, NULL);
}

/* The header with the calls before it that decorate it, as BOOST_TEST_DECORATOR(...) does. */
static int header_start(const Source *source, const Rule *rule, const Test *header)
{
    int first = header->macro;

    while (token_is(source, first - 1, ")")) {
        const int macro = token_at(source, first - 1)->match - 1;

        if (!flow_is_macro_name(source, macro) ||
            !(is_named(source, rule, macro) ||
              span_matches(source, token_at(source, macro)->span, PATTERN("_DECORATOR\\z"), NULL)))
            break;
        first = macro;
    }
    return first;
}

static void find_decorators(const Source *source, const Rule *rule, const Test *header, GArray *markers)
{
    for (int i = header_start(source, rule, header); i < header->close; i++) {
        const int first = syntax_qualified_start(source, i);
        const int open = MAX(i, syntax_template_end(source, i + 1)) + 1;
        const gboolean is_call = i < header->macro && flow_is_macro_name(source, i);

        /* With any other condition, enable_if picks the builds that have a capability. */
        if (is_named(source, rule, i) && token_is(source, open, "(") && (is_call || token_is(source, first - 1, "*")) &&
            (open == i + 1 || (open == i + 4 && token_in(source, i + 2, "false 0"))) &&
            !(token_in(source, open + 1, "false 0") && token_is(source, open + 2, ")")))
            g_array_append_vals(markers, &(Range){first, token_at(source, open)->match}, 1);
    }
}

GArray *marker_find(const Source *source, const Rule *rule, const Test *header)
{
    GArray *markers = g_array_new(FALSE, FALSE, sizeof(Range));
    g_autoptr(GArray) arguments = syntax_arguments(source, header->macro + 1);

    if (rule->matcher == MATCHER_DECORATOR)
        find_decorators(source, rule, header, markers);
    EACH_IN (const Range, argument, arguments) {
        const Token *last = token_at(source, argument->last);
        g_autofree char *text =
            rule->matcher == MATCHER_TEST_ARGUMENT ? tokens_text(source, argument->first, argument->last) : NULL;

        if (text && pattern_in(rule->name, text))
            g_array_append_vals(markers, &(Range){argument->last, argument->last}, 1);
        if (rule->matcher == MATCHER_TEST_TAG && argument->first > header->name && argument->first == argument->last &&
            last->kind == TOKEN_STRING && span_matches(source, last->span, rule->entry, NULL))
            g_array_append_val(markers, *argument);
    }
    return markers;
}

Range marker_condition(const Source *source, Range marker)
{
    const int open = token_at(source, marker.last)->match;
    const gboolean constant = open + 1 == marker.last || token_at(source, marker.last - 1)->kind == TOKEN_NUMBER
                                  ? open + 2 >= marker.last || flow_is_macro_name(source, marker.first)
                                  : open + 2 == marker.last && token_is(source, open + 1, "true");

    return open == NONE || constant ? (Range){NONE, NONE} : (Range){open + 1, marker.last - 1};
}

char *marker_plain_tags(const Source *source, const Rule *rule, int tags)
{
    g_autofree char *text = token_text(source, tags);
    GString *plain = g_string_new(NULL);
    guint at = 0;

    for (Match match; pattern_find(rule->entry, text, strlen(text), at, &match); at = match_next(&match)) {
        g_autofree char *kept = match_text(&match, "kept");

        g_string_append_len(plain, text + at, match.groups[0].start - at);
        if (kept && *kept)
            g_string_append_printf(plain, "[%s]", kept);
    }
    g_string_append(plain, text + at);
    g_string_replace(plain, "]  [", "] [", 0);
    g_string_replace(plain, "\" [", "\"[", 0);
    g_string_replace(plain, "] \"", "]\"", 0);
    return g_string_free(plain, FALSE);
}

const Test *marker_header(const Site *site)
{
    EACH_IN (const Test, suite, site->source->suites)
        if (suite->close == site->range.last)
            return suite;
    return site->test;
}

static void match_header(Matching *matching, const Rule *rule, const Test *header, gboolean is_suite)
{
    const Source *source = matching->source;
    g_autoptr(GArray) markers = marker_find(source, rule, header);
    gboolean conditional = TRUE;

    EACH_IN (const Range, marker, markers)
        conditional &= marker_condition(source, *marker).first != NONE;
    if (!markers->len)
        return;

    const Range first = g_array_index(markers, Range, 0);
    const Range range = {rule->name ? header_start(source, rule, header) : header->macro, header->close};
    Finding *finding = site_add(matching, rule, SHAPE_MARKER, tokens_span(source, first.first, first.last), range);
    if (!finding)
        return;

    Site *site = finding->site;
    finding->name = g_strdup(header->key);
    site->test = is_suite ? NULL : header;
    site_add_comment(site, comment_above(source, site->extent.start, BOND_NEARBY));
    site_add_comment(site, comment_within(source, site->extent, BOND_NEARBY));
    site_add_branch_comments(site);
    own_comments_add_header(matching, site, header);
    if (rule->matcher == MATCHER_TEST_TAG)
        reading_apply_tags(finding, matching->rules, first.first);
    /* What is allowed to fail mostly passes. */
    for (int i = first.first; i <= header->close; i++)
        finding->says_flaky |= span_matches(source, token_at(source, i)->span,
                                            PATTERN("(?i)!mayfail\\]|\\Amay_fail\\z|expected_failures\\z"), NULL);
    if (conditional && !own_comments_state_fault(matching->rules, finding))
        site_withdraw(matching);
}

gboolean marker_may_match(const Rules *rules, const Rule *rule, const char *text, gsize length,
                          G_GNUC_UNUSED guint offset)
{
    return pattern_find(rule->entry ? rule->entry : rule->name, text, length, 0, NULL) &&
           site_names_a_test_macro(rules, text, length);
}

void marker_match(Matching *matching, const Rule *rule, G_GNUC_UNUSED guint offset)
{
    EACH_IN (const Test, test, matching->source->tests)
        match_header(matching, rule, test, FALSE);
    EACH_IN (const Test, suite, matching->source->suites)
        match_header(matching, rule, suite, TRUE);
}
