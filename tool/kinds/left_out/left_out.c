/* Whole tests that are compiled out: under `#if 0`, or under a platform's #if that has an excuse.
 *
 * The probe build compiles them everywhere, and tells where the #if would have left them out. */
#include "tool/kinds/kind.h"

static gboolean is_never(const Source *source, const Directive *directive)
{
    return directive->count == 3 && span_is(source, directive_word(source, directive, 1), "if") &&
           (span_is(source, directive_word(source, directive, 2), "0") ||
            span_is(source, directive_word(source, directive, 2), "false"));
}

/* The branch that leaves the finding's test out. The site's own is the one around that. */
static const Branch *branch_of(const Site *site)
{
    return branch_at(site->source, token_at(site->source, site->test->macro)->branch);
}

static gboolean is_whole_test(const Source *source, const Test *test, int branch)
{
    return test->body != NONE && token_at(source, test->macro)->branch == branch &&
           token_at(source, test->end)->branch == branch;
}

static void add_test(Matching *matching, const Rule *rule, const Test *test, gboolean is_only)
{
    const Source *source = matching->source;
    const Branch *branch = branch_at(source, token_at(source, test->macro)->branch);
    const Directive *open = directive_at(source, branch->open);
    Finding *finding = site_add(matching, rule, SHAPE_LEFT_OUT, token_at(source, test->macro)->span,
                                (Range){test->macro, test->close});

    if (!finding)
        return;

    Site *site = finding->site;
    g_autofree char *guard = g_ptr_array_steal_index(finding->guards, finding->guards->len - 1);
    finding->name = g_strdup(test->key);
    site->branch = branch->parent;
    site_add_comment(site, comment_above(source, open->span.start, BOND_NEARBY));
    site_add_comment(site, comment_trailing(source, open->span.end, BOND_NEARBY));
    if (is_only || is_never(source, open))
        site_add_comment(site, comment_above(source, site->extent.start, BOND_NEARBY));
    if (is_never(source, open))
        return;
    g_ptr_array_add(finding->guards, g_strdup_printf("!(%s)", guard));
    finding->left_out_by = g_strdup_printf("`%s` on line %u", guard, source_line(source, open->span.start));
    if (!own_comments_state_fault(matching->rules, finding))
        site_withdraw(matching);
}

static void match(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const int index = site_branch_opened_at(source, offset);
    const Branch *branch = index == NONE ? NULL : branch_at(source, index);
    g_autoptr(GPtrArray) tests = g_ptr_array_new();

    /* A framework's headers show their examples under `#if 0`. */
    if (!branch || frameworks_own(source->path, source->text, source->length) || branch->head != index ||
        branch->next != NONE || branch->close == NONE ||
        !(is_never(source, directive_at(source, branch->open)) ||
          site_asks_platform_only(matching, directive_at(source, branch->open))))
        return;
    EACH_IN (const Test, test, source->tests)
        if (is_whole_test(source, test, index))
            g_ptr_array_add(tests, (gpointer)test);
    EACH (const Test, test, tests)
        if (!site_test_is_disabled(source, test, matching->rules))
            add_test(matching, rule, test, tests->len == 1);
}

/* Most conditions ask for a feature, and their sources need no lexing. */
static gboolean may_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset)
{
    enum { REACH = 400 };
    const Pattern *never = PATTERN("\\G#[ \\t]*if[ \\t]+(?:0|false)\\b");
    Match match;

    if (!site_names_a_test_macro(rules, text, length))
        return FALSE;
    for (guint at = offset; pattern_find(rule->trigger, text, length, at, &match); at = match_next(&match)) {
        const Span line = match.groups[0];

        if (pattern_find(never, text, length, line.start, NULL) ||
            wording_has_fault_word(rules, text, (Span){line.start - MIN(line.start, REACH), line.end}))
            return TRUE;
    }
    return FALSE;
}

