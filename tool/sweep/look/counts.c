#include "tool/sweep/look/counts.h"

#include <string.h>

enum { PARTS_OF_A_STEP = 8 };

Count *counts_of(Counts *counts, const char *instance)
{
    Count *count = g_hash_table_lookup(counts->by_name, instance);

    if (count)
        return count;
    count = g_new0(Count, 1);
    count->test = count->instance = instance;
    g_ptr_array_add(counts->all, count);
    g_hash_table_insert(counts->by_name, (gpointer)instance, count);
    return count;
}

static void add_result(Count *count, const Observation *observation, const TestResult *result)
{
    Runs *runs = observation->job->whole ? &count->whole : &count->alone;
    const gboolean failed = result->outcome == OUTCOME_FAILED && g_strcmp0(result->detail, HW_NOT_IMPLEMENTED) != 0;

    count->test = result->instance_of ? result->instance_of : count->test;
    if (failed) {
        runs->failures += observation->runs;
        count->died |= result->died;
        count->hangs += result->died && observation->hung;
        count->detail = count->detail ? count->detail : result->detail;
        count->backend_down = count->backend_down ? count->backend_down : result->backend_down;
    } else if (result->outcome == OUTCOME_PASSED) {
        runs->passes += observation->runs;
    } else if (!observation->job->whole) {
        count->unclear++;
    }
    if (!observation->hung)
        count->seconds = (observation->job->whole ? result->seconds : observation->seconds) / observation->runs;
}

static void add_observation(Counts *counts, const Observation *observation)
{
    const Job *job = observation->job;
    gboolean died = FALSE;

    if (!job->whole && job->tests->len > 1) {
        g_hash_table_insert(counts->by_job, (gpointer)job_digest(job), (gpointer)observation);
        return;
    }
    EACH_IN (const TestResult, result, observation->results) {
        if (g_strcmp0(result->name, hw_suite_all_cases(counts->cell->suite)) == 0)
            counts->all_cases = result;
        else if (!job->whole || result->instance_of)
            add_result(counts_of(counts, result->name), observation, result);
        died |= result->died;
    }
    counts->wholes += job->whole && (!died || job->purpose != PURPOSE_CONTROL);
}

Counts *counts_new(const Cell *cell, const Record *record)
{
    Counts *counts = g_new0(Counts, 1);

    *counts = (Counts){.cell = cell,
                       .record = record_cell(record, cell->name),
                       .all = g_ptr_array_new_with_free_func(g_free),
                       .by_name = g_hash_table_new(NULL, NULL),
                       .by_job = g_hash_table_new(NULL, NULL)};
    EACH (const Observation, observation, record->observations)
        if (observation->job->cell == cell->name && observation->origin == FROM_THIS_SWEEP && !observation->failure &&
            (observation->job->purpose == PURPOSE_CONTROL || observation->job->purpose == PURPOSE_ALONE))
            add_observation(counts, observation);
    return counts;
}

void counts_free(Counts *counts)
{
    g_ptr_array_unref(counts->all);
    g_hash_table_unref(counts->by_name);
    g_hash_table_unref(counts->by_job);
    g_free(counts);
}

gboolean count_needs_company(const Count *count)
{
    return count->whole.failures && !count->whole.passes && count->alone.passes && !count->alone.failures;
}

static gboolean fails_in(const Observation *observation, const char *instance)
{
    EACH_IN (const TestResult, result, observation->results)
        if (result->name == instance && result->outcome == OUTCOME_FAILED)
            return TRUE;
    return FALSE;
}

/* Keeps the part of the suspects with which the test fails. FALSE if there is none, or runs are lacking. */
static gboolean narrow_suspects(const Counts *counts, const Count *count, GPtrArray *suspects, GPtrArray *jobs)
{
    const gsize room = MAX(hw_batch_bytes(counts->cell->target, counts->cell->suite) / 2, 1);
    gsize bytes = 0;

    EACH (const char, suspect, suspects)
        bytes += strlen(suspect) + 1;

    const guint parts = MIN(suspects->len, MAX(PARTS_OF_A_STEP, (guint)(bytes / room) + 1));
    for (guint part = 0; part < parts; part++) {
        g_autoptr(Job) job = job_new(PURPOSE_ALONE, counts->cell->name);

        for (guint i = suspects->len * part / parts; i < suspects->len * (part + 1) / parts; i++)
            interned_append(job->tests, suspects->pdata[i]);
        interned_append(job->tests, count->instance);

        const Observation *observation = g_hash_table_lookup(counts->by_job, job_digest(job));
        if (!observation) {
            g_ptr_array_add(jobs, job_ref(job));
        } else if (fails_in(observation, count->instance)) {
            g_ptr_array_set_size(suspects, 0);
            g_ptr_array_extend(suspects, job->tests, NULL, NULL);
            g_ptr_array_remove_index(suspects, suspects->len - 1);
            return TRUE;
        }
    }
    return FALSE;
}

const char *counts_find_culprit(const Counts *counts, const Count *count, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();

    EACH (const Count, other, counts->all)
        if (other != count && !other->died && other->whole.passes + other->whole.failures)
            interned_append(suspects, other->instance);
    while (narrow_suspects(counts, count, suspects, jobs))
        if (suspects->len == 1)
            return suspects->pdata[0];
    return NULL;
}
