/* Reads what a GoogleTest program answers. Only its JSON report can show a pass. Its output tells what went wrong in a
 * process that died, and in which test a sanitizer spoke. */
#include "hw/runners/gtest.h"
#include "tool/base/json.h"
#include <string.h>

char *hw_gtest_test_of(const char *instance)
{
    const char *dot = strchr(instance, '.');

    if (!dot)
        return g_strdup(instance);

    g_autofree char *suite = g_strndup(instance, (gsize)(dot - instance));
    g_auto(GStrv) parts = g_strsplit(*suite ? suite : "/", "/", 3);
    const guint count = g_strv_length(parts);
    const gboolean prefixed = count == 3 || (count == 2 && strchr(dot, '/'));
    return g_strdup_printf("%s%.*s", parts[prefixed], (int)strcspn(dot, "/"), dot);
}

static gboolean is_disabled(const char *instance)
{
    return g_str_has_prefix(instance, "DISABLED_") || strstr(instance, "/DISABLED_") || strstr(instance, ".DISABLED_");
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

/* Where `char` is signed, GoogleTest writes each byte of a UTF-8 character as a character of its own. A test's own text
 * may be in any encoding. */
json_t *hw_gtest_parse_report(const char *report, json_error_t *error)
{
    const Pattern *escape = PATTERN("\\\\(?:u00(?<byte>[89A-F][0-9A-F])|.(*SKIP)(*FAIL))");
    const gsize length = strlen(report);
    g_autoptr(GString) bytes = g_string_new(NULL);
    guint at = 0;

    for (Match match; pattern_find(escape, report, length, at, &match); at = match_next(&match)) {
        g_autofree char *digits = match_text(&match, "byte");

        g_string_append_len(bytes, report + at, match.groups[0].start - at);
        g_string_append_c(bytes, (char)g_ascii_strtoull(digits, NULL, 16));
    }

    g_autofree char *valid = g_utf8_make_valid(g_string_append(bytes, report + at)->str, -1);
    return json_loads(valid, JSON_ALLOW_NUL, error);
}

/* Calls `visit` for each test of a report or listing. FALSE if the text is neither. */
static gboolean each_case(HwJob *job, const char *report, void (*visit)(HwJob *, const char *, const json_t *))
{
    g_autoptr(json_t) root = hw_gtest_parse_report(report, NULL);
    const json_t *suites = json_object_get(root, "testsuites");

    for (gsize i = 0; i < json_array_size(suites); i++) {
        const json_t *suite = json_array_get(suites, i);
        const json_t *cases = json_object_get(suite, "testsuite");

        for (gsize n = 0; n < json_array_size(cases); n++) {
            const json_t *item = json_array_get(cases, n);
            const char *name = text_of(item, "name");
            g_autofree char *instance = g_strconcat(text_of(suite, "name"), ".", *name ? name : GTEST_OUTSIDE, NULL);

            /* A case without a name carries failures from outside the tests, which a whole run has to show. */
            if (*name || (job->kind == HW_JOB_WHOLE && json_object_get(item, "failures")))
                visit(job, instance, item);
        }
    }
    return suites != NULL;
}

static void list_case(HwJob *job, const char *instance, const json_t *item)
{
    g_autofree char *test = hw_gtest_test_of(instance);

    hw_listing_add(job->listing, test, instance);
    g_hash_table_insert(
        job->origins, g_steal_pointer(&test),
        g_strdup_printf("%s:%d", text_of(item, "file"), (int)json_integer_value(json_object_get(item, "line"))));
}

void hw_gtest_read_listing(HwJob *job, const char *report)
{
    job->listing = hw_listing_new();
    each_case(job, report, list_case);
    if (strstr(job->kept_lines, GTEST_RUN_LINE))
        job->failure =
            g_strdup("asked to list its tests, the program ran them: its main() has to hand argc and argv to "
                     "testing::InitGoogleTest");
    else if (!*report && hw_job_is_clean(job))
        job->failure =
            g_strdup("the program wrote no JSON list of its tests: its GoogleTest is older than 1.8.1, or its "
                     "main() drops the arguments or sets `output` itself");
}

char *hw_gtest_summarise(const char *failure)
{
    const char *message = strchr(failure, '\n');
    g_autofree char *plain = hw_without_colours(message ? message + 1 : failure);
    g_autofree char *text = g_strndup(plain, 300);
    g_auto(GStrv) words = g_strsplit_set(g_strstrip(text), "\r\n", -1);
    GString *summary = g_string_new(NULL);

    for (char **line = words; *line; line++)
        if (*g_strstrip(*line) && !g_str_equal(*line, "Failed"))
            g_string_append_printf(summary, "%s%s", summary->len ? " " : "", *line);
    return g_string_free(summary->len ? summary : g_string_assign(summary, "failed"), FALSE);
}

/* The name under which an instance's result is kept, or NULL if the job did not ask for it. A job may ask for one
 * instance by its whole name, and a whole run has a result for each. */
static const char *result_name(HwJob *job, const char *instance)
{
    g_autofree char *test = hw_gtest_test_of(instance);
    gpointer name = NULL;

    if (job->kind == HW_JOB_WHOLE && !g_hash_table_contains(job->results, instance))
        hw_job_expect(job, instance)->test = g_steal_pointer(&test);
    if (!g_hash_table_lookup_extended(job->results, instance, &name, NULL))
        g_hash_table_lookup_extended(job->results, test, &name, NULL);
    return name;
}

static void add_failed(HwJob *job, const char *name, const char *instance)
{
    HwResult *result = g_hash_table_lookup(job->results, name);

    if (g_str_equal(name, instance))
        return;
    if (!result->failed)
        result->failed = strings_new();
    g_ptr_array_add(result->failed, g_strdup(instance));
}

static void read_case(HwJob *job, const char *instance, const json_t *item)
{
    const json_t *failure = json_array_get(json_object_get(item, "failures"), 0);
    const gboolean ran = g_str_equal(text_of(item, "status"), "RUN");

    if (!ran && !job->with_disabled && is_disabled(instance))
        return;

    const char *name = result_name(job, instance);
    job->strays += ran && !name;
    if (!name)
        return;

    HwResult *result = g_hash_table_lookup(job->results, name);
    result->cases++;
    result->seconds += g_ascii_strtod(text_of(item, "time"), NULL);
    if (failure)
        add_failed(job, name, instance);
    if (result->outcome == HW_FAILED)
        return;
    if (failure) {
        g_autofree char *summary = hw_gtest_summarise(text_of(failure, "failure"));

        hw_job_conclude(job, name, HW_FAILED, "%s", summary);
    } else if (!ran || g_str_equal(text_of(item, "result"), "SKIPPED")) {
        hw_job_conclude(job, name, HW_SKIPPED, "%s was skipped", instance);
    } else if (result->outcome == HW_UNKNOWN) {
        hw_job_conclude(job, name, HW_PASSED, "passed");
    }
}

/* What the output has of a test's first failure, for a process that wrote no report; NULL if it has none. */
static char *failure_in_output(const HwJob *job, const char *name)
{
    const GString *output = ((const HwResult *)g_hash_table_lookup(job->results, name))->output;
    g_autofree char *failure =
        output ? pattern_capture(PATTERN("(?m)(: Failure\\r?\\n(?:(?!.*: Failure\\r?$|\\[  FAILED  ]).*\\n)*)"),
                                 output->str)
               : NULL;

    return failure ? hw_gtest_summarise(failure) : NULL;
}

/* The process ended inside this test. With `throw_on_failure`, a failed assertion is what ended it. */
static void blame(HwJob *job, const char *name, const char *instance)
{
    g_autofree char *failure = failure_in_output(job, name);
    g_autofree char *ending = hw_job_was_killed(job) ? hw_job_ending(job) : NULL;

    add_failed(job, name, instance);
    if (hw_job_is_clean(job))
        hw_job_conclude(job, name, HW_VANISHED, "the process exited with 0 inside the test, and wrote no report");
    else if (failure && ending)
        hw_job_conclude(job, name, HW_FAILED, "%s; then it %s", failure, ending);
    else
        hw_job_conclude_failure(job, name, failure ? failure : "");
    job->ended_in = name;
}

static void read_rank_failure(HwJob *job, const char *rank)
{
    const char *space = strchr(rank, ' ');
    const char *name = space ? result_name(job, space + 1) : NULL;
    const HwResult *result = name ? g_hash_table_lookup(job->results, name) : NULL;

    if (result && result->outcome != HW_FAILED)
        hw_job_conclude(job, name, HW_FAILED, "it failed on rank %.*s", (int)(space - rank), rank);
}

/* Older releases leave the failures of a suite's own set-up and tear-down out of the report. */
static void read_suite_failure(HwJob *job, const char *line)
{
    g_autofree char *instance = g_strdup_printf("%.*s." GTEST_OUTSIDE, (int)strcspn(line, ":"), line);

    if (job->kind == HW_JOB_WHOLE)
        hw_job_conclude(job, result_name(job, instance), HW_FAILED, "its suite's set-up or tear-down failed");
}

/* Follows the output from test to test. A failure that a later crash kept out of the report still counts. */
static void read_kept_lines(HwJob *job, gboolean reported)
{
    g_auto(GStrv) lines = g_strsplit_set(job->kept_lines, "\n", -1);
    gboolean in_test = FALSE;
    const char *name = NULL;
    const char *instance = NULL;
    guint begun = 0;

    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, GTEST_RUN_LINE)) {
            in_test = TRUE;
            instance = *line + strlen(GTEST_RUN_LINE);
            name = result_name(job, instance);
            hw_job_take_section(job, name, begun++);
        } else if (g_str_has_prefix(*line, GTEST_RANK_LINE)) {
            read_rank_failure(job, *line + strlen(GTEST_RANK_LINE));
        } else if (g_str_has_prefix(*line, GTEST_FAILED_LINE) &&
                   strstr(*line, ": SetUpTestSuite or TearDownTestSuite")) {
            read_suite_failure(job, *line + strlen(GTEST_FAILED_LINE));
        } else if (g_str_has_prefix(*line, HW_SANITIZER_MARK) && name) {
            hw_job_conclude(job, name, HW_FAILED, "%s", *line + strlen(HW_SANITIZER_MARK));
        } else if (g_str_has_prefix(*line, HW_SANITIZER_MARK)) {
            if (!in_test && !job->sanitizer_report)
                job->sanitizer_report = g_strdup(*line + strlen(HW_SANITIZER_MARK));
        } else if (**line) {
            if (name && !reported && g_str_has_prefix(*line, GTEST_FAILED_LINE)) {
                g_autofree char *failure = failure_in_output(job, name);

                hw_job_conclude(job, name, HW_FAILED, "%s",
                                failure ? failure : "it failed, and the process wrote no report");
                add_failed(job, name, instance);
            }
            in_test = FALSE;
            name = NULL;
        }
    }
    if (name && !reported)
        blame(job, name, instance);
}

/* The program's own main() may have changed the filter. */
static void check_choice(HwJob *job, const char *test)
{
    const GPtrArray *instances = job->listing ? g_hash_table_lookup(job->listing, test) : NULL;
    const HwResult *result = g_hash_table_lookup(job->results, test);
    guint expected = 0;

    for (guint i = 0; instances && i < instances->len; i++)
        expected += job->with_disabled || !is_disabled(instances->pdata[i]);
    if (result->outcome == HW_UNKNOWN)
        hw_job_conclude(job, test, HW_ABSENT, "the program ran no test %s%s", test,
                        expected ? ", although it lists it: does its main() set a filter of its own?" : "");
    else if (result->outcome == HW_PASSED && result->cases < expected)
        hw_job_conclude(job, test, HW_SKIPPED, "only %u of its %u instances ran", result->cases, expected);
}

void hw_gtest_read_results(HwJob *job, const char *report)
{
    const gboolean reported = each_case(job, report, read_case);

    read_kept_lines(job, reported);
    EACH (const char, test, job->tests)
        if (reported && job->kind == HW_JOB_TESTS)
            check_choice(job, test);
}
