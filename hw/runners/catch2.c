/* Catch2 2 and 3, by their XML reporter. The two differ only in how they list their tests. */
#include "hw/runners/stream.h"
#include "hw/runners/xml.h"
#include "tool/base/text.h"
#include <string.h>

#define TEST_LINE "<TestCase name="
#define RESULT_LINE "<OverallResult "
#define FAILED_LINE "<Expression success=\"false\""
#define FATAL_LINE "<FatalErrorCondition"
#define LAST_LINE "</Catch"
#define REPORT_OPTION "(?:-[rodv]|--(?:reporter|out|durations|verbosity|shard-count|shard-index))"
#define SPECIAL "\\,[]\"~"

static const char *const test_ends[] = {"</TestCase>", NULL};
static const char *const marks[] = {TEST_LINE,  RESULT_LINE, FAILED_LINE, "<Failure", "<Exception",
                                    FATAL_LINE, "<Skip",     LAST_LINE,   NULL};
static const char *const unset[] = {"BAZEL_TEST",       "TESTBRIDGE_TEST_ONLY", "TEST_TOTAL_SHARDS",
                                    "TEST_SHARD_INDEX", "XML_OUTPUT_FILE",      NULL};

/* A word chooses tests unless it is an option, or follows one that may take a value. catch_discover_tests puts an
 * option and its value into one word. */
static HwWordRole role_of(const char *word, const char *previous)
{
    if (pattern_in(PATTERN("\\A(?:" REPORT_OPTION "(?:[=: ]|\\z)|(?:-s|--success)\\z)"), word) ||
        pattern_in(PATTERN("\\A" REPORT_OPTION "\\z"), previous))
        return HW_WORD_REPORTS;
    return *word == '-' ||
                   pattern_in(PATTERN("\\A(?!(?:-[sbeia#]|--(?:success|break|nothrow|invisibles|abort|"
                                      "filenames-as-tags|skip-benchmarks|allow-running-no-tests))\\z)-[^= ]*\\z"),
                              previous)
               ? HW_WORD_OTHER
               : HW_WORD_CHOOSES;
}

/* In quotes, a name may begin with a dash. */
static char *spec_of(const GPtrArray *tests, const char *before, const char *between)
{
    GString *spec = g_string_new(NULL);

    EACH (const char, test, tests) {
        g_autofree char *name = text_escape(test, SPECIAL);

        g_string_append_printf(spec, "%s%s\"%s\"", spec->len ? between : "", before, name);
    }
    return g_string_free(spec, FALSE);
}

/* Makes the suite's own choice one word, which takes a hidden test if it would take it once it is no longer hidden. */
static void unhide_choice(GPtrArray *words)
{
    g_autoptr(GString) choice = g_string_new(NULL);

    for (guint i = words->len; i-- > 1;) {
        if (role_of(words->pdata[i], i > 1 ? words->pdata[i - 1] : "") == HW_WORD_CHOOSES) {
            g_string_prepend(g_string_prepend_c(choice, ' '), words->pdata[i]);
            g_ptr_array_remove_index(words, i);
        }
    }

    g_autofree char *plain = pattern_replace(PATTERN("~\\[(?:\\.|!hide)]"), choice->str, "");

    /* An alternative that only excludes takes no hidden test. */
    g_ptr_array_add(words, pattern_replace(PATTERN("(\\A|(?<!\\\\),) *(?=[~,]|\\z)"), plain, "${1}\"*\""));
}

/* A comma parts the alternatives of the suite's choice, and each has to leave the tests out. An alternative goes on
 * over several words, while a name without quotes takes in the rest of its word. */
static void leave_out(const GPtrArray *tests, GPtrArray *words)
{
    g_autofree char *without = spec_of(tests, "~", "");

    for (guint i = words->len; i-- > 1;) {
        char *word = words->pdata[i];

        if (role_of(word, i > 1 ? words->pdata[i - 1] : "") != HW_WORD_CHOOSES)
            continue;
        for (gsize at = strlen(word); at-- > 1;) {
            if (word[at] == ',' && word[at - 1] != '\\') {
                g_ptr_array_insert(words, (int)i + 1, g_strdup(word + at));
                g_ptr_array_insert(words, (int)i + 1, g_strdup(without));
                word[at] = '\0';
            }
        }
    }
    hw_add_words(words, without, NULL);
}

