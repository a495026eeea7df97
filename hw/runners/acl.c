/* Arm Compute Library's validation program, one test with all of its data at a time.
 *
 * The JSON printer names the tests that began and their errors, but gives no status and escapes nothing. A disabled
 * test and an expected failure both exit with 0, and a missing asset leaves no error. So a pass needs the test's name
 * in the JSON and a closing line in which every executed case passed. */
#include "hw/runners/runner.h"
#include <string.h>

#define SEED_FLAG "--seed="

static void add_arguments(const HwJob *job, const char *report, GPtrArray *words)
{
    g_autofree char *name = pattern_escape(job->tests->pdata[0]);
    gboolean has_mode = FALSE;

    EACH (const char, word, words)
        has_mode |= g_str_has_prefix(word, "--mode=");
    /* At the default level the report holds every element that differs. The suite's own level comes later, and wins. */
    g_ptr_array_insert(words, 1, g_strdup("--log-level=errors"));
    if (!has_mode)
        hw_add_words(words, "--mode=all", NULL);
    if (job->same_inputs)
        hw_add_words(words, SEED_FLAG "1", NULL);
    g_ptr_array_add(words, g_strconcat("--filter=^", name, "(@|$)", NULL));
    g_ptr_array_add(words, g_strconcat("--json-file=", report, NULL));
}

/* The report is no valid JSON once a case's data holds a quote or a backslash. */
static gboolean is_named(const char *report, const char *test)
{
    g_autofree char *with_data = g_strconcat("\"", test, "@", NULL);
    g_autofree char *plain = g_strconcat("\"", test, "\" : {", NULL);

    return strstr(report, with_data) || strstr(report, plain);
}

static void read_results(HwJob *job, const char *report)
{
    const char *test = job->tests->pdata[0];
    const char *summary = g_strrstr(job->output, "Executed ");
    g_autofree char *cause =
        pattern_capture(PATTERN("\"(?:expected_)?errors\" : \\[\"([^\\n]{1,300}?)(?:; |\"\\])"), report);
    const guint executed = pattern_number(PATTERN("Executed (\\d+) test"), summary);
    const guint passed = pattern_number(PATTERN("\\((\\d+) passed"), summary);
    const guint failed = pattern_number(PATTERN("(\\d+) failed"), summary) +
                         pattern_number(PATTERN("(\\d+) crashed"), summary) +
                         pattern_number(PATTERN("(\\d+) expected failures"), summary);

    ((HwResult *)g_hash_table_lookup(job->results, test))->cases = executed;
    if (failed)
        hw_job_conclude(job, test, HW_FAILED, "%s", cause ? cause : "failed");
    else if (!summary)
        return;
    else if (!executed)
        hw_job_conclude(job, test, HW_ABSENT, "the program ran no test %s", test);
    else if (passed != executed)
        hw_job_conclude(job, test, HW_SKIPPED, "%u of its %u cases are disabled or lack their assets",
                        executed - passed, executed);
    else if (!is_named(report, test))
        hw_job_conclude(job, test, HW_VANISHED, "the JSON report does not name %s", test);
    else
        hw_job_conclude(job, test, HW_PASSED, "passed");
}

const HwRunner hw_runner_acl = {
    .name = "acl", .seed_flag = SEED_FLAG, .add_arguments = add_arguments, .read_results = read_results};
