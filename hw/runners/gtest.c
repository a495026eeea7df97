/* GoogleTest. Only its JSON report can show a pass. Its output tells what went wrong in a process that died. */
#include "hw/runners/runner.h"
#include <string.h>

#define RUN_LINE "[ RUN      ] "
#define FAILED_LINE "[  FAILED  ] "

static const char *const unset[] = {
    "GTEST_TOTAL_SHARDS",
    "GTEST_SHARD_INDEX",
    "GTEST_SHARD_STATUS_FILE",
    "GTEST_ALSO_RUN_DISABLED_TESTS",
    "GTEST_BREAK_ON_FAILURE",
    "GTEST_BRIEF",
    "GTEST_CATCH_EXCEPTIONS",
    "GTEST_COLOR",
    "GTEST_DEATH_TEST_STYLE",
    "GTEST_DEATH_TEST_USE_FORK",
    "GTEST_FAIL_FAST",
    "GTEST_FILTER",
    "GTEST_FLAGFILE",
    "GTEST_LIST_TESTS",
    "GTEST_OUTPUT",
    "GTEST_RANDOM_SEED",
    "GTEST_REPEAT",
    "GTEST_SHUFFLE",
    "GTEST_STREAM_RESULT_TO",
    "GTEST_THROW_ON_FAILURE",
    "TESTBRIDGE_TEST_ONLY",
    "TESTBRIDGE_TEST_RUNNER_FAIL_FAST",
    "TEST_PREMATURE_EXIT_FILE",
    "XML_OUTPUT_FILE",
    NULL,
};

/* Prefix/Suite.Name/3, Suite/0.Name and Prefix/Suite/0.Name are all instances of Suite.Name. */
static char *test_of(const char *instance)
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

/* A filter has no escapes, so its own characters in a name become wildcards. */
static void add_patterns(GString *filter, const char *test, const GPtrArray *instances)
{
    g_autofree char *safe = g_strdelimit(g_strdup(test), ":-*", '?');
    const int suite = (int)strcspn(safe, ".");
    gboolean plain = !instances;
    gboolean valued = !instances;
    gboolean typed = !instances;

    for (guint i = 0; instances && i < instances->len; i++) {
        const char *instance = instances->pdata[i];
        const gboolean has_value = strchr(instance + strcspn(instance, "."), '/') != NULL;

        plain |= g_str_equal(instance, test);
        valued |= has_value;
        typed |= !has_value && !g_str_equal(instance, test);
    }
    if (plain)
        g_string_append_printf(filter, "%s:", safe);
    if (valued)
        g_string_append_printf(filter, "%s/*:*/%s/*:", safe, safe);
    if (typed)
        g_string_append_printf(filter, "%.*s/*%s:*/%.*s/*%s:", suite, safe, safe + suite, suite, safe, safe + suite);
}

static void add_arguments(const HwJob *job, const char *report, GPtrArray *words)
{
    GString *filter = g_string_new(job->kind == HW_JOB_LIST ? "--gtest_filter=*:" : "--gtest_filter=");

    EACH (const char, test, job->tests)
        add_patterns(filter, test, job->listing ? g_hash_table_lookup(job->listing, test) : NULL);
    g_ptr_array_add(words, g_string_free(g_string_truncate(filter, filter->len - 1), FALSE));
    if (job->kind == HW_JOB_LIST) {
        hw_add_words(words, "--gtest_list_tests", NULL);
        return;
    }
    hw_add_words(words, "--gtest_repeat=1", "--gtest_color=no",
                 job->with_disabled ? "--gtest_also_run_disabled_tests" : "--gtest_also_run_disabled_tests=0", NULL);
    g_ptr_array_add(words, g_strconcat("--gtest_output=json:", report, NULL));
}

