/* JUnit XML. No writer signs it, so each is told by the attributes that it alone gives a suite or a case. One file may
 * have several: Meson copies GoogleTest's suites into its own. */
#include "hw/results/element.h"
#include "hw/results/reading.h"
#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

/* A <testcase>, and what all writers say of it alike. */
typedef struct {
    const HwElement *root, *suite, *element;
    const char *name, *classname;
    const HwElement *failure; /* its first <failure> or <error>, or NULL */
} Case;

static const char *message_of(const HwElement *element)
{
    return element ? hw_element_value(element, "message") : "";
}

static guint line_of(const HwElement *element)
{
    return (guint)g_ascii_strtoull(hw_element_value(element, "line"), NULL, 10);
}

/* Adds it as passed or skipped. A failure is left to the caller. */
static HwReportedCase *settle(HwReportedCase *reported, const Case *item)
{
    const char *status = hw_element_value(item->element, "status");

    hw_case_place(reported, hw_element_value(item->element, "file"), line_of(item->element));
    if (hw_element_child(item->element, "skipped") || g_str_equal(status, "notrun") ||
        g_str_equal(status, "disabled") || g_str_equal(hw_element_value(item->element, "result"), "skipped"))
        reported->outcome = HW_SKIPPED;
    return reported;
}

static void read_gtest(const HwReading *reading, const Case *item)
{
    const char *suite = *item->classname ? item->classname : hw_element_value(item->suite, "name");
    HwReportedCase *reported = settle(hw_gtest_case_add(reading, suite, item->name), item);

    if (item->failure)
        hw_gtest_case_fail(reported, item->failure->text->len ? item->failure->text->str : message_of(item->failure));
}

static HwReportedCase *add_with_sections(const HwReading *reading, HwFormat format, const Case *item)
{
    g_autofree char *test = pattern_capture(PATTERN("\\A(/?[^/]*)"), item->name);

    return settle(hw_case_add(reading, format, test, item->name), item);
}

/* A failure's text is `FAILED:`, the assertion and its messages, and `at file:line`. */
static void read_catch2(const HwReading *reading, const Case *item)
{
    HwReportedCase *reported = add_with_sections(reading, HW_FORMAT_CATCH2, item);

    if (!item->failure || strstr(message_of(hw_element_child(item->element, "skipped")), "!mayfail"))
        return;

    const char *text = item->failure->text->str;
    g_autofree char *place = pattern_capture(PATTERN("(?m)^at (.*)\\s*\\z"), text);
    g_autofree char *words = pattern_replace(PATTERN("(?m)\\A\\s*FAILED:|^at .*\\s*\\z"), text, "");
    hw_case_place_at(reported, place ? place : "");
    hw_case_fail(reported, words && *g_strstrip(words) ? words : message_of(item->failure));
}

/* A failure's text is `file:line:` and the assertion. That of an exception has no place. */
static void read_doctest(const HwReading *reading, const Case *item)
{
    HwReportedCase *reported = add_with_sections(reading, HW_FORMAT_DOCTEST, item);

    if (item->failure) {
        const char *text = item->failure->text->str;
        g_autofree char *words = pattern_replace(PATTERN("\\A\\s*+.*\\d\\)?:\\r?\\n"), text, "");

        if (g_str_equal(item->failure->name, "failure"))
            hw_case_place_at(reported, text);
        hw_case_fail(reported, words);
    }
    hw_case_place(reported, item->classname, 0);
}

/* Only a case that really failed has a note, which also spells its name with the spaces that it has. */
static void read_boost(const HwReading *reading, const Case *item)
{
    const char *note = strstr(hw_element_text(item->element, "system-err"), "Failures detected in:");
    g_autofree char *suites = g_strdelimit(g_strdup(item->classname), ".", '/');
    g_autofree char *path = g_strconcat(suites, *suites ? "/" : "", item->name, NULL);
    g_autofree char *spelled = pattern_capture(PATTERN("- test case: ([^\\r\\n]+)"), note);
    const char *test = spelled ? spelled : path;
    HwReportedCase *reported = settle(hw_case_add(reading, HW_FORMAT_BOOST, test, test), item);

    if (!note) {
        reported->outcome = item->failure ? HW_SKIPPED : reported->outcome;
        return;
    }

    g_autofree char *file = pattern_capture(PATTERN("- file: ([^\\r\\n]+)"), note);
    g_autofree char *words = pattern_capture(PATTERN("(?:STACK TRACE: -+\\s+|- message: )(.*)"),
                                             item->failure ? item->failure->text->str : "");
    hw_case_place(reported, file, pattern_number(PATTERN("- line: (\\d+)"), note));
    hw_case_fail(reported, words ? words : message_of(item->failure));
}

static char *last_line(const char *log)
{
    g_autofree char *text = g_strchomp(g_strdup(log));
    const char *end = strrchr(text, '\n');

    return g_strdup(end ? end + 1 : text);
}

