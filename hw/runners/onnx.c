/* ONNX Runtime's onnx_test_runner and its twin for plugins, one case at a time: the summary counts results but does not
 * name the passes. They exit with 0 when they ran nothing, and when an operator is not implemented. */
#include "hw/runners/runner.h"
#include "tool/base/text.h"
#include <string.h>

#define ALL_CASES "*"

static gboolean is_for_all(const HwJob *job)
{
    return g_str_equal(job->tests->pdata[0], ALL_CASES);
}

static void add_arguments(const HwJob *job, G_GNUC_UNUSED const char *report, GPtrArray *words)
{
    /* Options stand before the data directories, since not every getopt looks past those. */
    const char *const options[] = {"-j", "1", "-n", job->tests->pdata[0]};

    for (gsize i = 0; i < G_N_ELEMENTS(options) / (is_for_all(job) ? 2 : 1); i++)
        g_ptr_array_insert(words, (int)i + 1, g_strdup(options[i]));
}

/* Such an end loses the line that names the case, which is not flushed. The runner itself returns 0 or -1, and 1 for an
 * unknown flag. abort() on Windows and a crash under Wine give other small numbers. */
static gboolean was_cut_short(const HwJob *job)
{
    return job->timed_out || job->sanitizer_report || job->status < -1 ||
           (job->status > 1 && job->status != G_MAXUINT8);
}

static void read_failed_cases(const HwJob *job, HwResult *result)
{
    const Pattern *line = PATTERN("(?m)^test (?<name>\\S+) failed, please fix it");
    Match match;

    result->failed = strings_new();
    for (guint at = 0; pattern_find(line, job->output, strlen(job->output), at, &match); at = match_next(&match))
        g_ptr_array_add(result->failed, match_text(&match, "name"));
}

static void read_results(HwJob *job, G_GNUC_UNUSED const char *report)
{
    const char *test = job->tests->pdata[0];
    const char *summary = g_strrstr(job->output, "result: ");
    g_autofree char *name = pattern_escape(test);
    g_autofree char *expression = g_strdup_printf("Load Test Case: %s(?: in .*)?$", name);
    g_autoptr(Pattern) load_line = pattern_new_multiline(expression, NULL);
    const gboolean loaded = is_for_all(job) || pattern_in(load_line, job->output);
    g_autofree char *cause = /* less the time, which would differ in each run */
        pattern_capture(
            PATTERN("(*ANYCRLF)(?m)^(?:\\d{4}-[\\d-]+ [\\d:.]+ )?(.*(?:\\[E:|expected |[Ee]rror|failed).*)"),
            job->output);
    const guint total = pattern_number(PATTERN("Total test cases: (\\d+)"), summary);
    const guint succeeded = pattern_number(PATTERN("Succeeded: (\\d+)"), summary);

    ((HwResult *)g_hash_table_lookup(job->results, test))->cases = total;
    if (is_for_all(job))
        read_failed_cases(job, g_hash_table_lookup(job->results, test));
    if (!hw_job_is_clean(job) && (loaded || was_cut_short(job)))
        hw_job_conclude_failure(job, test, cause ? g_strstrip(cause) : "");
    else if (!hw_job_is_clean(job) || !summary)
        hw_job_conclude(job, test, HW_VANISHED, "the runner stopped without a summary: %s", cause ? cause : "no error");
    else if (!loaded || !total)
        hw_job_conclude(job, test, HW_ABSENT, "the runner ran no case %s", test);
    else if (pattern_number(PATTERN("Not implemented: (\\d+)"), summary))
        hw_job_conclude(job, test, HW_FAILED, HW_NOT_IMPLEMENTED);
    else if (succeeded != total)
        hw_job_conclude(job, test, pattern_number(PATTERN("\\tFailed: (\\d+)"), summary) ? HW_FAILED : HW_SKIPPED,
                        "%u of %u cases succeeded", succeeded, total);
    else
        hw_job_conclude(job, test, HW_PASSED, "passed");
}

const HwRunner hw_runner_onnx = {
    .name = "onnx", .all_cases = ALL_CASES, .add_arguments = add_arguments, .read_results = read_results};
