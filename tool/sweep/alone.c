/* The first half of the obligation `alone`: each test passes in a process of its own, without what earlier runs left.
 */
#include "tool/sweep/assess.h"

/* A tolerance in a common helper may have thousands of tests. All of a sweep's tolerances share so many processes. */
enum { RUNS_FOR_TOLERANCES = 2000 };

static GPtrArray *tests_to_run_alone(const Assessment *assessment, const Standing *standing)
{
    const guint most = candidate_has_value(assessment->candidate)
                           ? MAX(1, RUNS_FOR_TOLERANCES / assessment->inquiry->tolerances)
                           : G_MAXUINT;
    const guint count = MIN(most, standing->tests->len);
    GPtrArray *tests = g_ptr_array_new();

    /* Spread evenly from the last, which has the most tests before it to depend on. */
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(tests,
                        standing->tests->pdata[standing->tests->len - 1 - (guint64)i * standing->tests->len / count]);
    return tests;
}

static void check_helpers(Assessment *assessment, Standing *standing, const Attempt *attempt, const GPtrArray *tests)
{
    EACH (const char, test, tests) {
        const char *why = switch_hollow(attempt_tally(attempt, test)->labels, TRUE);

        if (why && standing->open)
            doubt_on(assessment, standing, OBLIGATION_CHECKED, why, "add a target on which its checks run");
    }
}

static void weigh(Assessment *assessment, Standing *standing, const GPtrArray *tests)
{
    const Candidate *candidate = assessment->candidate;
    const Attempt *attempt = attempt_of(assessment, standing, PURPOSE_ALONE, standing->value);
    const Summary summary = summarise(attempt, tests);

    if (summary.tally->backend_down) {
        doubt_backend(assessment, standing, summary.tally->backend_down);
    } else if (summary.sum == SUM_FLAKY) {
        standing->evidence.runs++;
        call_flaky(assessment, standing, summary.detail);
    } else if (summary.sum == SUM_OTHER ||
               (summary.sum == SUM_FAILED && (summary.tally->failures > 1 || summary.tally->hung))) {
        doubt_on(assessment, standing, OBLIGATION_ALONE,
                 interned("it passes after other tests or runs, but not by itself: %s", summary.detail),
                 "make it independent of the tests before it");
        standing->evidence.lasting = summary.sum == SUM_FAILED;
    } else {
        request_runs(assessment,
                     (Request){.standing = standing,
                               .purpose = PURPOSE_ALONE,
                               .aim = candidate_has_value(candidate) ? AIM_VALUE : switch_aim(candidate),
                               .value = standing->value,
                               .tests = (GPtrArray *)tests,
                               .largest_batch = 1,
                               .largest_crowd = !candidate_has_value(candidate)},
                     1);
    }
    if (!candidate_has_value(candidate) && !candidate->trusts_runner)
        check_helpers(assessment, standing, attempt, tests);
}

void alone_assess(Assessment *assessment)
{
    EACH_IN (Standing, standing, assessment->standings) {
        g_autoptr(GPtrArray) tests = tests_to_run_alone(assessment, standing);

        assessment->sampled |= tests->len < standing->tests->len;
        if (standing->open && hw_suite_lists(standing->cell->suite))
            weigh(assessment, standing, tests);
    }
    if (assessment->first_doubt)
        g_array_set_size(assessment->requests, 0);
}
