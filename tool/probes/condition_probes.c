/* The conditions around a finding, as places. A removal under `A || B` changes what happens under each of the two. */
#include "tool/comments/comments.h"
#include "tool/probes/change_builder.h"
#include "tool/syntax/conditions.h"

/* With `alternatives`, as in `!A || !B`, only a platform that is all of the negated ones is left out. */
static void read_platform_macros(const ChangeBuilder *builder, const GArray *names, gboolean alternatives)
{
    Change *change = builder->change;
    g_autoptr(GPtrArray) negated = strings_new();

    EACH_IN (const ConditionName, name, names) {
        g_autofree char *macro = g_strdup(name->name);

        if (!rules_say(builder->rules, WORDS_PLATFORM_MACRO, macro))
            continue;
        change->scope.guarded |= !name->negated;
        wording_add_platforms(builder->rules, g_strdelimit(macro, "_", ' '),
                              !name->negated ? change->scope.included
                              : alternatives ? negated
                                             : change->scope.excluded);
    }
    if (negated->len)
        g_ptr_array_add(change->scope.excluded, strings_join(negated, " "));
}

void condition_probes_add_directives(const ChangeBuilder *builder)
{
    Source *source = builder->site->source;
    Change *change = builder->change;

    change->scope.compiled = probes_compiled(builder->probes, change, source, builder->site->branch, NULL);
    for (int branch = builder->site->branch; branch != NONE; branch = branch_at(source, branch)->parent) {
        g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
        g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));

        conditions_split(source, branch, disjuncts, names);
        read_platform_macros(builder, names, disjuncts->len > 0);
        EACH_IN (const Disjunct, disjunct, disjuncts)
            change_add_place(change, probes_compiled(builder->probes, change, source, branch, disjunct->test),
                             interned("the part `%s` of its #if", disjunct->shown));
    }
}

/* The label that a program reports if the condition held just before the conditional. */
static const char *held_before(const ChangeBuilder *builder, int head, const char *condition)
{
    const Source *source = builder->site->source;
    const char *label =
        interned(LABEL_COMPILED "%s", text_digest(interned("%s before %d %s", source->path, head, condition)));
    Probe *probe = builder_probe(builder, label);

    if (probe)
        probe_condition(probe, directive_at(source, branch_at(source, head)->open)->span.start, label, NULL, condition);
    return label;
}

void condition_probes_add_absence(const ChangeBuilder *builder, int head)
{
    g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));

    builder->change->scope.compiled =
        held_before(builder, head, conditions_split_absence(builder->site->source, head, disjuncts, names));
    read_platform_macros(builder, names, disjuncts->len > 0);
    EACH_IN (const Disjunct, disjunct, disjuncts)
        change_add_place(builder->change, held_before(builder, head, disjunct->test),
                         interned("the case `%s` of its #if", disjunct->shown));
}

/* The alternatives of a branch that holds something else than the finding, at `where`. */
static void add_parts(const ChangeBuilder *builder, Source *source, int branch, const char *where, GArray *places)
{
    g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));

    conditions_split(source, branch, disjuncts, names);
    EACH_IN (const Disjunct, disjunct, disjuncts)
        g_array_append_vals(places,
                            &(Place){probes_compiled(builder->probes, builder->change, source, branch, disjunct->test),
                                     interned("the part `%s` of the #if around %s", disjunct->shown, where)},
                            1);
}

void condition_probes_add_definition(const ChangeBuilder *builder, Source *source, const Directive *definition)
{
    const char *where = interned("%s:%u", source->path, source_line(source, definition->span.start));

    for (int branch = definition->branch; branch != NONE; branch = branch_at(source, branch)->parent) {
        change_add_place(builder->change, probes_compiled(builder->probes, builder->change, source, branch, NULL),
                         interned("its macro's definition at %s", where));
        add_parts(builder, source, branch, where, builder->change->scope.places);
    }
}

static gboolean is_within_own_branch(const ChangeBuilder *builder, const Source *source, int branch)
{
    while (branch != NONE && branch != builder->site->branch)
        branch = branch_at(source, branch)->parent;
    return source == builder->site->source && branch == builder->site->branch;
}

