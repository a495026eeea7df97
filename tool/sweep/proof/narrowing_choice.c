/* Chooses what a narrowing writes. Each term is the set of targets on which the probe build saw it hold. Terms that
 * hold on no passing target are joined by `||` until they take in every failing one. */
#include "tool/model/condition_text.h"
#include "tool/sweep/proof/facts.h"
#include "tool/sweep/proof/narrowing.h"
#include <string.h>

/* One bit for each state. */
typedef guint64 Set;
enum { MOST_STANDINGS = 64 };

typedef struct {
    const char *text;
    Set holds;
} Term;

typedef struct {
    const Assessment *assessment;
    const NarrowingOptions *options;
    Set failing, passing;
} Choice;

static Set with_label(const Choice *choice, const char *label)
{
    Set set = 0;

    EACH_IN (const TargetState, state, choice->assessment->states)
        set |= (Set)g_hash_table_contains(state->record->labels, label) << state_index;
    return set;
}

static Set on_platform(const Choice *choice, const char *platform)
{
    Set set = 0;

    EACH_IN (const TargetState, state, choice->assessment->states)
        set |= (Set)coverage_is_on(choice->assessment, state, platform) << state_index;
    return set;
}

static gboolean is_named(const Choice *choice, const Condition *condition)
{
    EACH (const char, platform, choice->assessment->change->scope.platforms)
        if (condition->tag && strstr(platform, condition->tag))
            return TRUE;
    return FALSE;
}

/* The conditions from some origins. Of the compiler's, those come first that the workaround's comment speaks of. */
static GArray *atoms_of(const Choice *choice, Origin first, Origin last)
{
    const Set in_force = choice->failing | choice->passing;
    GArray *atoms = g_array_new(FALSE, FALSE, sizeof(Term));

    for (guint turn = 0; turn < 2; turn++) {
        EACH_IN (const Condition, condition, choice->options->conditions) {
            const gboolean early = condition->origin != ORIGIN_COMPILER || is_named(choice, condition);
            const Term atom = {condition->text, with_label(choice, condition->label) & in_force};

            if (condition->origin >= first && condition->origin <= last && early == !turn && atom.holds &&
                (!condition->known || (with_label(choice, condition->known) & in_force) == in_force))
                g_array_append_val(atoms, atom);
        }
    }
    return atoms;
}

static void add_pairs(GArray *terms, const GArray *firsts, const GArray *seconds)
{
    EACH_IN (const Term, first, firsts)
        EACH_IN (const Term, second, seconds)
            if (first->holds & second->holds && first->holds & ~second->holds)
                g_array_append_vals(terms, &(Term){guard_and(first->text, second->text), first->holds & second->holds},
                                    1);
}

/* From the simplest on: the atoms, their negations, and pairs of those. */
static GArray *terms_of(const Choice *choice, Origin last)
{
    g_autoptr(GArray) own = atoms_of(choice, ORIGIN_OWN, ORIGIN_OWN);
    g_autoptr(GArray) atoms = atoms_of(choice, ORIGIN_RELEASE, last);
    const guint positive = atoms->len;

    for (guint i = 0; i < positive; i++) {
        const Term atom = g_array_index(atoms, Term, i);

        g_array_append_vals(atoms, &(Term){guard_not(atom.text), ~atom.holds & (choice->failing | choice->passing)}, 1);
    }

    GArray *terms = g_array_copy(atoms);
    add_pairs(terms, atoms, atoms);
    if (!own->len)
        return terms;

    /* A guard that is there may only get smaller, so each term begins with one of its alternatives. */
    g_autoptr(GArray) others = terms;
    terms = last == ORIGIN_RELEASE ? g_array_new(FALSE, FALSE, sizeof(Term)) : g_array_copy(own);
    add_pairs(terms, own, others);
    return terms;
}

