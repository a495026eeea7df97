#include "tool/sweep/proof/review.h"

#include "tool/sweep/proof/narrowing.h"

static gboolean proved_flaky(const Review *review, const Change *change)
{
    const Blame *blame = g_hash_table_lookup(review->blames, change->id);

    return change->was_flaky || g_hash_table_contains(review->record->flaky, change->id) || (blame && blame->flaky);
}

static const char *comment_of(const Change *change)
{
    return change->finding ? change->finding->comment : NULL;
}

static void assess_all(Review *review)
{
    g_autoptr(GHashTable) flaky_comments = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (const Change, change, review->input->changes)
        if (comment_of(change) && proved_flaky(review, change))
            g_hash_table_add(flaky_comments, (gpointer)comment_of(change));
    EACH (const Change, change, review->input->changes) {
        const gboolean suspect = change_may_be_flaky(change) ||
                                 (comment_of(change) && g_hash_table_contains(flaky_comments, comment_of(change)));
        Assessment *assessment = assess(review->input, review->record, change, suspect);

        narrowing_assess(assessment);
        g_ptr_array_add(review->assessments, assessment);
    }
}

Review *review_new(const SweepInput *input, const Record *record)
{
    Review *review = g_new0(Review, 1);

    *review = (Review){
        .input = input,
        .record = record,
        .blames = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .unprobed = g_hash_table_new(NULL, NULL),
        .plain = g_ptr_array_new(),
        .isolating = jobs_new(),
        .assessments = g_ptr_array_new_with_free_func((GDestroyNotify)assessment_free),
    };
    blame_builds(review);
    EACH (const Observation, observation, record->gatherings)
        if (observation->job->purpose == PURPOSE_TOGETHER && !observation->failure)
            blame_run(review, observation, observation_index);
    assess_all(review);
    return review;
}

void review_free(Review *review)
{
    g_hash_table_unref(review->blames);
    g_hash_table_unref(review->unprobed);
    g_ptr_array_unref(review->plain);
    g_ptr_array_unref(review->isolating);
    g_ptr_array_unref(review->assessments);
    g_free(review);
}
