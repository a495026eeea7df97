/* A tag or decorator is taken off by a setting, as the program starts. The rewrite takes nothing but the marker. */
#include "tool/kinds/marker/marker.h"

static gboolean has_marker(const ChangeBuilder *builder, const Test *header)
{
    g_autoptr(GArray) markers = marker_find(builder->site->source, builder->finding->rule, header);

    return markers->len > 0;
}

/* A suite's marker answers for its tests, less those that have one of their own or of an inner suite. */
static GPtrArray *switched_off(const ChangeBuilder *builder)
{
    const Source *source = builder->site->source;
    const Test *header = marker_header(builder->site);
    GPtrArray *tests = g_ptr_array_new();

    if (builder->site->test)
        g_ptr_array_add(tests, (gpointer)header);
    EACH_IN (const Test, test, source->tests) {
        gboolean belongs = !builder->site->test && test->macro > header->close && test->macro < header->end &&
                           !has_marker(builder, test);

        EACH_IN (const Test, suite, source->suites)
            belongs = belongs && !(suite > header && test->macro > suite->close && test->macro < suite->end &&
                                   has_marker(builder, suite));
        if (belongs)
            g_ptr_array_add(tests, (gpointer)test);
    }
    return tests;
}

static void places(const ChangeBuilder *builder)
{
    Source *source = builder->site->source;
    Change *change = builder->change;
    g_autoptr(GPtrArray) tests = switched_off(builder);
    g_autoptr(GArray) markers = marker_find(source, builder->finding->rule, marker_header(builder->site));

    if (builder->finding->rule->matcher != MATCHER_TEST_ARGUMENT) {
        change->method.setting = "off";
        change->scope.reached = builder->finding->id;
    }
    EACH (const Test, test, tests) {
        builder_add_test(builder, source, test);
        if (!builder->site->test)
            condition_probes_add_branch(builder, source, test->macro, "its test");
    }
    EACH_IN (const Range, marker, markers)
        if (marker_condition(source, *marker).first != NONE)
            condition_probes_add_alternatives(builder, marker_condition(source, *marker));
    if (source_has_directive(source, builder->site->extent))
        change_obstruct(change, OBLIGATION_SAME_EDIT, "its header is split by a preprocessor directive",
                        "try it and remove it by hand");
}

static void probe_marker(const ChangeBuilder *builder, Probe *probe, Range marker)
{
    const Source *source = builder->site->source;
    const Rule *rule = builder->finding->rule;
    const Span span = tokens_span(source, marker.first, marker.last);
    const char *id = builder->finding->id;

    if (rule->matcher == MATCHER_TEST_ARGUMENT) {
        /* It cannot be changed at run time, so its test is simply enabled. */
        probe_replace(probe, span, rule->replacement);
    } else if (rule->matcher == MATCHER_TEST_TAG) {
        g_autofree char *plain = marker_plain_tags(source, rule, marker.first);

        probe_insert(probe, LAYER_USE, span.start, "(" PROBE "unlisted(\"%s\") ? %s : ", id, plain);
        probe_insert(probe, LAYER_END_OF_USE, span.end, ")");
    } else if (flow_is_macro_name(source, marker.first)) {
        const Span count = token_at(source, marker.last - 1)->span;

        probe_insert(probe, LAYER_USE, count.start, "!" PROBE "unlisted(\"%s\") * ", id);
    } else {
        probe_insert(probe, LAYER_USE, span.start, PROBE "unless(\"%s\", ", id);
        probe_insert(probe, LAYER_END_OF_USE, span.end, ")");
    }
}

static void probe(const ChangeBuilder *builder)
{
    Source *source = builder->site->source;
    g_autoptr(GPtrArray) tests = switched_off(builder);
    g_autoptr(GArray) markers = marker_find(source, builder->finding->rule, marker_header(builder->site));
    Probe *own = builder_probe(builder, builder->finding->id);

    EACH_IN (const Range, marker, markers)
        probe_marker(builder, own, *marker);
    EACH (const Test, test, tests)
        assertion_probes_watch_test(builder, source, test);
}

/* Only a last argument can be left out, and the others of a template's test are types. */
static void drop_tags(Rewrite *rewrite, const Rule *rule, int tags)
{
    g_autofree char *plain = marker_plain_tags(rewrite->source, rule, tags);

    if (g_str_equal(plain, "\"\"") && token_is(rewrite->source, tags + 1, ")"))
        rewrite_drop_tail(rewrite, tags - 1, tags);
    else
        rewrite_replace(rewrite, (Range){tags, tags}, plain);
}

/* Decorators in a row leave as one, with their `*`, and with the comma or the macro that is there for them alone. */
static void drop_decorators(Rewrite *rewrite, Range row)
{
    const Source *source = rewrite->source;
    const int star = row.first - 1;

    if (!token_is(source, row.last + 1, ")"))
        rewrite_drop(rewrite, (Range){star, row.last});
    else if (token_is(source, star - 1, "("))
        rewrite_drop(rewrite, (Range){star - 2, row.last + 1});
    else if (token_is(source, star - 1, ",") || source_has_comment(source, tokens_span(source, star - 1, row.last)))
        rewrite_drop_tail(rewrite, star - token_is(source, star - 1, ","), row.last);
    else
        edits_replace(rewrite->edits,
                      (Span){token_at(source, star - 1)->span.end, token_at(source, row.last)->span.end}, "%s", "");
}

static gboolean rewrite_markers(Rewrite *rewrite, SiteEdit *edit)
{
    const Source *source = rewrite->source;
    const Rule *rule = edit->finding->rule;
    g_autoptr(GArray) markers = marker_find(source, rule, marker_header(edit->finding->site));

    if (source_has_directive(source, edit->finding->site->extent))
        return rewrite_refuse(edit, "its header is split by a preprocessor directive");
    for (guint i = 0; i < markers->len; i++) {
        Range row = g_array_index(markers, Range, i);

        while (rule->matcher == MATCHER_DECORATOR && i + 1 < markers->len && token_is(source, row.last + 1, "*") &&
               g_array_index(markers, Range, i + 1).first == row.last + 2)
            row.last = g_array_index(markers, Range, ++i).last;
        if (rule->matcher == MATCHER_TEST_ARGUMENT)
            rewrite_replace(rewrite, row, rule->replacement);
        else if (rule->matcher == MATCHER_TEST_TAG)
            drop_tags(rewrite, rule, row.first);
        else if (flow_is_macro_name(source, row.first))
            rewrite_drop(rewrite, row);
        else
            drop_decorators(rewrite, row);
    }
    return TRUE;
}

const KindModule kind_marker = {
    .removal = "Enable",
    .is_test = TRUE,
    .reads_whole_source = TRUE,
    .may_match = marker_may_match,
    .match = marker_match,
    .context = site_test_body,
    .places = places,
    .probe = probe,
    .rewrite = rewrite_markers,
};
