/* Finds disabled tests, and the comments that stand with them. */
#include "tool/kinds/disabled/disabled.h"
#include <string.h>

static const Test *first_user_of(const Source *source, const char *macro)
{
    for (guint i = 0; i < source->tests->len; i++)
        if (token_is(source, test_at(source, i)->name, macro) || token_is(source, test_at(source, i)->suite, macro))
            return test_at(source, i);
    return NULL;
}

static void match_alias(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const int index = source_directive_after(source, offset);

    if ((guint)index == source->directives->len)
        return;

    const Directive *directive = directive_at(source, index);
    if (directive->count != 4 || !span_is(source, directive_word(source, directive, 1), "define"))
        return;

    const Span span = directive_word(source, directive, 3);
    g_autofree char *macro = span_text(source, directive_word(source, directive, 2));
    g_autofree char *name = span_text(source, span);
    if (offset < span.start || !g_str_has_prefix(name, rule->prefix) || g_str_equal(name, rule->prefix))
        return;

    const Test *test = first_user_of(source, macro);
    Finding *finding = test ? site_add(matching, rule, SHAPE_ALIAS, span, (Range){NONE, NONE}) : NULL;
    if (!finding)
        return;

    g_autoptr(GString) key = g_string_new(test->key);
    Site *site = finding->site;
    g_string_replace(key, macro, name, 1);
    finding->name = g_strdup(key->str);
    site->test = test;
    site->directive = index;
    site->extent = directive->span;
    site_add_comment(site, comment_above(source, directive->span.start, BOND_NEARBY));
    site_add_comment(site, comment_trailing(source, directive->span.end, BOND_NEARBY));
    site_add_branch_comments(site);
    own_comments_add_header(matching, site, test);
}

/* The comment over a disabled suite's class speaks for all of its tests. */
static void add_class_comment(Source *source, Site *site, int suite)
{
    int first = suite;

    while (syntax_same_before(source, first) != NONE)
        first = syntax_same_before(source, first);
    if (token_in(source, first - 1, "class struct using"))
        site_add_comment(
            site,
            comment_above(source, token_at(source, syntax_statement_first(source, first))->span.start, BOND_NEARBY));
}

guint disabled_prefix_length(const Source *source, Span word, const char *prefix)
{
    const guint step = (guint)strlen(prefix);
    guint length = 0;

    while (word.start + length + step < word.end && memcmp(source->text + word.start + length, prefix, step) == 0)
        length += step;
    return length;
}

void disabled_match(Matching *matching, const Rule *rule, guint offset)
{
    Source *source = matching->source;
    const int token = source_token_after(source, offset);
    const Test *test = outline_test_of(source, token);

    if ((guint)token == source->tokens->len || token_at(source, token)->span.start > offset) {
        if (rule->matcher == MATCHER_TEST_NAME)
            match_alias(matching, rule, offset);
        return;
    }
    if (!test || !token_has_prefix(source, token, rule->prefix))
        return;

    /* A test disabled by both its suite and its name is one finding, at the name. */
    const gboolean by_suite = token == test->suite && !test->macros->instance;
    if (rule->matcher == MATCHER_TEST_MACRO
            ? token != test->macro
            : token != test->name && (!by_suite || token_has_prefix(source, test->name, rule->prefix)))
        return;

    Finding *finding = site_add(matching, rule, test->macros->instance ? SHAPE_INSTANTIATION : SHAPE_TEST,
                                token_at(source, token)->span, (Range){test->macro, test->close});
    if (!finding)
        return;
    finding->name = g_strdup(test->key);
    site_add_branch_comments(finding->site);
    own_comments_add_header(matching, finding->site, test);
    if (by_suite)
        add_class_comment(source, finding->site, token);
}
