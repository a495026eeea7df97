/* Boost.Test, by its readable log. A test's name is its path, such as suite/case/_0. */
#include "hw/runners/stream.h"
#include "tool/base/text.h"
#include <string.h>

#define ENTER_CASE "Entering test case \""
#define ENTER_SUITE "Entering test suite \""
#define LEAVE_CASE "Leaving test case \""
#define LEAVE_SUITE "Leaving test suite \""
#define LAST_LINE "Leaving test module \""
#define ERROR_LINE "error: in \""
#define SKIP_LINE "Test case \""
#define DEPENDENCY_LINE "Including test "

static const char *const test_ends[] = {LEAVE_CASE, NULL};
static const char *const marks[] = {ENTER_CASE, ENTER_SUITE, LEAVE_CASE,      LEAVE_SUITE, LAST_LINE,
                                    ERROR_LINE, SKIP_LINE,   DEPENDENCY_LINE, NULL};
static const char *const unset[] = {"BOOST_TEST_RUN_FILTERS", "BOOST_TEST_LOGGER",        "BOOST_TEST_LOG_SINK",
                                    "BOOST_TEST_RANDOM",      "BOOST_TEST_OUTPUT_FORMAT", "BOOST_TEST_RESULT_CODE",
                                    "BOOST_TEST_REPORT_SINK", "BOOST_TEST_SHOW_PROGRESS", NULL};

static HwWordRole role_of(const char *word, const char *previous)
{
    if (pattern_in(PATTERN("\\A(?:--run_test=|-t\\z)"), word) || g_str_equal(previous, "-t"))
        return HW_WORD_CHOOSES;
    return pattern_in(PATTERN("\\A(?:--(?:log_\\w+|logger|report_\\w+|(?:no_)?color_output|output_format|show_progress)"
                              "(?:=|\\z)|-[lfkrmeox]\\z)"),
                      word) ||
                   pattern_in(PATTERN("\\A-[lfkrmeo]\\z"), previous)
               ? HW_WORD_REPORTS
               : HW_WORD_OTHER;
}

/* The program's own arguments follow `--`, so these go first, after any subcommand. */
static void add_arguments(const HwJob *job, G_GNUC_UNUSED const char *report, GPtrArray *words)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GString) filter = g_string_new("--run_test=");

    hw_stream_take_over(job, role_of, words);
    if (hw_stream_shuffles(job, words, PATTERN("\\A--random")))
        hw_add_words(own, interned("--random=%u", job->shuffle), NULL);
    if (job->kind == HW_JOB_LIST)
        hw_add_words(own, "--list_content=DOT", NULL);
    else
        hw_add_words(own, "--log_format=HRF", "--log_level=test_suite", "--report_level=no", "--color_output=no", NULL);
    EACH (const char, test, job->tests)
        g_string_append_printf(filter, "%s%s%s", test_index ? ":" : "", job->kind == HW_JOB_WHOLE ? "!" : "", test);
    if (job->tests->len)
        hw_add_words(own, filter->str, NULL);

    guint at = 1;
    while (at < words->len && *(const char *)words->pdata[at] != '-')
        at++;
    EACH (char, word, own)
        g_ptr_array_insert(words, (int)(at + word_index), word);
}

static void leave_suite(GString *path)
{
    const char *slash = path->len ? g_strrstr_len(path->str, (gssize)path->len - 1, "/") : NULL;

    g_string_truncate(path, slash ? (gsize)(slash - path->str) + 1 : 0);
}

/* The graph shows every test, whatever the filter. One that is more than a path may choose any of them. */
static gboolean is_chosen(const HwJob *job, const char *test)
{
    const char *filter = job->keeps_choice ? hw_suite_filter(job->suite, job->target) : NULL;
    g_autofree char *path = pattern_capture(PATTERN("\\A(?:--run_test=)?([\\w/]+?)(?:/\\*)?\\z"), filter);
    guint filters = 0;

    for (char **word = job->suite->command; *word; word++)
        filters += g_str_has_prefix(*word, "--run_test=") || g_str_equal(*word, "-t");
    return !path || filters != 1 || (g_str_has_prefix(test, path) && strchr("/", test[strlen(path)]));
}

