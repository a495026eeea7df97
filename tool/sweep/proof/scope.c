/* Whether a change is in force on each cell, and which tests answer for it there. */
#include "hw/batch.h"
#include "tool/frameworks/framework.h"
#include "tool/sweep/proof/assess.h"
#include "tool/sweep/proof/policy.h"

static void does_not_apply(TargetState *state, const char *detail)
{
    state->open = FALSE;
    state->evidence.result = RESULT_NOT_APPLICABLE;
    state->evidence.detail = detail;
}

static gboolean is_off(const TargetState *state, const char *name)
{
    return framework_is_off(framework_of_runner(state->cell->suite->runner), name);
}

/* The names that the program lists at the change's lines, or else those that the source suggests. */
static GPtrArray *names_of(const Change *change, const TargetState *state)
{
    GPtrArray *names = g_ptr_array_new();

    EACH_IN (const Lines, lines, change->tests.declared)
        for (guint line = lines->first; line <= lines->last; line++)
            EACH (const Listed, listed, lists_get(state->record->at_line, GUINT_TO_POINTER(line)))
                if (lines_hold(lines, listed->file, line) &&
                    is_off(state, listed->test) == (change->method.renames->len > 0))
                    interned_add(names, listed->test);
    if (!names->len)
        g_ptr_array_extend(names, change->tests.names, NULL, NULL);
    return names;
}

static void choose_named(Assessment *assessment, TargetState *state)
{
    const Change *change = assessment->change;
    const gboolean lists = hw_suite_lists(state->cell->suite);
    g_autoptr(GPtrArray) names = names_of(change, state);
    gboolean is_enabled = FALSE;
    gboolean is_others = FALSE;

    EACH (const char, name, names) {
        const char *enabled = name_renamed(name, change->method.renames);

        is_enabled |= change->tests.declared->len && g_hash_table_contains(state->record->instances, enabled);
        if (lists && !g_hash_table_contains(state->record->instances, name))
            continue;
        if (selection_leaves_to_others(assessment, state, name)) {
            is_others = TRUE;
            continue;
        }
        interned_append(state->tests, name);
        if (enabled != name && g_hash_table_contains(state->record->instances, enabled))
            doubt_on(assessment, state, OBLIGATION_SAME_EDIT,
                     interned("enabling it would collide with the test %s", enabled),
                     "rename or delete one of the two");
    }
    if (!state->tests->len && is_others)
        does_not_apply(state, "the filter of this suite would not take its test");
    else if (!state->tests->len && is_enabled)
        does_not_apply(state, "its macro leaves the test enabled");
    else if (!state->tests->len)
        doubt_on(assessment, state, OBLIGATION_COVERED,
                 "it is compiled, but the program does not list its test: its suite has no instantiation, or main() "
                 "sets a filter of its own",
                 "instantiate it, or let main() keep the filter that it is given");
}

static gboolean is_masked(const GPtrArray *masks, const char *instance)
{
    EACH (const char, mask, masks) {
        g_autoptr(Pattern) pattern = pattern_new(mask, NULL);

        if (pattern_in(pattern, instance))
            return TRUE;
    }
    return FALSE;
}

static void choose_instances(Assessment *assessment, TargetState *state)
{
    const Change *change = assessment->change;
    g_autoptr(Pattern) pattern = change->tests.pattern ? pattern_new(change->tests.pattern, NULL) : NULL;
    gboolean masked = FALSE;

    EACH (const Listed, listed,
          change->tests.pattern ? state->record->listed
                                : lists_get(state->record->by_ending, change->tests.case_name)) {
        if ((change->tests.pattern && !pattern_in(pattern, listed->instance)) ||
            is_off(state, name_renamed(listed->instance, change->method.renames)))
            continue;
        if (is_masked(change->tests.masks, listed->instance))
            masked = TRUE;
        else
            interned_append(state->tests, listed->instance);
    }
    if (!state->tests->len && !masked && change->tests.spread)
        does_not_apply(state, "it matches no test");
    else if (!state->tests->len)
        doubt_on(assessment, state, OBLIGATION_COVERED,
                 masked ? "it is masked: other entries exclude all of its tests too" : "it matches no test",
                 masked ? "remove the other entries first" : "if its test is gone for good, `unskip edit` removes it");
}

/* A suite that is there already may have another class, and a renamed test would then fail for that alone. */
static gboolean keeps_disabled_names(const Assessment *assessment, const TargetState *state)
{
    const Change *change = assessment->change;
    const Summary renamed = summarise(attempt_of(assessment, state, PURPOSE_TRIAL, state->value), state->tests);

    return change->method.renames->len && (g_hash_table_contains(state->record->suites, change->method.joins) ||
                                           (renamed.sum == SUM_OTHER && renamed.tally->other == OUTCOME_ABSENT));
}

static gboolean lists_test(const TargetState *state, const char *name)
{
    EACH (const Listed, listed, lists_get(state->record->by_ending, name))
        if (listed->instance == name)
            return TRUE;
    return g_hash_table_contains(state->record->instances, name);
}

/* A program that lists nothing may fail for any name that is not its own, so it is asked only if no other has the test.
 */
static void choose_wherever_it_is(const Assessment *assessment, TargetState *state)
{
    const char *name = assessment->change->tests.anywhere;
    gboolean listed = FALSE;

    EACH_IN (const TargetState, other, assessment->states)
        listed |= lists_test(other, name);
    if (hw_suite_lists(state->cell->suite) ? lists_test(state, name) : !listed)
        interned_append(state->tests, name);
    else
        does_not_apply(state, "it has no test of this name");
}

