/* What blame_builds.c and blame_runs.c share: blames, and the search for one member among many. */
#include "tool/sweep/proof/review.h"

void review_blame(Review *review, const char *change, Blame blame)
{
    if (!g_hash_table_contains(review->blames, change))
        g_hash_table_insert(review->blames, (gpointer)change, g_memdup2(&blame, sizeof blame));
}

const Assessment *review_assessment(const Review *review, const char *change)
{
    return review->assessments->pdata[sweep_input_index(review->input, change)];
}

Job *review_job(Purpose purpose, gboolean cleaned, const GArray *members, const GPtrArray *plain)
{
    Job *job = job_new(purpose, NULL);

    job->cleaned = cleaned;
    g_array_append_vals(job->members, members->data, members->len);
    if (plain)
        g_ptr_array_extend(job->plain, (GPtrArray *)plain, NULL, NULL);
    job->key = job_digest(job);
    return job;
}

const Observation *review_isolate(Review *review, Job *job)
{
    const Observation *observation = record_find(review->record, job->key);

    job->isolates = TRUE;
    EACH (const Job, asked, review->isolating)
        if (!observation && (asked->key == job->key || !job->cell || !asked->cell)) {
            job_unref(job);
            return NULL;
        }
    if (observation)
        job_unref(job);
    else
        g_ptr_array_add(review->isolating, job);
    return observation;
}

const Observation *review_isolate_on(Review *review, Job *build, Job *run)
{
    g_autoptr(Job) own_build = build;
    const Observation *built = record_find(review->record, build->key);

    if (record_find(review->record, run->key) || review->record->in_place == build->key)
        return review_isolate(review, run);
    job_unref(run);
    if (built && built->failure)
        return built;
    build->isolates = TRUE;
    if (!review->isolating->len)
        g_ptr_array_add(review->isolating, g_steal_pointer(&own_build));
    return NULL;
}

int review_bisect(guint count, int (*is_bad)(guint step, gpointer data), gpointer data)
{
    guint low = 0;
    guint high = count;

    while (low < high) {
        const guint middle = (low + high) / 2;
        const int bad = is_bad(middle, data);

        if (bad < 0)
            return -1;
        if (bad)
            high = middle;
        else
            low = middle + 1;
    }
    return (int)high;
}
