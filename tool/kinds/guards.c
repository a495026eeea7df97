/* The conditions around a finding, as places. A removal under `A || B` changes what happens under each of the two. */
#include "tool/kinds/study.h"
#include "tool/syntax/conditions.h"
#include "tool/syntax/wording.h"

/* With `alternatives`, as in `!A || !B`, only a platform that is all of the negated ones is left out. */
static void read_platform_macros(const Study *study, const GArray *names, gboolean alternatives)
{
    Candidate *candidate = study->candidate;
    g_autoptr(GPtrArray) negated = strings_new();

    EACH_IN (const ConditionName, name, names) {
        g_autofree char *macro = span_text(study->site->source, name->name);

        if (!rules_say(study->rules, WORDS_PLATFORM_MACRO, macro))
            continue;
        candidate->guarded |= !name->negated;
        wording_add_platforms(study->rules, g_strdelimit(macro, "_", ' '),
                              !name->negated ? candidate->included
                              : alternatives ? negated
                                             : candidate->excluded);
    }
    if (negated->len)
        g_ptr_array_add(candidate->excluded, strings_join(negated, " "));
}

void guards_add_directives(const Study *study)
{
    Source *source = study->site->source;
    Candidate *candidate = study->candidate;

    candidate->compiled = probes_compiled(study->probes, candidate, source, study->site->branch, NULL);
    for (int branch = study->site->branch; branch != NONE; branch = branch_at(source, branch)->parent) {
        g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
        g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));

        conditions_split(source, branch, disjuncts, names);
        read_platform_macros(study, names, disjuncts->len > 0);
        EACH_IN (const Disjunct, disjunct, disjuncts)
            candidate_add_place(candidate, probes_compiled(study->probes, candidate, source, branch, disjunct->test),
                                interned("the part `%s` of its #if", disjunct->shown));
    }
}

/* The label that a program reports if the condition held just before the conditional. */
static const char *held_before(const Study *study, int head, const char *condition)
{
    const Source *source = study->site->source;
    const char *label =
        interned(LABEL_COMPILED "%s", text_digest(interned("%s before %d %s", source->path, head, condition)));
    Probe *probe = study_probe(study, label);

    if (probe)
        probe_condition(probe, directive_at(source, branch_at(source, head)->open)->span.start, label, NULL, condition);
    return label;
}

void guards_add_absence(const Study *study, int head)
{
    g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));

    study->candidate->compiled =
        held_before(study, head, conditions_split_absence(study->site->source, head, disjuncts, names));
    read_platform_macros(study, names, disjuncts->len > 0);
    EACH_IN (const Disjunct, disjunct, disjuncts)
        candidate_add_place(study->candidate, held_before(study, head, disjunct->test),
                            interned("the case `%s` of its #if", disjunct->shown));
}

/* The alternatives of a branch that holds something else than the finding, at `where`. */
static void add_parts(const Study *study, Source *source, int branch, const char *where, GArray *places)
{
    g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));

    conditions_split(source, branch, disjuncts, names);
    EACH_IN (const Disjunct, disjunct, disjuncts)
        g_array_append_vals(places,
                            &(Place){probes_compiled(study->probes, study->candidate, source, branch, disjunct->test),
                                     interned("the part `%s` of the #if around %s", disjunct->shown, where)},
                            1);
}

void guards_add_definition(const Study *study, Source *source, const Directive *definition)
{
    const char *where = interned("%s:%u", source->path, source_line(source, definition->span.start));

    for (int branch = definition->branch; branch != NONE; branch = branch_at(source, branch)->parent) {
        candidate_add_place(study->candidate, probes_compiled(study->probes, study->candidate, source, branch, NULL),
                            interned("its macro's definition at %s", where));
        add_parts(study, source, branch, where, study->candidate->places);
    }
}

static gboolean is_within_own_branch(const Study *study, const Source *source, int branch)
{
    while (branch != NONE && branch != study->site->branch)
        branch = branch_at(source, branch)->parent;
    return source == study->site->source && branch == study->site->branch;
}