/* The graph has a line for each unit, and braces around a suite's members. Cases are numbered from 65536. */
static void read_listing(HwJob *job, G_GNUC_UNUSED const char *report)
{
    enum { FIRST_CASE = 0x10000 };
    g_auto(GStrv) lines = g_strsplit_set(job->kept_lines, "\n", -1);
    g_autoptr(GString) path = g_string_new(NULL);

    job->listing = hw_listing_new();
    for (char **text = lines; *text; text++) {
        g_autofree char *name = pattern_capture(PATTERN("^tu\\d+\\[shape=Mrecord.*?,label=\"([^|]*)\\|"), *text);
        g_autofree char *file = name ? pattern_capture(PATTERN("\\|(.*?)\\(\\d+\\)[|\"]"), *text) : NULL;
        g_autofree char *line = name ? pattern_capture(PATTERN("\\|.*?\\((\\d+)\\)[|\"]"), *text) : NULL;
        g_autofree char *test = g_strconcat(path->str, name, NULL);

        if (g_str_equal(*text, "}"))
            leave_suite(path);
        else if (name && g_ascii_strtoull(*text + strlen("tu"), NULL, 10) < FIRST_CASE)
            g_string_append_printf(path, "%s/", name);
        else if (name && is_chosen(job, test))
            hw_stream_list(job, test, file ? file : "", line ? line : "0");
    }
    if (!strstr(job->kept_lines, "digraph") && hw_job_is_clean(job))
        job->failure = g_strdup("the program wrote no graph of its tests: its Boost is older than 1.60, or its main() "
                                "drops the arguments");
}

static void read_error(const HwStream *stream, const char *line)
{
    const char *colon = strstr(line, "\": ");
    const char *detail = colon ? colon + strlen("\": ") : line;

    if (g_str_has_prefix(detail, "memory access violation") || g_str_has_prefix(detail, "signal: "))
        hw_stream_die(stream, detail);
    else
        hw_stream_conclude(stream, HW_FAILED, detail);
}

/* Choosing a test also runs the cases and suites that it `depends_on`. */
static void read_dependency(const HwStream *stream, const char *line)
{
    char *path = pattern_capture(PATTERN("\\A" DEPENDENCY_LINE "(?:case|suite) (.+?) as a dependency of "), line);

    if (path)
        g_ptr_array_add(stream->needed, path);
}

static double seconds_of(const char *line)
{
    const char *time = strstr(line, "testing time: ");
    char *unit = NULL;
    const double count = time ? g_ascii_strtod(time + strlen("testing time: "), &unit) : 0;

    return count / (unit && *unit == 'm' ? 1e3 : 1e6);
}

static void read_line(HwStream *stream, const char *line)
{
    const char *quote = strchrnul(line, '"');
    g_autofree char *name = *quote ? g_strndup(quote + 1, strcspn(quote + 1, "\"")) : g_strdup("");
    g_autofree char *test = g_strconcat(stream->path->str, name, NULL);

    if (g_str_has_prefix(line, ENTER_SUITE)) {
        g_string_append_printf(stream->path, "%s/", name);
    } else if (g_str_has_prefix(line, LEAVE_SUITE)) {
        leave_suite(stream->path);
    } else if (g_str_has_prefix(line, ENTER_CASE)) {
        hw_stream_begin(stream, test);
    } else if (g_str_has_prefix(line, LEAVE_CASE)) {
        hw_stream_end(stream, seconds_of(line));
    } else if (g_str_has_prefix(line, DEPENDENCY_LINE)) {
        read_dependency(stream, line);
    } else if (g_str_has_prefix(line, ERROR_LINE)) {
        read_error(stream, line);
    } else if (g_str_has_prefix(line, LAST_LINE)) {
        stream->finished = TRUE;
    } else if (strstr(line, "\" is skipped because ") && !g_str_has_suffix(line, "because disabled")) {
        hw_stream_begin(stream, name);
        hw_stream_conclude(stream, HW_SKIPPED, line);
        hw_stream_end(stream, 0);
    }
}

static void read_results(HwJob *job, G_GNUC_UNUSED const char *report)
{
    hw_stream_read(job, ENTER_CASE, read_line);
}

const HwRunner hw_runner_boost = {.name = "boost",
                                  .unset = unset,
                                  .heartbeat = ENTER_CASE,
                                  .test_ends = test_ends,
                                  .marks = marks,
                                  .failure_pattern = ERROR_LINE "(?<name>[^\"]+)\"",
                                  .lists_on_output = TRUE,
                                  .add_arguments = add_arguments,
                                  .read_listing = read_listing,
                                  .read_results = read_results,
                                  .test_of = hw_stream_test_of,
                                  .role_of = role_of};