static void choose_tests(Assessment *assessment, TargetState *state)
{
    const Change *change = assessment->change;

    const char *filter = hw_suite_filter(state->cell->suite, state->cell->target);

    if (change->tests.anywhere)
        choose_wherever_it_is(assessment, state);
    else if (change->tests.in_filter && (!filter || !strstr(filter, change->tests.in_filter)))
        does_not_apply(state, "the suite's own filter does not have it, so its condition may not hold");

    else if (hw_suite_lists(state->cell->suite) && (change->tests.pattern || change->tests.case_name))
        choose_instances(assessment, state);
    else
        choose_named(assessment, state);
    state->with_disabled = keeps_disabled_names(assessment, state);
}

/* A program that lists nothing is first heard when it runs for the change. */
static gboolean was_heard(const Assessment *assessment, const TargetState *state)
{
    const Change *change = assessment->change;

    if (hw_suite_lists(state->cell->suite))
        return TRUE;
    return change->tests.reach->len ? g_hash_table_size(state->record->control) > 0
                                    : g_hash_table_contains(state->record->tried, change->id);
}

static void check_program(Assessment *assessment, TargetState *state)
{
    const CellRecord *record = state->record;
    const char *compiled = assessment->change->scope.compiled;
    const char *swallowed = assessment->record->probed->ending;

    if (record->stale)
        doubt_on(assessment, state, OBLIGATION_FRESH,
                 "the program was built from another tree: the build left an earlier one in place", HELP_SWALLOWED);
    else if (!compiled && swallowed)
        doubt_on(assessment, state, OBLIGATION_FRESH,
                 interned("the build ended well, but its log has an error: %s", swallowed), HELP_SWALLOWED);
    else if (compiled && was_heard(assessment, state) && !record->answered)
        doubt_on(assessment, state, OBLIGATION_COVERED,
                 interned("the program of suite %s gave no answer from its probes", state->cell->suite->name),
                 "check that it is built from this tree, that it gets UNSKIP_HITS, and that the suite's `files` name "
                 "only what it holds");
    else if (compiled && was_heard(assessment, state) && !g_hash_table_contains(record->labels, compiled))
        does_not_apply(state, "it is not compiled");
}

static gboolean is_cut_short(const Observation *whole)
{
    EACH_IN (const TestResult, result, whole->results)
        if (result->outcome == OUTCOME_UNKNOWN)
            return TRUE;
    return FALSE;
}

/* Where nothing is edited, there is nothing to compare that run with. */
static gboolean needs_whole_run(const Assessment *assessment, const TargetState *state)
{
    return state->open && assessment->change->file && hw_suite_lists(state->cell->suite);
}

static void check_whole_run(Assessment *assessment, TargetState *state)
{
    const Observation *whole = state->record->whole;

    if (!whole && state->record->died_in->len > MOST_DEATHS)
        doubt_on(assessment, state, OBLIGATION_CONTROL,
                 interned("more than %d tests crash or hang with the code as it stands", MOST_DEATHS),
                 "leave them out with the suite's own filter");
    else if (!whole)
        assessment->waits = TRUE;
    else if (whole->abrupt && !whole->results->len)
        doubt_on(assessment, state, OBLIGATION_CONTROL,
                 interned("with the code as it stands, the program %s before any test",
                          whole->ending ? whole->ending : "ended"),
                 "`unskip doctor` tries the suite");
    else if (is_cut_short(whole))
        doubt_on(assessment, state, OBLIGATION_CONTROL,
                 interned("with the code as it stands, the program %s outside any test, so not all of it ran",
                          whole->ending),
                 "mend the fixture or environment that ends it, or leave its tests out with the suite's own filter");
    else if (whole->labels_cut)
        doubt_on(assessment, state, OBLIGATION_CONTROL, "the probes of the whole program said more than can be read",
                 "sweep fewer paths at a time, or bound the suite with its own filter");
}

gboolean scope_lacks_whole_run(const Assessment *assessment, const TargetState *state)
{
    return needs_whole_run(assessment, state) && !state->record->whole && state->record->died_in->len <= MOST_DEATHS;
}

static void open_states(Assessment *assessment)
{
    EACH_IN (TargetState, state, assessment->states) {
        state->open = !state->record->failure;
        if (state->open && (!state->record->surveyed || selection_is_lacking(assessment, state))) {
            assessment->waits = TRUE;
            state->open = FALSE;
        }
        if (state->open)
            check_program(assessment, state);
    }
}

void scope_assess(Assessment *assessment)
{
    gboolean any_open = FALSE;

    open_states(assessment);
    EACH_IN (TargetState, state, assessment->states)
        if (needs_whole_run(assessment, state))
            check_whole_run(assessment, state);
    if (assessment->waits)
        return;
    if (assessment->change->tests.reach->len)
        reach_choose_tests(assessment);
    EACH_IN (TargetState, state, assessment->states) {
        if (state->open && !assessment->change->tests.reach->len)
            choose_tests(assessment, state);
        else if (state->open && !state->tests->len && !assessment->requests->len)
            does_not_apply(state, change_has_value(assessment->change) ? "it was not reached by any test"
                                                                       : "it skips no test");
        any_open |= state->open;
    }
    if (!any_open)
        return;
    meet(assessment, OBLIGATION_FRESH,
         assessment->change->scope.compiled
             ? "each program gave the stamp of this tree"
             : "its file can carry no stamp; no program gave another tree's, and the build had no error");
    meet(assessment, OBLIGATION_CONTROL, "the code as it stands has run");
}
