#include "hw/runners/stream.h"

#include <string.h>

static HwResult *running(const HwStream *stream)
{
    return stream->name ? g_hash_table_lookup(stream->job->results, stream->name) : NULL;
}

/* Filters cannot escape a `*`, and Catch2's ignore case. So a name can bring another test along, which harms only a run
 * that was to be of one test. */
static gboolean comes_along(const HwJob *job, const char *test)
{
    g_autofree char *name = g_ascii_strdown(test, -1);

    EACH (const char, wanted, job->tests) {
        g_autofree char *glob = g_ascii_strdown(wanted, -1);

        if (job->tests->len > 1 && g_pattern_match_simple(glob, name))
            return TRUE;
    }
    return FALSE;
}

void hw_stream_begin(HwStream *stream, const char *test)
{
    HwJob *job = stream->job;
    gpointer name = NULL;

    if (job->kind == HW_JOB_WHOLE && !g_hash_table_contains(job->results, test))
        hw_job_expect(job, test)->test = g_strdup(test);
    job->strays += !g_hash_table_lookup_extended(job->results, test, &name, NULL) && !comes_along(job, test) &&
                   !text_is_under(stream->needed, test);
    stream->name = name;
    stream->in_test = TRUE;
}

void hw_stream_conclude(const HwStream *stream, HwOutcome outcome, const char *detail)
{
    if (running(stream) && running(stream)->outcome != HW_FAILED)
        hw_job_conclude(stream->job, stream->name, outcome, "%s", detail);
}

void hw_stream_die(const HwStream *stream, const char *detail)
{
    hw_stream_conclude(stream, HW_FAILED, detail);
    stream->job->ended_in = stream->name;
}

void hw_stream_end(HwStream *stream, double seconds)
{
    HwResult *result = running(stream);

    if (result) {
        result->cases++;
        result->seconds += seconds;
    }
    if (result && result->outcome == HW_UNKNOWN)
        hw_stream_conclude(stream, HW_PASSED, "passed");
    stream->name = NULL;
    stream->in_test = FALSE;
}

static void read_sanitizer_report(const HwStream *stream, const char *report)
{
    hw_stream_conclude(stream, HW_FAILED, report);
    if (!stream->in_test && !stream->job->sanitizer_report)
        stream->job->sanitizer_report = g_strdup(report);
}

/* Nothing tells what else the process would have run. */
static void expect_the_rest(HwJob *job)
{
    g_autoptr(GList) tests = job->listing ? g_hash_table_get_keys(job->listing) : NULL;

    for (const GList *test = tests; test; test = test->next)
        if (!g_hash_table_contains(job->results, test->data))
            hw_job_expect(job, test->data)->test = g_strdup(test->data);
}

void hw_stream_read(HwJob *job, const char *heartbeat, void (*read_line)(HwStream *stream, const char *line))
{
    g_auto(GStrv) lines = g_strsplit_set(job->kept_lines, "\n", -1);
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GPtrArray) needed = strings_new();
    HwStream stream = {.job = job, .path = path, .needed = needed};
    guint begun = 0;

    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, heartbeat))
            stream.heartbeat = *line;
        if (g_str_has_prefix(*line, HW_SANITIZER_MARK))
            read_sanitizer_report(&stream, *line + strlen(HW_SANITIZER_MARK));
        else if (!job->ended_in)
            read_line(&stream, *line);
        if (g_str_has_prefix(*line, heartbeat) && !job->ended_in)
            hw_job_take_section(job, stream.name, begun++);
    }
    if (stream.name && !job->ended_in) {
        if (hw_job_is_clean(job))
            hw_job_conclude(job, stream.name, HW_VANISHED, "the process exited with 0 inside the test");
        else
            hw_job_conclude_failure(job, stream.name, "");
        job->ended_in = stream.name;
    }
    if (job->kind == HW_JOB_WHOLE && !stream.finished && !job->ended_in)
        expect_the_rest(job);
    EACH (const char, test, job->tests)
        if (stream.finished && job->kind == HW_JOB_TESTS &&
            ((const HwResult *)g_hash_table_lookup(job->results, test))->outcome == HW_UNKNOWN)
            hw_job_conclude(job, test, HW_ABSENT, "the program ran no test %s", test);
}

char *hw_stream_test_of(const char *instance)
{
    return g_strstrip(g_strdup(instance));
}

void hw_stream_list(HwJob *job, const char *test, const char *file, const char *line)
{
    hw_listing_add(job->listing, test, test);
    g_hash_table_insert(job->origins, g_strdup(test), g_strconcat(file, ":", line, NULL));
}

gboolean hw_stream_take_over(const HwJob *job, HwRoleOf role_of, GPtrArray *words)
{
    gboolean chooses = FALSE;

    for (guint i = words->len; i-- > 1;) {
        const HwWordRole role = role_of(words->pdata[i], i > 1 ? words->pdata[i - 1] : "");

        if (role == HW_WORD_REPORTS || (role == HW_WORD_CHOOSES && job->kind != HW_JOB_WHOLE && !job->keeps_choice))
            g_ptr_array_remove_index(words, i);
        else
            chooses |= role == HW_WORD_CHOOSES;
    }
    return chooses;
}

gboolean hw_stream_shuffles(const HwJob *job, const GPtrArray *words, const Pattern *own)
{
    EACH (const char, word, words)
        if (pattern_in(own, word))
            return FALSE;
    return job->shuffle != 0;
}