static void add_arguments(const HwJob *job, G_GNUC_UNUSED const char *report, GPtrArray *words)
{
    const gboolean chooses = hw_stream_take_over(job, role_of, words);

    if (job->kind == HW_JOB_LIST && chooses)
        unhide_choice(words);
    else if (job->kind == HW_JOB_LIST)
        hw_add_words(words, "*", NULL);
    if (job->kind == HW_JOB_LIST && job->second_try)
        hw_add_words(words, "--list-test-names-only", "--verbosity", "high", NULL);
    else if (job->kind == HW_JOB_LIST)
        hw_add_words(words, "--list-tests", "--reporter", "xml", NULL);
    else
        hw_add_words(words, "--reporter", "xml", "--durations", "yes", NULL);
    if (hw_stream_shuffles(job, words, PATTERN("\\A--(?:order|rng-seed)")))
        hw_add_words(words, "--order", "rand", "--rng-seed", interned("%u", job->shuffle), NULL);
    if (job->kind == HW_JOB_TESTS)
        g_ptr_array_add(words, spec_of(job->tests, "", ","));
    if (job->kind != HW_JOB_WHOLE || !job->tests->len)
        return;
    /* In version 2, any choice brings the hidden tests in. */
    if (!chooses)
        hw_add_words(words, "~[.]", NULL);
    leave_out(job->tests, words);
}

/* Version 2 prints `name<tab>@file:line`, or `file(line)`, and exits with their number. */
static void read_names(HwJob *job)
{
    enum { HIGHEST_STATUS = 255 };
    g_auto(GStrv) lines = g_strsplit_set(job->kept_lines, "\n", -1);
    guint count = 0;

    for (char **text = lines; *text; text++) {
        g_autofree char *name = pattern_capture(PATTERN("^(?|\"(#.*)\"|(.*))\\t@"), *text);
        g_autofree char *file = pattern_capture(PATTERN("\\t@(.*)[:(]\\d+\\)?$"), *text);
        g_autofree char *line = pattern_capture(PATTERN("[:(](\\d+)\\)?$"), *text);

        if (name && file && line) {
            hw_stream_list(job, g_strstrip(name), file, line);
            count++;
        }
    }
    if (job->status == (int)MIN(count, HIGHEST_STATUS) || job->status == (int)(count & HIGHEST_STATUS))
        job->status = 0;
}

static void read_matching_tests(HwJob *job)
{
    for (const char *at = job->kept_lines; (at = strstr(at, "<TestCase>")); at++) {
        g_auto(HwXml) test = hw_xml_read(at);

        if (test.closed)
            hw_stream_list(job, hw_xml_value(&test, "Name"), hw_xml_value(&test, "File"), hw_xml_value(&test, "Line"));
    }
}

static void read_listing(HwJob *job, G_GNUC_UNUSED const char *report)
{
    job->listing = hw_listing_new();
    (job->second_try ? read_names : read_matching_tests)(job);
    if (strstr(job->kept_lines, "assertions in") || strstr(job->kept_lines, "assertions:"))
        job->failure = g_strdup("asked to list its tests, the program ran them: its main() has to hand argc and argv "
                                "to Catch::Session");
}

static gboolean lists_otherwise(const HwJob *job)
{
    return !strstr(job->kept_lines, "<MatchingTests");
}

static void read_line(HwStream *stream, const char *line)
{
    g_auto(HwXml) tag = hw_xml_read(line);

    if (g_str_has_prefix(line, TEST_LINE)) {
        g_autofree char *name = hw_stream_test_of(hw_xml_value(&tag, "name"));

        hw_stream_begin(stream, name);
    } else if (g_str_has_prefix(line, RESULT_LINE)) {
        if (!g_str_equal(hw_xml_value(&tag, "success"), "true"))
            hw_stream_conclude(stream, HW_FAILED, "no assertion failed, but Catch2 takes the test as failed");
        hw_stream_end(stream, g_ascii_strtod(hw_xml_value(&tag, "durationInSeconds"), NULL));
    } else if (g_str_has_prefix(line, LAST_LINE)) {
        stream->finished = TRUE;
    } else if (g_str_has_prefix(line, "<Skip")) {
        hw_stream_conclude(stream, HW_SKIPPED, "it was skipped");
    } else if (*line) {
        g_autofree char *detail = hw_xml_detail(stream->job, stream->heartbeat, line);

        if (g_str_has_prefix(line, FATAL_LINE))
            hw_stream_die(stream, detail);
        else
            hw_stream_conclude(stream, HW_FAILED, detail);
    }
}

static void read_results(HwJob *job, G_GNUC_UNUSED const char *report)
{
    hw_stream_read(job, TEST_LINE, read_line);
}

const HwRunner hw_runner_catch2 = {
    .name = "catch2",
    .unset = unset,
    .heartbeat = TEST_LINE,
    .test_ends = test_ends,
    .marks = marks,
    .failure_pattern = "^-{40,}\\R(?<name>\\S.*)\\R(?:.*\\R){0,9}?-{40,}\\R.*\\R\\.{40,}\\R\\R.*: FAILED:",
    .lists_on_output = TRUE,
    .add_arguments = add_arguments,
    .read_listing = read_listing,
    .lists_otherwise = lists_otherwise,
    .read_results = read_results,
    .test_of = hw_stream_test_of,
    .role_of = role_of};
