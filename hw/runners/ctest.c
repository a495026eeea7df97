/* CTest itself, for a test that it has disabled. The suite's command chooses that test, and those that it depends on.
 */
#include "hw/process.h"
#include "hw/runners/runner.h"
#include "tool/base/pattern.h"
#include "tool/base/text.h"

#include <string.h>

/* With --output-on-failure, a test's output follows its line, up to the next test or the summary. */
static char *last_words(const char *after_line)
{
    g_autofree char *own =
        pattern_capture(PATTERN("(?s)\\A(.*?)(?:\\n +Start +\\d+: |\\n\\d+% tests passed|\\z)"), after_line);

    return hw_last_line(own ? own : "");
}

static void read_results(HwJob *job, G_GNUC_UNUSED const char *report)
{
    const char *test = job->tests->pdata[0];
    const gsize length = strlen(job->output);
    g_autofree char *failed_first = NULL;
    Match match;

    hw_job_conclude_failure(job, test, "");
    if (!hw_job_was_killed(job))
        hw_job_conclude(job, test, HW_VANISHED, "CTest did not run it");
    for (guint at = 0; pattern_find(PATTERN("(?m)" HW_CTEST_RESULT), job->output, length, at, &match);
         at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");
        g_autofree char *failure = match_text(&match, "failed");
        g_autofree char *skip = match_text(&match, "skipped");
        g_autofree char *words = last_words(job->output + match.groups[0].end);

        if (!g_str_equal(name, test) && failure && !failed_first)
            failed_first = g_steal_pointer(&name);
        else if (!g_str_equal(name, test))
            continue;
        else if (skip || g_strcmp0(failure, "Not Run") == 0)
            hw_job_conclude(job, test, HW_SKIPPED, "CTest says: %s", skip ? skip : failure);
        else if (failure)
            hw_job_conclude(job, test, HW_FAILED, "%s",
                            *words && g_str_equal(failure, "Failed") ? words : interned("CTest says: %s", failure));
        else if (job->sanitizer_report)
            hw_job_conclude_failure(job, test, "");
        else
            hw_job_conclude(job, test, HW_PASSED, "passed");
    }
    if (failed_first)
        hw_job_conclude(job, test, HW_VANISHED, "%s, which it needs, failed", failed_first);
}

const HwRunner hw_runner_ctest = {.name = "ctest", .read_results = read_results};
