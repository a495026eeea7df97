/* A skip is tried by going round it. It is in force only where the program shows that it ended a test. */
#include "tool/kinds/skip/skip.h"

/* The branch whose statements a compiled-out one stands in for. */
static int other_branch(const Site *site)
{
    const Branch *branch = branch_at(site->source, site->branch);

    return branch->next == NONE ? branch->head : branch->next;
}

/* Whether a skip has its branch to itself, and another branch holds code that would still be left out without it. */
static gboolean leaves_code_out(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const Source *source = site->source;
    const Branch *own = site->branch == NONE ? NULL : branch_at(source, site->branch);

    if (site->shape != SHAPE_SKIP || !own || own->first < syntax_function(source, site->anchor))
        return FALSE;
    for (int i = own->head; i != NONE; i = branch_at(source, i)->next) {
        const Branch *branch = branch_at(source, i);
        const gboolean skips = tokens_equal(source, branch->first, site->anchor) &&
                               syntax_statement_last(source, branch->first) + 1 == branch->end;

        if (branch != own && branch->end > branch->first && !skips &&
            !checks_within(builder->checks, source, (Range){own->first, own->end - 1}))
            return TRUE;
    }
    return FALSE;
}

static void places(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    Change *change = builder->change;

    change->method.setting = "off";
    change->scope.reached = builder->finding->id;
    change->scope.guarded |= site->names_platform;
    interned_append(change->tests.reach, builder->finding->id);
    users_add(builder, site->source, site->test ? site->test->macro : site->anchor, TRUE);
    if (site->shape == SHAPE_GUARDED_SKIP) {
        condition_probes_add_statements(builder);
        if (builder->finding->rule->conditional)
            condition_probes_add_alternatives(builder, skip_own_condition(site->source, site->range));
    }
    if (leaves_code_out(builder))
        change_obstruct(change, OBLIGATION_CHECKED,
                        "without it, the code in another branch of its #if would still be left out",
                        "move that code out of the #if");
}

/* The statements that a compiled-out branch stands in for, on one line, with a mark before their last check. */
static char *copy_of_other_branch(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    const Branch *other = branch_at(site->source, other_branch(site));
    const int last = site->test && site->test->body != NONE
                         ? assertion_probes_last_check_in(
                               builder, site->source, token_at(site->source, other->first)->parent, other_branch(site))
                         : NONE;
    const int split = last == NONE ? other->first : last;
    g_autofree char *before = split > other->first ? tokens_text(site->source, other->first, split - 1) : g_strdup("");
    g_autofree char *after = tokens_text(site->source, split, other->end - 1);

    return g_strconcat(before,
                       split > other->first && flow_innermost_function(site->source, split) == site->test->body
                           ? " " WATCH_LATER_CHECK
                           : " ",
                       after, NULL);
}

static EnclosingIf if_of(const Site *site)
{
    return site->shape == SHAPE_GUARDED_SKIP ? skip_enclosing_if(site->source, site->range)
                                             : (EnclosingIf){.statement = {NONE, NONE}};
}

/* The rewrite takes the condition too, so a trial must not evaluate it. */
static void pass_over(const ChangeBuilder *builder, Probe *probe, EnclosingIf enclosing, gboolean must_assert)
{
    const char *id = builder->finding->id;
    const char *asks = must_assert ? interned("!" PROBE "passes_over(\"%s\", \"" LABEL_AFTER "%s\", \"" LABEL_AFTER
                                              "%s" LABEL_DONE "\")",
                                              id, id, id)
                                   : interned("!" PROBE "unlisted(\"%s\")", id);
    const Range wrapped = enclosing.has_else ? enclosing.condition : enclosing.statement;
    const Span span = tokens_span(builder->site->source, wrapped.first, wrapped.last);

    probe_insert(probe, LAYER_STATEMENT, span.start, enclosing.has_else ? "%s && (" : "{ if (%s) { ", asks);
    probe_insert(probe, LAYER_END_OF_STATEMENT, span.end, enclosing.has_else ? ")" : " } }");
}

static void probe(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    Source *source = site->source;
    const char *id = builder->finding->id;
    g_autofree char *copy = site->shape == SHAPE_COMPILED_OUT ? copy_of_other_branch(builder) : g_strdup("");
    const gboolean must_assert = !site->test || assertion_probes_watch_test(builder, source, site->test);
    const char *await =
        must_assert
            ? interned(PROBE "await_assertion(\"" LABEL_AFTER "%s\", \"" LABEL_AFTER "%s" LABEL_DONE "\"); ", id, id)
            : "";
    Probe *own = builder_probe(builder, id);

    if (site->range.first == NONE) {
        probe_insert(own, LAYER_STATEMENT, source_next_line(source, site->span.end),
                     "if (" PROBE "off(\"%s\")) { %s%s } ", id, await, copy);
        return;
    }
    probe_insert(own, LAYER_STATEMENT, site->extent.start, "{ if (" PROBE "off(\"%s\")) { %s%s } else { ", id, await,
                 copy);
    probe_insert(own, LAYER_END_OF_STATEMENT, site->extent.end, " " PROBE "note(\"%s" LABEL_DONE "\"); } }", id);
    if (if_of(site).statement.first != NONE)
        pass_over(builder, own, if_of(site), must_assert);
}

static gboolean rewrite_skip(Rewrite *rewrite, SiteEdit *edit)
{
    const Site *site = edit->finding->site;

    if (site->range.first != NONE && source_has_directive(rewrite->source, site->extent))
        return rewrite_refuse(edit, "the statement is split by a preprocessor directive");
    if (site->shape != SHAPE_COMPILED_OUT) {
        if (if_of(site).statement.first == NONE)
            rewrite_drop_statement(rewrite, site->range);
        else
            skip_drop_if(rewrite, if_of(site));
        return TRUE;
    }
    if (!rewrite_once(rewrite, SHARED_CONDITIONAL, branch_at(rewrite->source, site->branch)->head))
        return rewrite_refuse(edit, "both branches of its conditional skip the test");
    rewrite_keep_branch(rewrite, other_branch(site));
    return TRUE;
}

static guint annotated_at(const Site *site)
{
    if (if_of(site).statement.first != NONE)
        return token_at(site->source, if_of(site).statement.first)->span.start;
    return site->range.first == NONE ? comment_at(site->source, g_array_index(site->comments, Comment, 0).first).start
                                     : site->extent.start;
}

const KindModule kind_skip = {
    .removal = "Stop skipping",
    .may_match = skip_may_match,
    .match = skip_match,
    .context = site_test_body,
    .places = places,
    .probe = probe,
    .rewrite = rewrite_skip,
    .annotated_at = annotated_at,
};
