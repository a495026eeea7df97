/* What comes back from a device: the framed answer, and each runner's reading of the output, report and hits.
 * The same bytes are also read as a result file from CI. */
#include "hw/device.h"
#include "hw/results/results.h"
#include "hw/runners/runner.h"
#include "hw/transports/shell.h"
#include "tests/fuzz/common.h"
#include "tool/sweep/execute/execute.h"
#include <string.h>

static const HwTarget target = {.libraries = (char *[]){"libnpu.so", NULL}, .backend_down = (char *[]){"down", NULL}};

static void read_as(const char *runner, HwJobKind kind, const HwCommand *command)
{
    const HwSuite suite = {.name = "s", .runner = (char *)runner, .ran = "ran 1 case"};
    g_autoptr(HwJob) job = hw_job_new(kind, &target, &suite, 1);
    g_autoptr(Job) asked = job_new(PURPOSE_TRIAL, NULL);

    g_ptr_array_add(job->tests, g_strdup("S.A"));
    interned_append(asked->tests, intern("S.A"));
    asked->whole = kind == HW_JOB_WHOLE;
    job->data = asked;
    job->output = g_strdup(command->output->str);
    job->kept_lines = g_strdup(command->kept_lines->lines->str);
    job->status = command->status;
    g_ptr_array_unref(job->sections);
    job->sections = g_ptr_array_ref(command->kept_lines->job->sections);
    hw_job_read(job, command->report->str, command->hits->str);

    g_autoptr(Observation) observation = observe_end(job, "stamp");
    if (kind != HW_JOB_TESTS)
        return;

    const TestResult *result = &g_array_index(observation->results, TestResult, 0);
    g_assert_true(result->outcome != OUTCOME_UNKNOWN);
    g_assert_nonnull(result->detail);
    g_assert_true(result->outcome != OUTCOME_PASSED || (job->status == 0 && result->cases > 0));
}

static void read_as_result_file(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) cases = hw_results_parse("results.xml", bytes, &error);

    if (!cases) {
        g_assert_true(g_str_has_prefix(error->message, "results.xml:"));
        return;
    }
    EACH (const HwReportedCase, item, cases) {
        g_assert_true(g_utf8_validate(item->test, -1, NULL) && g_utf8_validate(item->instance, -1, NULL));
        g_assert_true((item->outcome == HW_FAILED) == (item->detail != NULL));
        g_assert_true(!item->detail || (*item->detail && !strpbrk(item->detail, "\r\n")));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const runners[] = {"gtest", "command", "onnx", "acl"};
    const HwRunner *gtest = hw_runner(&(HwSuite){.runner = "gtest"});
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) report = g_string_new(NULL);
    g_autoptr(GString) hits = g_string_new(NULL);
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(HwJob) heard = hw_job_new(HW_JOB_TESTS, &target, NULL, 1);
    HwCommand command = {.kept_lines = &(HwKeptLines){.job = heard,
                                                      .marks = gtest->marks,
                                                      .begins = gtest->heartbeat,
                                                      .ends = gtest->test_ends,
                                                      .lines = lines},
                         .output = output,
                         .report = report,
                         .hits = hits,
                         .output_limit = 1024,
                         .heartbeat = "[ RUN",
                         .heartbeats = 2};
    HwProcess process = {.data = &(HwAnswer){.command = &command, .word = "WORD", .pending = pending}};

    for (size_t at = 0, piece = size % 97 + 1; at < size; at += piece)
        hw_answer_hear(&process, (const char *)data + at, MIN(piece, size - at));
    g_assert_cmpuint(output->len, <=, command.output_limit);
    read_as("gtest", HW_JOB_LIST, &command);
    read_as("gtest", HW_JOB_WHOLE, &command);
    for (gsize i = 0; i < G_N_ELEMENTS(runners); i++)
        read_as(runners[i], HW_JOB_TESTS, &command);
    read_as_result_file(data, size);
    return 0;
}
