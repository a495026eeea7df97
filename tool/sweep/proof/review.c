#include "tool/sweep/proof/review.h"

void review_blame(Review *review, const char *finding, Blame blame)
{
    if (!g_hash_table_contains(review->blames, finding))
        g_hash_table_insert(review->blames, (gpointer)finding, g_memdup2(&blame, sizeof blame));
}

const Assessment *review_assessment(const Review *review, const char *finding)
{
    return review->assessments->pdata[sweep_input_index(review->input, finding)];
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
        if (!observation && (asked->key == job->key || job->purpose == PURPOSE_BUILD)) {
            job_unref(job);
            return NULL;
        }
    if (observation)
        job_unref(job);
    else
        g_ptr_array_add(review->isolating, job);
    return observation;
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

static gboolean proved_flaky(const Review *review, const Change *change)
{
    const Blame *blame = g_hash_table_lookup(review->blames, change->id);

    return change->was_flaky || g_hash_table_contains(review->record->flaky, change->id) || (blame && blame->flaky);
}

static void assess_all(Review *review)
{
    g_autoptr(GHashTable) flaky_comments = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (const Change, change, review->input->changes)
        if (change->finding->comment && proved_flaky(review, change))
            g_hash_table_add(flaky_comments, change->finding->comment);
    EACH (const Change, change, review->input->changes) {
        const Finding *finding = change->finding;
        const gboolean suspect = finding->says_flaky || change->was_flaky ||
                                 (finding->comment && g_hash_table_contains(flaky_comments, finding->comment));

        g_ptr_array_add(review->assessments, assess(review->input, review->record, change, suspect));
    }
}

Review *review_new(const SweepInput *input, const Record *record)
{
    Review *review = g_new0(Review, 1);

    *review = (Review){.input = input,
                       .record = record,
                       .blames = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       .unprobed = g_hash_table_new(NULL, NULL),
                       .plain = g_ptr_array_new(),
                       .isolating = jobs_new(),
                       .assessments = g_ptr_array_new_with_free_func((GDestroyNotify)assessment_free),
                       .cleanup = g_array_new(FALSE, FALSE, sizeof(Member)),
                       .confirming = jobs_new()};
    blame_builds(review);
    EACH (const Observation, observation, record->gatherings)
        if (observation->job->purpose == PURPOSE_TOGETHER && !observation->failure)
            blame_run(review, observation, observation_index);
    assess_all(review);
    confirm_plan(review);
    return review;
}

void review_free(Review *review)
{
    g_hash_table_unref(review->blames);
    g_hash_table_unref(review->unprobed);
    g_ptr_array_unref(review->plain);
    g_ptr_array_unref(review->isolating);
    g_ptr_array_unref(review->assessments);
    g_array_unref(review->cleanup);
    g_ptr_array_unref(review->confirming);
    g_free(review);
}