void guards_add_branch(const Study *study, Source *source, int token, const char *what)
{
    const int branch = token_at(source, token)->branch;

    if (branch == NONE || (source == study->site->source && branches_exclusive(source, branch, study->site->branch)))
        return;

    const char *where =
        interned("%s at %s:%u", what, source->path, source_line(source, token_at(source, token)->span.start));
    candidate_add_place(study->candidate, probes_compiled(study->probes, study->candidate, source, branch, NULL),
                        where);
    /* A finding that a guard elsewhere keeps to some platforms does not bear on the others. */
    if (study->candidate->guarded && !is_within_own_branch(study, source, branch))
        return;
    for (int outer = branch; outer != NONE; outer = branch_at(source, outer)->parent)
        add_parts(study, source, outer, where, study->candidate->places);
}

/* Whether the finding stands in the branch too, so that its own places answer for it. */
static gboolean holds_finding(const Study *study, const Source *source, int branch)
{
    int own = source == study->site->source ? study->site->branch : NONE;

    while (own != NONE && own != branch)
        own = branch_at(source, own)->parent;
    return own != NONE;
}

void guards_list_call(const Study *study, Source *source, int token, GArray *branches, GArray *parts)
{
    const int branch = token_at(source, token)->branch;

    if (branch == NONE || holds_finding(study, source, branch))
        return;

    const char *where =
        interned("its use at %s:%u", source->path, source_line(source, token_at(source, token)->span.start));
    g_array_append_vals(branches,
                        &(Place){probes_compiled(study->probes, study->candidate, source, branch, NULL), where}, 1);
    for (int outer = branch; outer != NONE && !holds_finding(study, source, outer);
         outer = branch_at(source, outer)->parent)
        add_parts(study, source, outer, where, parts);
}

static void add_operand(const Study *study, Range operand)
{
    Source *source = study->site->source;
    const Span span = tokens_span(source, operand.first, operand.last);
    const char *label = interned("if:%s:%u", text_digest(source->path), span.start);
    g_autofree char *text = tokens_text(source, operand.first, operand.last);
    Probe *probe = study_probe(study, label);

    candidate_add_place(study->candidate, label, interned("the part `%s` of its `if`", text));
    if (probe) {
        probe_insert(probe, LAYER_OPERAND, span.start, "((");
        probe_insert(probe, LAYER_END_OF_OPERAND, span.end, ") && " PROBE "holds(\"%s\"))", label);
    }
}

/* Adds the operands of each `||` in a condition, and tells whether there were any. */
static gboolean add_alternatives(const Study *study, Range condition)
{
    const Source *source = study->site->source;
    Range operand = {condition.first, NONE};
    gboolean split_inside = FALSE;
    gboolean split = FALSE;

    for (int i = condition.first; i <= condition.last + 1; i = MAX(i, token_at(source, i)->match) + 1) {
        const gboolean separates = i <= condition.last && token_in(source, i, "|| or");

        if (token_is(source, i, "(") && token_in(source, i - 1, "( && || and or"))
            split_inside |= add_alternatives(study, (Range){i + 1, token_at(source, i)->match - 1});
        if (!separates && i <= condition.last)
            continue;
        operand.last = i - 1;
        if ((separates || operand.first > condition.first) && !split_inside)
            add_operand(study, operand);
        split |= separates || split_inside;
        split_inside = FALSE;
        operand.first = i + 1;
    }
    return split;
}

void guards_add_alternatives(const Study *study, Range condition)
{
    const Source *source = study->site->source;

    if (condition.first == NONE || !flow_mentions(source, condition, "|| or"))
        return;
    if (flow_mentions(source, condition, "; = ?") || token_is(source, condition.first - 2, "constexpr") ||
        source->view || source_has_directive(source, tokens_span(source, condition.first, condition.last)))
        candidate_obstruct(study->candidate, OBLIGATION_COVERED,
                           "the `if` around it has alternatives that cannot be told apart",
                           "make its condition a plain `a || b`");
    else
        add_alternatives(study, condition);
}

void guards_add_statements(const Study *study)
{
    g_autoptr(GArray) conditions = site_conditions(study->site->source, study->site->anchor);

    EACH_IN (const Range, condition, conditions)
        guards_add_alternatives(study, *condition);
}