static void places(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const Branch *branch = branch_of(site);

    builder->change->method.brought_in = TRUE;
    condition_probes_add_absence(builder, branch->head);
    builder_add_test(builder, site->source, site->test);
    g_array_append_vals(builder->change->lines,
                        &(Lines){intern(site->source->path),
                                 source_line(site->source, directive_at(site->source, branch->open)->span.start),
                                 source_line(site->source, directive_at(site->source, branch->close)->span.start)},
                        1);
}

static void probe(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const Directive *open = directive_at(site->source, branch_of(site)->open);
    Probe *shared = builder_probe(builder, interned("left out %d", branch_of(site)->open));

    if (shared)
        probe_replace(shared, open->span, "#if 1");
    assertion_probes_watch_test(builder, site->source, site->test);
}

static gboolean goes(const Rewrite *rewrite, const Test *test)
{
    return rewrite_removes(rewrite, rewrite_finding_at(rewrite, test->macro));
}

/* The start of a test's first line, or of the comment above it. */
static guint start_of(const Source *source, const Test *test)
{
    const guint header = token_at(source, test->macro)->span.start;
    const Comment above = comment_above(source, header, BOND_NEARBY);

    return source_line_start(source, above.count ? comment_at(source, above.first).start : header);
}

/* The tests of a branch that holds nothing else, each on lines of its own; or none. */
static GPtrArray *separable_tests(const Source *source, const Branch *branch)
{
    GPtrArray *tests = g_ptr_array_new();
    int next = branch->first;

    EACH_IN (const Test, test, source->tests) {
        if (test->macro == next && next < branch->end && is_whole_test(source, test, branch->head) &&
            source_starts_line(source, token_at(source, test->macro)->span.start)) {
            g_ptr_array_add(tests, (gpointer)test);
            next = test->end + 1;
        }
    }
    if (next != branch->end)
        g_ptr_array_set_size(tests, 0);
    return tests;
}

/* Leaves the conditional around each row of tests that stay. */
static void split(Rewrite *rewrite, const Branch *branch, const GPtrArray *tests)
{
    const Source *source = rewrite->source;
    const Directive *open = directive_at(source, branch->open);
    g_autofree char *opening = span_text(source, (Span){open->span.start, open->end});
    const char *newline = source_newline(source, open->span.start);

    for (guint i = 1; i < tests->len; i++) {
        const Test *before = tests->pdata[i - 1];

        if (goes(rewrite, before) && !goes(rewrite, tests->pdata[i]))
            edits_insert(rewrite->edits, start_of(source, tests->pdata[i]), "%s%s", opening, newline);
        else if (!goes(rewrite, before) && goes(rewrite, tests->pdata[i]))
            edits_insert(rewrite->edits, source_next_line(source, token_at(source, before->end)->span.end), "#endif%s",
                         newline);
    }
    if (goes(rewrite, tests->pdata[0]))
        rewrite_drop_directive(rewrite, branch->open);
    if (goes(rewrite, tests->pdata[tests->len - 1]))
        rewrite_drop_directive(rewrite, branch->close);
}

static gboolean rewrite_tests(Rewrite *rewrite, SiteEdit *edit)
{
    const Source *source = rewrite->source;
    const Branch *branch = branch_of(edit->finding->site);
    g_autoptr(GPtrArray) tests = separable_tests(source, branch);
    gboolean all_go = TRUE;

    EACH_IN (const Test, test, source->tests)
        if (test->macro >= branch->first && test->macro < branch->end && !test->macros->instance)
            all_go &= goes(rewrite, test) || (!tests->len && site_test_is_disabled(source, test, rewrite->rules));
    if (!all_go && !tests->len)
        return rewrite_refuse(edit, "its #if also holds tests that stay, and other code that they may share");
    if (!rewrite_once(rewrite, SHARED_CONDITIONAL, branch->head))
        return TRUE;
    if (all_go)
        rewrite_keep_branch(rewrite, branch->head);
    else
        split(rewrite, branch, tests);
    return TRUE;
}

const KindModule kind_left_out = {
    .removal = "Enable",
    .is_test = TRUE,
    .may_match = may_match,
    .match = match,
    .context = site_test_body,
    .places = places,
    .probe = probe,
    .rewrite = rewrite_tests,
};