static void read_listing(HwJob *job)
{
    g_auto(GStrv) lines = g_strsplit(job->output, "\n", -1);
    const char *suite = NULL;

    job->listing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (char **line = lines; *line; line++) {
        char *note = strstr(*line, "  # ");

        if (note)
            *note = '\0';
        if (!g_str_has_prefix(g_strchomp(*line), "  ")) {
            suite = g_str_has_suffix(*line, ".") ? *line : suite;
            continue;
        }
        if (!suite)
            continue;

        char *instance = g_strconcat(suite, *line + 2, NULL);
        char *test = test_of(instance);
        GPtrArray *instances = g_hash_table_lookup(job->listing, test);
        instances = instances ? g_ptr_array_ref(instances) : g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(instances, instance);
        g_hash_table_insert(job->listing, test, instances);
    }
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

/* A failure's text is its place on one line, then its message. */
static char *summarise(const char *failure)
{
    const char *message = strchr(failure, '\n');
    g_autofree char *text = g_strndup(message ? message + 1 : failure, 300);
    g_auto(GStrv) words = g_strsplit_set(g_strstrip(text), "\r\n", -1);
    GString *summary = g_string_new(NULL);

    for (char **line = words; *line; line++)
        if (*g_strstrip(*line) && !g_str_equal(*line, "Failed"))
            g_string_append_printf(summary, "%s%s", summary->len ? " " : "", *line);
    return g_string_free(summary->len ? summary : g_string_assign(summary, "failed"), FALSE);
}

/* A job may ask for one instance by its whole name. */
static char *asked_name(const HwJob *job, const char *instance)
{
    return g_hash_table_contains(job->results, instance) ? g_strdup(instance) : test_of(instance);
}

static void read_case(HwJob *job, const char *suite, const json_t *item)
{
    g_autofree char *instance = g_strconcat(suite, ".", text_of(item, "name"), NULL);
    g_autofree char *test = asked_name(job, instance);
    HwResult *result = g_hash_table_lookup(job->results, test);
    const json_t *failure = json_array_get(json_object_get(item, "failures"), 0);
    const gboolean ran = g_str_equal(text_of(item, "status"), "RUN");

    if (!result || result->outcome == HW_FAILED || (!ran && !job->with_disabled && is_disabled(instance)))
        return;
    result->cases++;
    if (failure) {
        g_autofree char *summary = summarise(text_of(failure, "failure"));

        hw_job_conclude(job, test, HW_FAILED, "%s", summary);
    } else if (!ran || g_str_equal(text_of(item, "result"), "SKIPPED")) {
        hw_job_conclude(job, test, HW_SKIPPED, "%s was skipped", instance);
    } else if (result->outcome == HW_ABSENT) {
        hw_job_conclude(job, test, HW_PASSED, "passed");
    }
}

/* A failure that a later crash kept out of the report still counts. */
static void read_printed_failures(HwJob *job)
{
    for (const char *at = job->output; (at = strstr(at, FAILED_LINE));) {
        at += strlen(FAILED_LINE);

        g_autofree char *instance = g_strndup(at, strcspn(at, " ,\r\n"));
        g_autofree char *test = asked_name(job, instance);
        hw_job_conclude(job, test, HW_FAILED, "it failed, and the process wrote no report");
    }
}

static void blame_last_test(HwJob *job)
{
    const char *last = g_strrstr(job->output, RUN_LINE);

    if (!last || strstr(last, "[       OK ] ") || strstr(last, "[  SKIPPED ] ") || strstr(last, FAILED_LINE))
        return;
    last += strlen(RUN_LINE);

    g_autofree char *instance = g_strndup(last, strcspn(last, "\r\n"));
    g_autofree char *test = asked_name(job, instance);
    if (hw_job_is_clean(job))
        hw_job_conclude(job, test, HW_VANISHED, "the process exited with 0 inside the test, and wrote no report");
    else
        hw_job_conclude_failure(job, test, "");
}

static void read_results(HwJob *job, const char *report)
{
    g_autoptr(json_t) root = hw_parse_json(report);
    const json_t *suites = json_object_get(root, "testsuites");

    if (!suites) {
        read_printed_failures(job);
        blame_last_test(job);
        return;
    }
    EACH (const char, test, job->tests)
        hw_job_conclude(job, test, HW_ABSENT, "the program ran no test %s", test);
    for (gsize i = 0; i < json_array_size(suites); i++) {
        const json_t *cases = json_object_get(json_array_get(suites, i), "testsuite");

        for (gsize n = 0; n < json_array_size(cases); n++)
            read_case(job, text_of(json_array_get(suites, i), "name"), json_array_get(cases, n));
    }
    /* The program's own main() may have narrowed the filter. */
    EACH (const char, test, job->tests) {
        const GPtrArray *instances = job->listing ? g_hash_table_lookup(job->listing, test) : NULL;
        const HwResult *result = g_hash_table_lookup(job->results, test);
        guint expected = 0;

        for (guint i = 0; instances && i < instances->len; i++)
            expected += job->with_disabled || !is_disabled(instances->pdata[i]);
        if (result->outcome == HW_PASSED && result->cases < expected)
            hw_job_conclude(job, test, HW_SKIPPED, "only %u of its %u instances ran", result->cases, expected);
    }
}

const HwRunner hw_runner_gtest = {"gtest", TRUE, unset, RUN_LINE, add_arguments, read_listing, read_results, test_of};