/* A case that is a whole process. If GoogleTest's output shows which tests failed in it, those stand in its place. */
static void read_process(const HwReading *reading, HwFormat format, const char *test, const Case *item)
{
    const HwElement *holder = format == HW_FORMAT_BAZEL ? item->suite : item->element;

    if (!item->failure) {
        settle(hw_case_add(reading, format, test, item->name), item);
        return;
    }

    g_autofree char *streams =
        g_strconcat(hw_element_text(holder, "system-out"), "\n", hw_element_text(holder, "system-err"), "\n", NULL);
    g_autofree char *log = hw_log_plain(streams);
    if (hw_gtest_read_log(reading, test, log))
        return;

    /* Bazel's own lines end with a rule. */
    Match rule;
    const gboolean has_rule =
        format == HW_FORMAT_BAZEL && pattern_find(PATTERN("-----\\r?\\n"), log, strlen(log), 0, &rule);
    const char *output = has_rule ? log + rule.groups[0].end : log;
    g_autofree char *line = hw_log_failure(output);
    g_autofree char *last = last_line(output);
    const char *message = message_of(item->failure);
    const gboolean tells = *message && !g_str_equal(message, "Failed");
    hw_case_fail(settle(hw_case_add(reading, format, test, item->name), item), line ? line : tells ? message : last);
}

/* A name is `project:suite / test`. For a test that speaks TAP, the suite has that, and the cases are numbered. */
static void read_meson(const HwReading *reading, const Case *item)
{
    const char *dot = strchr(item->classname, '.');
    const char *name = dot && pattern_in(PATTERN("\\A\\d+(?: |\\z)"), item->name) ? dot + 1 : item->name;
    const char *slash = strstr(name, " / ");

    read_process(reading, HW_FORMAT_MESON, slash ? slash + strlen(" / ") : name, item);
}

/* The case has the program's path and its shard. Only the log has the label. */
static void read_bazel(const HwReading *reading, const Case *item)
{
    g_autofree char *label =
        pattern_capture(PATTERN("(?m)^Executing tests from @*(\\S+)"), hw_element_text(item->suite, "system-out"));
    g_autofree char *path = pattern_replace(PATTERN("_shard_\\d+/\\d+\\z"), item->name, "");

    read_process(reading, HW_FORMAT_BAZEL, label ? label : path ? path : item->name, item);
}

static void read_other(const HwReading *reading, const Case *item)
{
    g_autofree char *name = g_strconcat(item->classname, *item->classname ? "." : "", item->name, NULL);
    HwReportedCase *reported = settle(hw_case_add(reading, HW_FORMAT_JUNIT, name, name), item);

    if (item->failure)
        hw_case_fail(reported, *message_of(item->failure) ? message_of(item->failure) : item->failure->text->str);
}

static void read_case(const HwReading *reading, const Case *item)
{
    const HwElement *suite = item->suite;
    const gboolean has_status = hw_element_has(item->element, "status");

    if (g_str_equal(hw_element_value(suite, "hostname"), "tbd"))
        read_catch2(reading, item);
    else if (hw_element_has(suite, "doctest_version") || (has_status && !hw_element_has(suite, "disabled") &&
                                                          pattern_in(PATTERN("\\.[ch]\\w*\\z"), item->classname)))
        read_doctest(reading, item);
    else if (hw_element_has(suite, "id") && hw_element_has(item->element, "assertions") &&
             !hw_element_has(suite, "timestamp"))
        read_boost(reading, item);
    else if (has_status && hw_element_has(suite, "disabled") && hw_element_has(suite, "hostname"))
        read_process(reading, HW_FORMAT_CTEST, item->name, item);
    else if (has_status && hw_element_has(suite, "disabled"))
        read_gtest(reading, item);
    else if (has_status && hw_element_has(item->element, "duration") && !*item->classname)
        read_bazel(reading, item);
    else if (hw_element_has(item->root, "errors") && !hw_element_has(item->root, "name") &&
             !hw_element_has(suite, "timestamp") && g_str_equal(item->classname, hw_element_value(suite, "name")))
        read_meson(reading, item);
    else
        read_other(reading, item);
}

static const HwElement *failure_in(const HwElement *element)
{
    EACH (const HwElement, child, element->children)
        if (g_str_equal(child->name, "failure") || g_str_equal(child->name, "error"))
            return child;
    return NULL;
}

/* Suites may lie in suites. */
static void read_suite(const HwReading *reading, const HwElement *root, const HwElement *suite)
{
    EACH (const HwElement, child, suite->children) {
        if (g_str_equal(child->name, "testcase"))
            read_case(reading, &(Case){root, suite, child, hw_element_value(child, "name"),
                                       hw_element_value(child, "classname"), failure_in(child)});
        else
            read_suite(reading, root, child);
    }
}

gboolean hw_junit_read(const HwReading *reading, const char *text, GError **error)
{
    g_autoptr(HwElement) document = hw_element_parse(reading->origin, text, error);

    if (!document)
        return FALSE;
    EACH (const HwElement, root, document->children)
        read_suite(reading, root, root);
    return TRUE;
}
