/* Any program that runs one named case. It passes by exiting with 0 after printing what the suite's `ran` matches. */
#include "hw/runners/runner.h"

static void read_results(HwJob *job, G_GNUC_UNUSED const char *report)
{
    const char *test = job->tests->pdata[0];
    g_autofree char *line = hw_last_line(job->output);
    g_autoptr(Pattern) proof = job->suite->ran ? pattern_new_multiline(job->suite->ran, NULL) : NULL;
    const gboolean ran = pattern_in(proof, job->output);

    ((HwResult *)g_hash_table_lookup(job->results, test))->cases = (guint)ran;
    if (!hw_job_is_clean(job))
        hw_job_conclude_failure(job, test, line);
    else if (ran)
        hw_job_conclude(job, test, HW_PASSED, "passed");
    else if (job->suite->ran)
        hw_job_conclude(job, test, HW_ABSENT, "the output does not match `ran`, so the case may not have run");
    else
        hw_job_conclude(job, test, HW_VANISHED, "suite %s has no `ran` pattern, so nothing shows that the case ran",
                        job->suite->name);
}

const HwRunner hw_runner_command = {.name = "command", .read_results = read_results};
