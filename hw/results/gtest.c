/* GoogleTest's cases, from its JSON report and from its output. Its XML is a kind of JUnit's. */
#include "hw/runners/gtest.h"

#include "hw/results/reading.h"
#include "tool/base/error.h"
#include <string.h>

static HwReportedCase *add_instance(const HwReading *reading, const char *instance)
{
    g_autofree char *test = hw_gtest_test_of(instance);

    return hw_case_add(reading, HW_FORMAT_GTEST, test, instance);
}

HwReportedCase *hw_gtest_case_add(const HwReading *reading, const char *suite, const char *name)
{
    g_autofree char *instance = g_strconcat(suite, ".", *name ? name : GTEST_OUTSIDE, NULL);

    return *name ? add_instance(reading, instance) : hw_case_add(reading, HW_FORMAT_GTEST, instance, instance);
}

void hw_gtest_case_fail(HwReportedCase *reported, const char *failure)
{
    const char *trace = strstr(failure, "\nStack trace:");
    g_autofree char *own = trace ? g_strndup(failure, (gsize)(trace - failure)) : g_strdup(failure);
    g_autofree char *summary = hw_gtest_summarise(own);

    hw_case_place_at(reported, own);
    hw_case_fail(reported, summary);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static void read_json_case(const HwReading *reading, const char *suite, const json_t *item)
{
    const json_t *failure = json_array_get(json_object_get(item, "failures"), 0);
    HwReportedCase *reported = hw_gtest_case_add(reading, suite, text_of(item, "name"));

    hw_case_place(reported, text_of(item, "file"), (guint)json_integer_value(json_object_get(item, "line")));
    if (failure)
        hw_gtest_case_fail(reported, text_of(failure, "failure"));
    else if (!g_str_equal(text_of(item, "status"), "RUN") || g_str_equal(text_of(item, "result"), "SKIPPED"))
        reported->outcome = HW_SKIPPED;
}

gboolean hw_gtest_read_json(const HwReading *reading, const char *text, GError **error)
{
    json_error_t fault;
    g_autoptr(json_t) root = hw_gtest_parse_report(text, &fault);
    const json_t *suites = json_object_get(root, "testsuites");

    if (!root &&
        (json_error_code(&fault) == json_error_premature_end_of_input || !pattern_in(PATTERN("}\\s*\\z"), text)))
        return fail(error, STATUS_BAD_INPUT, "%s:%d: the file is cut short", reading->origin, fault.line);
    if (!root)
        return fail(error, STATUS_BAD_INPUT, "%s:%d: the JSON is damaged: %s", reading->origin, fault.line, fault.text);
    if (!json_is_array(suites))
        return fail(error, STATUS_BAD_INPUT, "%s: `testsuites` is no list, as GoogleTest writes it", reading->origin);
    for (gsize i = 0; i < json_array_size(suites); i++) {
        const json_t *suite = json_array_get(suites, i);
        const json_t *cases = json_object_get(suite, "testsuite");

        for (gsize n = 0; n < json_array_size(cases); n++)
            read_json_case(reading, text_of(suite, "name"), json_array_get(cases, n));
    }
    return TRUE;
}

typedef struct {
    const HwReading *reading;
    const char *program;
    GHashTable *cases; /* by instance, since the summary and any repeats name a test again */
    gboolean has_failure;
} Log;

static HwReportedCase *case_in(const Log *log, const char *instance)
{
    HwReportedCase *reported = g_hash_table_lookup(log->cases, instance);

    if (reported)
        return reported;
    reported = add_instance(log->reading, instance);
    reported->program = g_strdup(log->program);
    g_hash_table_insert(log->cases, reported->instance, reported);
    return reported;
}

/* The first failure in a test's output, as a report has it. Microsoft's compiler has it spelled otherwise. */
static char *first_failure(const char *output)
{
    g_autofree char *place = pattern_capture(PATTERN("(?m)^(.*?)(?:: Failure\\r?$|(?<=\\d\\)): error: )"), output);
    g_autofree char *message = pattern_capture(
        PATTERN("(?m)(?:: Failure\\r?\\n|\\d\\): error: )((?:(?!.*(?:: Failure\\r?$|\\d\\): error: )).*\\n?){0,12})"),
        output);

    return place && message ? g_strconcat(place, "\n", message, NULL) : NULL;
}

static void fail_in_log(Log *log, const char *instance, const char *output, gboolean ended)
{
    HwReportedCase *reported = case_in(log, instance);

    log->has_failure = TRUE;
    if (reported->outcome == HW_FAILED)
        return;

    g_autofree char *failure = first_failure(output);
    g_autofree char *line = failure ? NULL : hw_log_failure(output);
    if (failure)
        hw_gtest_case_fail(reported, failure);
    else
        hw_case_fail(reported, line || ended ? line : "it crashed or hung: the output ends inside it");
}

gboolean hw_gtest_read_log(const HwReading *reading, const char *program, const char *text)
{
    const Pattern *mark = PATTERN("\\[(?<word> RUN      |       OK |  FAILED  |  SKIPPED )] "
                                  "(?<instance>[^\\s,.]+\\.[^\\s,]+)(?=[\\s,]).*");
    const gsize length = strlen(text);
    g_autoptr(GHashTable) cases = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *running = NULL;
    Log log = {reading, program, cases, FALSE};
    guint at = 0;

    for (Match match; pattern_find(mark, text, length, at, &match); at = match_next(&match)) {
        g_autofree char *word = match_text(&match, "word");
        g_autofree char *instance = match_text(&match, "instance");
        g_autofree char *output = g_strndup(text + at, match.groups[0].start - at);
        /* With --gtest_brief, no line begins a test. Where a log has lost its middle, the output is another's. */
        const gboolean is_own = !running || g_str_equal(running, instance);

        g_clear_pointer(&running, g_free);
        if (strstr(word, "RUN"))
            running = g_steal_pointer(&instance);
        else if (strstr(word, "FAILED"))
            fail_in_log(&log, instance, is_own ? output : "", TRUE);
        else if (case_in(&log, instance)->outcome == HW_PASSED && strstr(word, "SKIPPED"))
            case_in(&log, instance)->outcome = HW_SKIPPED;
    }
    /* CTest cuts a long output, and then the test at the cut is not to blame. */
    if (running && !strstr(text + at, "test output was removed since it exceeds"))
        fail_in_log(&log, running, text + at, FALSE);
    return log.has_failure;
}