static const char *cover(const Choice *choice, Origin last)
{
    g_autoptr(GArray) terms = terms_of(choice, last);
    const char *condition = NULL;

    for (Set left = choice->failing; left;) {
        const Term *best = NULL;
        int most = 0;

        EACH_IN (const Term, term, terms) {
            if (!(term->holds & choice->passing) && __builtin_popcountll(term->holds & left) > most) {
                best = term;
                most = __builtin_popcountll(term->holds & left);
            }
        }
        if (!best)
            return NULL;
        condition = guard_or(condition, best->text);
        left &= ~best->holds;
    }
    return condition;
}

static gboolean asks_platform_only(const Choice *choice, const char *condition)
{
    g_autoptr(GPtrArray) names = guard_names(condition);

    EACH (const char, name, names)
        if (!rules_say(choice->assessment->input->config->rules, WORDS_PLATFORM_MACRO, name))
            return FALSE;
    return TRUE;
}

static const char *project_macro(const Choice *choice)
{
    EACH_IN (const SkipMacro, macro, choice->options->macros)
        if (on_platform(choice, macro->platform) == choice->failing)
            return interned("%s(\"{reason}\")", macro->name);
    return NULL;
}

/* The `skip_with` of the failing targets, if each has one that no passing target shares. */
static const char *targets_skips(const Choice *choice)
{
    g_autoptr(GPtrArray) skips = g_ptr_array_new();

    EACH_IN (const TargetState, state, choice->assessment->states) {
        if (state->needs_it && !state->cell->target->skip_with)
            return NULL;
        if (state->needs_it)
            interned_add(skips, intern(state->cell->target->skip_with));
    }
    EACH_IN (const TargetState, state, choice->assessment->states)
        if (choice->passing >> state_index & 1 && interned_in(skips, intern(state->cell->target->skip_with)))
            return NULL;

    g_autofree char *lines = strings_join(skips, "\n");
    return intern(lines);
}

static void add_wording(const Choice *choice, Narrowing *narrowing)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_autoptr(GPtrArray) places = g_ptr_array_new();

    EACH_IN (const TargetState, state, choice->assessment->states)
        if (state->needs_it)
            interned_add(targets, state->evidence.target);
    EACH (const char, platform, choice->assessment->change->scope.platforms)
        if (!(on_platform(choice, platform) & choice->passing))
            interned_add(places, intern(platform));

    g_autofree char *target_names = strings_join(targets, ", ");
    g_autofree char *place_names = strings_join(places, ",");
    narrowing->targets = intern(target_names);
    narrowing->places = intern(place_names);
}

/* Of several things that tell the targets apart, only the workaround's comment can say which one matters. */
static gboolean knows_cause(const Choice *choice)
{
    EACH (const char, platform, choice->assessment->change->scope.platforms)
        if (on_platform(choice, platform) == choice->failing)
            return TRUE;
    return !facts_rival_causes(choice->assessment);
}

Narrowing narrowing_choose(const Assessment *assessment, gboolean by_release)
{
    Choice choice = {assessment, &assessment->change->narrowing, 0, 0};
    Narrowing narrowing = {.value = assessment->proposed};

    if (assessment->states->len > MOST_STANDINGS)
        return narrowing;
    EACH_IN (const TargetState, state, assessment->states) {
        choice.failing |= (Set)state->needs_it << state_index;
        choice.passing |= (Set)(!state->needs_it && state->evidence.result == RESULT_PASSED) << state_index;
    }
    add_wording(&choice, &narrowing);

    const char *declared =
        choice.options->obstacle ? NULL : cover(&choice, by_release ? ORIGIN_RELEASE : ORIGIN_TARGET);
    if (by_release || (declared && !asks_platform_only(&choice, declared)) || !knows_cause(&choice))
        narrowing.condition = declared;
    else if (!(narrowing.skips = project_macro(&choice)) && !choice.options->obstacle)
        narrowing.condition = declared ? declared : cover(&choice, ORIGIN_COMPILER);
    if (!by_release && !narrowing_spelling(&narrowing) && choice.options->skippable)
        narrowing.skips = targets_skips(&choice);
    return narrowing;
}
