/* The first half of the obligation `alone`: each test passes in a process of its own, without what earlier runs left.
 */
#include "tool/sweep/proof/assess.h"
#include "tool/sweep/proof/policy.h"

/* A tolerance in a common helper may have thousands of tests. All of a sweep's tolerances share so many processes. */
enum { RUNS_FOR_TOLERANCES = 2000 };

static GPtrArray *tests_to_run_alone(const Assessment *assessment, const TargetState *state)
{
    const guint most =
        change_has_value(assessment->change) ? MAX(1, RUNS_FOR_TOLERANCES / assessment->input->tolerances) : G_MAXUINT;
    const guint count = MIN(most, state->tests->len);
    GPtrArray *tests = g_ptr_array_new();

    /* Spread evenly from the last, which has the most tests before it to depend on. */
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(tests, state->tests->pdata[state->tests->len - 1 - (guint64)i * state->tests->len / count]);
    return tests;
}

static void check_helpers(Assessment *assessment, TargetState *state, const Attempt *attempt, const GPtrArray *tests)
{
    EACH (const char, test, tests) {
        const char *why = why_unchecked(attempt_tally(attempt, test)->labels, TRUE);

        if (why && state->open)
            doubt_on(assessment, state, OBLIGATION_CHECKED, why, "add a target on which its checks run");
    }
}

static void weigh(Assessment *assessment, TargetState *state, const GPtrArray *tests)
{
    const Change *change = assessment->change;
    const Attempt *attempt = attempt_of(assessment, state, PURPOSE_ALONE, state->value);
    const Summary summary = summarise(attempt, tests);

    if (summary.tally->backend_down) {
        doubt_backend(assessment, state, summary.tally->backend_down);
    } else if (summary.sum == SUM_FLAKY) {
        state->evidence.runs++;
        call_flaky(assessment, state, summary.detail);
    } else if (summary.sum == SUM_OTHER ||
               (summary.sum == SUM_FAILED && (summary.tally->failures >= FAILURES_THAT_COUNT || summary.tally->hung))) {
        doubt_on(assessment, state, OBLIGATION_ALONE,
                 interned("it passes after other tests or runs, but not by itself: %s", summary.detail),
                 "make it independent of the tests before it");
        state->evidence.lasting = summary.sum == SUM_FAILED;
    } else {
        request_runs(assessment,
                     (Request){.state = state,
                               .purpose = PURPOSE_ALONE,
                               .aim = change_has_value(change) ? AIM_VALUE : switch_aim(change),
                               .value = state->value,
                               .tests = (GPtrArray *)tests,
                               .largest_batch = 1,
                               .largest_crowd = !change_has_value(change)},
                     1);
    }
    if (!change_has_value(change) && !change->method.trusts_runner)
        check_helpers(assessment, state, attempt, tests);
}

void alone_assess(Assessment *assessment)
{
    EACH_IN (TargetState, state, assessment->states) {
        g_autoptr(GPtrArray) tests = tests_to_run_alone(assessment, state);

        assessment->sampled |= tests->len < state->tests->len;
        if (state->open && hw_suite_lists(state->cell->suite))
            weigh(assessment, state, tests);
    }
    if (assessment->first_doubt)
        g_array_set_size(assessment->requests, 0);
}
