/* The runners that read XML, on reports that are mixed with other text, cut short, or without their middle. */
#include "hw/device.h"
#include "hw/runners/runner.h"
#include <string.h>

static const HwTarget target = {.libraries = (char *[]){NULL}};

/* Hears all of `heard` in a whole run or a listing, of whose output only `kept` is left. */
static HwJob *read_output(const HwSuite *suite, HwJobKind kind, const char *heard, const char *kept)
{
    static const char *const every_line[] = {"", NULL};
    g_autoptr(GString) lines = g_string_new(NULL);
    HwJob *job = hw_job_new(kind, &target, suite, 1);
    HwKeptLines kept_lines = {
        .job = job, .marks = kind == HW_JOB_LIST ? every_line : hw_runner(suite)->marks, .lines = lines};

    hw_kept_lines_hear(&kept_lines, heard, strlen(heard));
    job->kept_lines = g_strdup(lines->str);
    job->output = g_strdup(kept);
    hw_job_read(job, "", "");
    return job;
}

static void assert_result(const HwJob *job, const char *test, HwOutcome outcome, const char *detail)
{
    const HwResult *result = g_hash_table_lookup(job->results, test);

    g_assert_nonnull(result);
    g_assert_cmpint(result->outcome, ==, outcome);
    g_assert_cmpstr(result->detail, ==, detail);
}

static const HwSuite catch2 = {.runner = "catch2"};
static const HwSuite doctest = {.runner = "doctest"};

static const char CATCH2_REPORT[] =
    "<Catch name=\"unit\">\n"
    "loading <<model>> & <TestCase name=\"a &lt;b&gt;\t&quot;c&quot;\" line=\"3\">noise \xff </oops> &\n"
    "  <OverallResult success=\"true\" durationInSeconds=\"0.5\"/>\n"
    "</TestCase>\n"
    "<TestCase name=\"bad\" line=\"4\">\n"
    "  <Expression success=\"false\" type=\"CHECK\" line=\"4\">\n"
    "    <Original>\n      a &amp;&amp; b\n    </Original>\n"
    "    <Expanded>\n      true &amp;&amp; false\n    </Expanded>\n"
    "  </Expression>\n"
    "  <OverallResult success=\"false\"/>\n"
    "</TestCase>\n"
    "<TestCase name=\"torn\" line=\"5\">\n"
    "  <OverallResult successlog: a < b\n=\"true\"/>\n"
    "</TestCase>\n"
    "<TestCase name=\"cut\" line=\"6\">\n"
    "  <Failure line=\"6\">\n    half a mess";

static void test_a_report_among_other_text(void)
{
    g_autoptr(HwJob) job = read_output(&catch2, HW_JOB_WHOLE, CATCH2_REPORT, CATCH2_REPORT);

    assert_result(job, "a <b>\t\"c\"", HW_PASSED, "passed");
    assert_result(job, "bad", HW_FAILED, "a && b, which is true && false");
    assert_result(job, "torn", HW_FAILED, "no assertion failed, but Catch2 takes the test as failed");
    g_assert_cmpstr(job->ended_in, ==, "cut");
}

static void test_a_report_without_its_middle(void)
{
    g_autoptr(HwJob) job = read_output(&catch2, HW_JOB_WHOLE, CATCH2_REPORT, "<Catch>\n[...]\n");

    assert_result(job, "bad", HW_FAILED, "failed");
}

static void test_a_warning_a_skip_and_a_crash(void)
{
    const char *report = "<TestCase name=\"off\" skipped=\"true\"/>\n"
                         "<TestCase name=\" warns\" description=\"two\nlines\">\n"
                         "  <Expression success=\"false\" type=\"WARN_EQ\">\n  </Expression>\n"
                         "  <OverallResultsAsserts successes=\"1\" failures=\"0\" test_case_success=\"true\"/>\n"
                         "</TestCase>\n"
                         "<TestCase name=\"dies\">\n"
                         "  <Exception crash=\"true\">\n    SIGSEGV\n  </Exception>\n";
    g_autoptr(HwJob) job = read_output(&doctest, HW_JOB_WHOLE, report, report);

    g_assert_false(g_hash_table_contains(job->results, "off"));
    assert_result(job, " warns", HW_PASSED, "passed");
    assert_result(job, "dies", HW_FAILED, "SIGSEGV");
    g_assert_cmpstr(job->ended_in, ==, "dies");
}

static void test_each_failure_has_its_own_words(void)
{
    const char *report = "<TestCase name=\"a\">\n<Failure line=\"3\">\nfirst\n</Failure>\n<OverallResult "
                         "success=\"false\"/>\n</TestCase>\n"
                         "<TestCase name=\"b\">\n<Failure line=\"3\">\nsecond\n</Failure>\n<OverallResult "
                         "success=\"false\"/>\n</TestCase>\n";
    g_autoptr(HwJob) job = read_output(&catch2, HW_JOB_WHOLE, report, report);

    assert_result(job, "a", HW_FAILED, "first");
    assert_result(job, "b", HW_FAILED, "second");
}

/* `expected` is the command with which a suite that has the argument `own` runs all but the test `x`. */
static void assert_leaves_out(const HwRunner *runner, const char *own, const char *expected)
{
    g_autoptr(GPtrArray) tests = strings_new();
    g_autoptr(GPtrArray) words = strings_new();

    hw_add_words(tests, "x", NULL);
    hw_add_words(words, "unit", own, NULL);
    runner->add_arguments(&(HwJob){.kind = HW_JOB_WHOLE, .tests = tests}, NULL, words);
    g_ptr_array_add(words, NULL);

    g_autofree char *command = g_strjoinv(" ", (char **)words->pdata);
    g_assert_cmpstr(command, ==, expected);
}

static void test_a_test_is_left_out_of_a_choice(void)
{
    assert_leaves_out(hw_runner(&catch2), "[a],b\\,c", "unit [a] ~\"x\" ,b\\,c --reporter xml --durations yes ~\"x\"");
    assert_leaves_out(hw_runner(&doctest), "-tce=slow*",
                      "unit --dt-reporters=xml --dt-no-skipped-summary --dt-duration --dt-case-sensitive "
                      "--dt-test-case-exclude=slow*,x");
}

static void test_a_listing(void)
{
    const char *list = "starting <up>\n<MatchingTests>\n"
                       "  <TestCase>\n    <Name>a &amp; b</Name>\n    <ClassName/>\n    <Tags>[x]</Tags>\n"
                       "    <SourceInfo>\n      <File>t.cc</File>\n      <Line>7</Line>\n    </SourceInfo>\n"
                       "  </TestCase>\n</MatchingTests>\n";
    g_autoptr(HwJob) job = read_output(&catch2, HW_JOB_LIST, list, list);

    g_assert_cmpuint(g_hash_table_size(job->listing), ==, 1);
    g_assert_cmpstr(g_hash_table_lookup(job->origins, "a & b"), ==, "t.cc:7");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/xml/among-other-text", test_a_report_among_other_text);
    g_test_add_func("/xml/without-its-middle", test_a_report_without_its_middle);
    g_test_add_func("/xml/warning-skip-crash", test_a_warning_a_skip_and_a_crash);
    g_test_add_func("/xml/own-words", test_each_failure_has_its_own_words);
    g_test_add_func("/xml/left-out", test_a_test_is_left_out_of_a_choice);
    g_test_add_func("/xml/listing", test_a_listing);
    return g_test_run();
}
