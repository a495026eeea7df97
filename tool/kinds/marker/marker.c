/* A tag or decorator is taken off by a setting, as the program starts. The rewrite takes nothing but the marker. */
#include "tool/kinds/marker/marker.h"

/* A test, and the source that it stands in. */
typedef struct {
    Source *source;
    const Test *test;
} SuiteTest;

static gboolean has_marker(const ChangeBuilder *builder, const Source *source, const Test *header)
{
    g_autoptr(GArray) markers = marker_find(source, builder->finding->rule, header);

    return markers->len > 0;
}

static gboolean stands_in(const Test *suite, int token)
{
    return token > suite->close && (token < suite->end || suite->end == NONE);
}

/* As in "outer/inner/". */
static const char *suite_path(const Source *source, const Test *suite)
{
    const char *path = "";

    EACH_IN (const Test, outer, source->suites)
        if (outer == suite || stands_in(outer, suite->macro))
            path = interned("%s%s/", path, outer->key);
    return path;
}

/* Adds the tests under a suite of the source, or with NULL all of them, less those that have a marker of their own or
 * of an inner suite. Those go to `others`. */
static void add_members(const ChangeBuilder *builder, Source *source, const Test *suite, GArray *members,
                        GPtrArray *others)
{
    EACH_IN (const Test, test, source->tests) {
        if (suite && !stands_in(suite, test->macro))
            continue;

        gboolean is_marked = has_marker(builder, source, test);
        EACH_IN (const Test, inner, source->suites)
            is_marked |=
                (!suite || inner > suite) && stands_in(inner, test->macro) && has_marker(builder, source, inner);
        if (!is_marked)
            g_array_append_vals(members, &(SuiteTest){source, test}, 1);
        else if (others)
            g_ptr_array_add(others, test->key);
    }
}

/* Whether a suite's name is part of its tests' names, so that any file can open it again. */
static gboolean can_be_reopened(const Test *suite)
{
    return suite->macros->by_line;
}

static void add_reopened(const ChangeBuilder *builder, const Test *header, GArray *members, GPtrArray *others)
{
    const char *path = suite_path(builder->site->source, header);

    EACH (CorpusFile, file, corpus_test_code(builder->corpus)) {
        Source *source = corpus_source(builder->corpus, file);

        if (source)
            EACH_IN (const Test, suite, source->suites)
                if (suite != header && g_str_equal(suite->key, header->key) && suite_path(source, suite) == path)
                    add_members(builder, source, suite, members, others);
    }
}

/* The tests of the files that are included within the suite. */
static void add_included(const ChangeBuilder *builder, const Test *header, GArray *members, GPtrArray *others)
{
    const Source *source = builder->site->source;
    const Span span = {token_at(source, header->close)->span.end,
                       header->end == NONE ? source->length : token_at(source, header->end)->span.end};

    EACH (CorpusFile, file, corpus_file(builder->corpus, source->path)->includes) {
        g_autofree char *name = g_path_get_basename(file->path);
        g_autoptr(GPtrArray) included = memmem(source->text + span.start, span.end - span.start, name, strlen(name))
                                            ? corpus_included(file)
                                            : g_ptr_array_new();

        EACH (CorpusFile, piece, included)
            if (corpus_source(builder->corpus, piece) && corpus_source(builder->corpus, piece) != source)
                add_members(builder, corpus_source(builder->corpus, piece), NULL, members, others);
    }
}

/* The SuiteTests that the marker switches off. `others` may be NULL. */
static GArray *switched_off(const ChangeBuilder *builder, GPtrArray *others)
{
    const Test *header = marker_header(builder->site);
    GArray *members = g_array_new(FALSE, FALSE, sizeof(SuiteTest));

    if (builder->site->test)
        return g_array_append_vals(members, &(SuiteTest){builder->site->source, header}, 1);
    add_members(builder, builder->site->source, header, members, others);
    add_included(builder, header, members, others);
    if (can_be_reopened(header))
        add_reopened(builder, header, members, others);
    return members;
}

static void places(const ChangeBuilder *builder)
{
    Source *source = builder->site->source;
    Change *change = builder->change;
    const Test *header = marker_header(builder->site);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GArray) members = switched_off(builder, others);
    g_autoptr(GArray) markers = marker_find(source, builder->finding->rule, marker_header(builder->site));

    if (builder->finding->rule->matcher != MATCHER_TEST_ARGUMENT) {
        change->method.setting = "off";
        change->scope.reached = builder->finding->id;
    }
    EACH_IN (const SuiteTest, member, members) {
        builder_add_test(builder, member->source, member->test);
        if (!builder->site->test)
            condition_probes_add_branch(builder, member->source, member->test->macro, "its test");
    }
    /* The program's own list also has the tests that a project's macros declare. */
    if (!builder->site->test && can_be_reopened(header)) {
        change->tests.pattern = interned("\\A\\Q%s\\E", suite_path(source, header));
        EACH (const char, other, others)
            interned_append(change->tests.masks, interned("\\A\\Q%s\\E(?!\\w)", other));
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
    g_autoptr(GArray) members = switched_off(builder, NULL);
    g_autoptr(GArray) markers = marker_find(source, builder->finding->rule, marker_header(builder->site));
    Probe *own = builder_probe(builder, builder->finding->id);

    EACH_IN (const Range, marker, markers)
        probe_marker(builder, own, *marker);
    EACH_IN (const SuiteTest, member, members)
        assertion_probes_watch_test(builder, member->source, member->test);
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
