/* Decides what one process proves about one test. */
#include "tool/kinds/probe.h"
#include "tool/sweep/trials.h"
#include <string.h>

struct JobReading {
    const HwJob *job;
    GHashTable *by_test; /* test or instance -> GPtrArray of HwHit; "" for hits outside any test */
    GHashTable *labels;  /* every label of the process */
    GHashTable *unnamed; /* those reached outside any test */
    GString *reached, *detail;
    gboolean unnamed_told;
};

static void file_hit(GHashTable *by_test, const char *name, const HwHit *hit)
{
    GPtrArray *hits = g_hash_table_lookup(by_test, name);

    if (!hits) {
        hits = g_ptr_array_new();
        g_hash_table_insert(by_test, (gpointer)name, hits);
    }
    g_ptr_array_add(hits, (gpointer)hit);
}

JobReading *job_reading_new(const HwJob *job)
{
    JobReading *reading = g_new0(JobReading, 1);

    *reading = (JobReading){job,
                            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
                            g_hash_table_new(g_str_hash, g_str_equal),
                            g_hash_table_new(g_str_hash, g_str_equal),
                            g_string_new(NULL),
                            g_string_new(NULL),
                            FALSE};
    EACH (const HwHit, hit, job->hits) {
        file_hit(reading->by_test, hit->test, hit);
        if (!g_str_equal(hit->test, hit->instance))
            file_hit(reading->by_test, hit->instance, hit);
        g_hash_table_add(reading->labels, hit->label);
        if (!*hit->test)
            g_hash_table_add(reading->unnamed, hit->label);
    }
    return reading;
}

void job_reading_free(JobReading *reading)
{
    g_hash_table_unref(reading->by_test);
    g_hash_table_unref(reading->labels);
    g_hash_table_unref(reading->unnamed);
    g_string_free(reading->reached, TRUE);
    g_string_free(reading->detail, TRUE);
    g_free(reading);
}

/* Whether some instance hit `first` and never `then`. */
static gboolean stopped_between(const GPtrArray *hits, const char *first, const char *then)
{
    g_autoptr(GHashTable) arrived = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (const HwHit, hit, hits)
        if (g_str_equal(hit->label, then))
            g_hash_table_add(arrived, hit->instance);
    EACH (const HwHit, hit, hits)
        if (g_str_equal(hit->label, first) && !g_hash_table_contains(arrived, hit->instance))
            return TRUE;
    return FALSE;
}

static gboolean has_label(const char *labels, const char *label)
{
    for (const char *at = labels; *at && (at = strstr(at, label)); at++)
        if ((at == labels || at[-1] == ' ') && at[strlen(label)] == ' ')
            return TRUE;
    return FALSE;
}

gboolean trial_reached(const Trial *trial, const char *label)
{
    return trial->labels && has_label(trial->labels, label);
}

static void collect_labels(JobReading *reading, const GPtrArray *hits, const char *wanted)
{
    g_string_truncate(reading->reached, 0);
    EACH (const HwHit, hit, hits) {
        g_autofree char *id = g_strndup(hit->label, strcspn(hit->label, "."));

        /* Of #if twins of a variable, only the one that was compiled has been initialised. */
        if (g_hash_table_contains(reading->labels, id) && !has_label(reading->reached->str, hit->label))
            g_string_append_printf(reading->reached, "%s ", hit->label);
    }
    if (wanted && g_hash_table_contains(reading->unnamed, wanted))
        g_string_append_printf(reading->reached, "%s ", wanted);
}

/* One observed test of each process also carries what was reached outside all of them. */
static void add_unnamed(JobReading *reading)
{
    g_autoptr(GList) labels = reading->unnamed_told ? NULL : g_hash_table_get_keys(reading->unnamed);

    for (const GList *label = labels; label; label = label->next)
        g_string_append_printf(reading->reached, OUTSIDE_TESTS "%s ", (const char *)label->data);
    reading->unnamed_told = TRUE;
}

static void judge_pass(const GPtrArray *hits, const char *label, Run *run)
{
    if (stopped_between(hits, PROBE_ENTER, PROBE_CHECK)) {
        run->outcome = OUTCOME_HOLLOW;
        run->detail = "it passed without checking anything: its body is empty, or its assertions were bypassed";
    } else if (stopped_between(hits, PROBE_DEATH_TRY, PROBE_DEATH_RAN)) {
        run->outcome = OUTCOME_HOLLOW;
        run->detail = "a death test's child process died before it got to its statement";
    } else if (label && !has_label(run->labels, label)) {
        run->outcome = OUTCOME_UNREACHED;
        run->detail = "the test passed, but this place was not reached";
    }
}

gboolean job_reading_run(JobReading *reading, const char *test, const char *label, Run *run)
{
    static const Outcome outcomes[] = {
        [HW_UNKNOWN] = OUTCOME_UNCLEAR, [HW_PASSED] = OUTCOME_PASSED, [HW_FAILED] = OUTCOME_FAILED,
        [HW_SKIPPED] = OUTCOME_SKIPPED, [HW_ABSENT] = OUTCOME_ABSENT, [HW_VANISHED] = OUTCOME_UNCLEAR,
    };
    static const GPtrArray none = {0};
    const HwJob *job = reading->job;
    const HwResult *result = g_hash_table_lookup(job->results, test);
    const GPtrArray *hits = g_hash_table_lookup(reading->by_test, hw_suite_lists(job->suite) ? test : "");
    const gboolean clean = hw_job_is_clean(job);
    const gboolean told = result->outcome != HW_UNKNOWN && (result->outcome != HW_PASSED || clean);

    collect_labels(reading, hits ? hits : &none, label);
    if (!label && hw_suite_lists(job->suite) && (told || job->tests->len == 1))
        add_unnamed(reading);
    run->outcome = outcomes[result->outcome];
    run->cases = result->cases;
    run->detail = result->detail;
    run->labels = reading->reached->str;
    if (result->outcome == HW_PASSED && clean)
        judge_pass(hits ? hits : &none, label, run);
    if (told)
        return TRUE;

    g_autofree char *ending = hw_job_ending(job);
    g_string_printf(reading->detail, "%sthe process %s%s", result->outcome == HW_PASSED ? "it passed, but then " : "",
                    ending, clean ? ", but left no report" : "");
    run->outcome = clean ? OUTCOME_UNCLEAR : OUTCOME_FAILED;
    run->detail = reading->detail->str;
    return job->tests->len == 1;
}