void condition_probes_add_branch(const ChangeBuilder *builder, Source *source, int token, const char *what)
{
    const int branch = token_at(source, token)->branch;

    if (branch == NONE ||
        (source == builder->site->source && branches_exclusive(source, branch, builder->site->branch)))
        return;

    const char *where =
        interned("%s at %s:%u", what, source->path, source_line(source, token_at(source, token)->span.start));
    change_add_place(builder->change, probes_compiled(builder->probes, builder->change, source, branch, NULL), where);
    /* A finding that a guard elsewhere keeps to some platforms does not bear on the others. */
    if (builder->change->scope.guarded && !is_within_own_branch(builder, source, branch))
        return;
    for (int outer = branch; outer != NONE; outer = branch_at(source, outer)->parent)
        add_parts(builder, source, outer, where, builder->change->scope.places);
}

/* Whether the finding stands in the branch too, so that its own places answer for it. */
static gboolean holds_finding(const ChangeBuilder *builder, const Source *source, int branch)
{
    int own = source == builder->site->source ? builder->site->branch : NONE;

    while (own != NONE && own != branch)
        own = branch_at(source, own)->parent;
    return own != NONE;
}

void condition_probes_list_call(const ChangeBuilder *builder, Source *source, int token, GArray *branches,
                                GArray *parts)
{
    const int branch = token_at(source, token)->branch;

    if (branch == NONE || holds_finding(builder, source, branch))
        return;

    const char *where =
        interned("its use at %s:%u", source->path, source_line(source, token_at(source, token)->span.start));
    g_array_append_vals(branches,
                        &(Place){probes_compiled(builder->probes, builder->change, source, branch, NULL), where}, 1);
    for (int outer = branch; outer != NONE && !holds_finding(builder, source, outer);
         outer = branch_at(source, outer)->parent)
        add_parts(builder, source, outer, where, parts);
}

static void add_operand(const ChangeBuilder *builder, Range operand)
{
    Source *source = builder->site->source;
    const Span span = tokens_span(source, operand.first, operand.last);
    const char *label = interned("if:%s:%u", text_digest(source->path), span.start);
    g_autofree char *text = tokens_text(source, operand.first, operand.last);
    Probe *probe = builder_probe(builder, label);

    change_add_place(builder->change, label, interned("the part `%s` of its `if`", text));
    if (probe) {
        probe_insert(probe, LAYER_OPERAND, span.start, "((");
        probe_insert(probe, LAYER_END_OF_OPERAND, span.end, ") && " PROBE "holds(\"%s\"))", label);
    }
}

/* Adds the operands of each `||` in a condition, and tells whether there were any. */
static gboolean add_alternatives(const ChangeBuilder *builder, Range condition)
{
    const Source *source = builder->site->source;
    Range operand = {condition.first, NONE};
    gboolean split_inside = FALSE;
    gboolean split = FALSE;

    for (int i = condition.first; i <= condition.last + 1; i = MAX(i, token_at(source, i)->match) + 1) {
        const gboolean separates = i <= condition.last && token_in(source, i, "|| or");

        if (token_is(source, i, "(") && token_in(source, i - 1, "( && || and or"))
            split_inside |= add_alternatives(builder, (Range){i + 1, token_at(source, i)->match - 1});
        if (!separates && i <= condition.last)
            continue;
        operand.last = i - 1;
        if ((separates || operand.first > condition.first) && !split_inside)
            add_operand(builder, operand);
        split |= separates || split_inside;
        split_inside = FALSE;
        operand.first = i + 1;
    }
    return split;
}

void condition_probes_add_alternatives(const ChangeBuilder *builder, Range condition)
{
    const Source *source = builder->site->source;

    if (condition.first == NONE || !flow_mentions(source, condition, "|| or"))
        return;
    if (flow_mentions(source, condition, "; = ?") || token_is(source, condition.first - 2, "constexpr") ||
        source->view || source_has_directive(source, tokens_span(source, condition.first, condition.last)))
        change_obstruct(builder->change, OBLIGATION_COVERED,
                        "the `if` around it has alternatives that cannot be told apart",
                        "make its condition a plain `a || b`");
    else
        add_alternatives(builder, condition);
}

void condition_probes_add_statements(const ChangeBuilder *builder)
{
    g_autoptr(GArray) conditions = site_conditions(builder->site->source, builder->site->anchor);

    EACH_IN (const Range, condition, conditions)
        condition_probes_add_alternatives(builder, *condition);
}
