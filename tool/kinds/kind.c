#include "tool/kinds/kind.h"

static const KindModule *const kinds[MATCHER_COUNT] = {
    [MATCHER_TEST_NAME] = &kind_disabled,      [MATCHER_TEST_MACRO] = &kind_disabled,
    [MATCHER_CONSTRUCTOR] = &kind_tolerance,   [MATCHER_ARGUMENT] = &kind_tolerance,
    [MATCHER_LABEL] = &kind_tolerance,         [MATCHER_LIST] = &kind_entry,
    [MATCHER_TEXT_LIST] = &kind_entry,         [MATCHER_SKIP] = &kind_skip,
    [MATCHER_COMPILED_OUT] = &kind_skip,       [MATCHER_TEST_TAG] = &kind_marker,
    [MATCHER_DECORATOR] = &kind_marker,        [MATCHER_TEST_ARGUMENT] = &kind_marker,
    [MATCHER_LEFT_OUT] = &kind_left_out,       [MATCHER_FILTER] = &kind_exclusion,
    [MATCHER_TEST_PROPERTY] = &kind_exclusion, [MATCHER_REMOVED_SOURCE] = &kind_exclusion,
    [MATCHER_PASTED_PREFIX] = &kind_pasted,    [MATCHER_NOTED_SKIP] = &kind_skip,
};

const KindModule *kind_of_rule(const Rule *rule)
{
    return kinds[rule->matcher];
}

const KindModule *kind_of(const Finding *finding)
{
    return kind_of_rule(finding->rule);
}

void kind_fill_change(ChangeBuilder *builder, Change *change)
{
    const KindModule *kind = kind_of(change->finding);

    builder_start(builder, change);
    kind->places(builder);
    if (!change_is_tried(change))
        return;
    builder_count_assertions(builder);
    kind->probe(builder);
    builder_finish(builder);
}

char *kind_enabled_name(const Finding *finding)
{
    GString *name = g_string_new(finding->name);

    if (kind_of(finding)->is_test && finding->rule->prefix)
        g_string_replace(name, finding->rule->prefix, "", 0);
    return g_string_free(name, FALSE);
}

gboolean kind_could_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint from)
{
    const KindModule *kind = kind_of_rule(rule);
    Match match;

    return pattern_find(rule->trigger, text, length, from, &match) &&
           (!kind->may_match || kind->may_match(rules, rule, text, length, match.groups[0].start));
}

gboolean kind_is_answered_by(const Finding *finding, const HwSuite *suite)
{
    if (finding->launch || suite->launch)
        return finding_names_launch(finding, suite->launch);
    if (*suite->files && !text_matches_glob(suite->files, finding->file))
        return FALSE;
    if (finding->filter || finding->source_file)
        return hw_suite_lists(suite);
    /* A patch seldom shows the `if` that names its entry's provider. The run tells for which it is in force. */
    if (!kind_of(finding)->listed || (finding->site->source->view && !finding->providers->len))
        return TRUE;
    return suite->provider ? strings_contain(finding->providers, suite->provider) : !finding->providers->len;
}
