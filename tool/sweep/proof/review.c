#include "tool/sweep/proof/review.h"

#include "tool/sweep/proof/green.h"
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

/* The suite in a test's name, or else `file`. Catch2 and doctest name their tests with sentences. */
static const char *group_of(const char *test, const char *file)
{
    g_autofree char *suite =
        pattern_capture(PATTERN("\\A(?|(?:\\w+/)?(?:DISABLED_)?(\\w+)(?:/\\d+)?\\.\\S+|([\\w/]+)/\\w+)\\z"), test);

    return intern(suite ? suite : file);
}

/* NULL for a list's entry, and for all else that has no test around it. */
static const char *group_of_change(const Change *change)
{
    const Finding *finding = change->finding;

    return finding && finding->test ? group_of(finding->test, finding->file) : NULL;
}

/* The comments and the groups of what has proved flaky, and the groups in which a test has hung. */
static GHashTable *signs_of_trouble(const Review *review)
{
    g_autoptr(GList) hung = g_hash_table_get_keys(review->record->hung);
    GHashTable *signs = g_hash_table_new(NULL, NULL);

    EACH (const Change, change, review->input->changes) {
        if (proved_flaky(review, change))
            g_hash_table_add(signs, (gpointer)intern(comment_of(change)));
        if (proved_flaky(review, change) || g_hash_table_contains(review->record->hung, change->id))
            g_hash_table_add(signs, (gpointer)group_of_change(change));
    }
    for (const GList *test = hung; test; test = test->next)
        g_hash_table_add(signs, (gpointer)group_of(test->data, NULL));
    g_hash_table_remove(signs, NULL);
    return signs;
}

static void assess_all(Review *review)
{
    g_autoptr(GHashTable) signs = signs_of_trouble(review);

    EACH (const Change, change, review->input->changes) {
        const gboolean suspect =
            change_may_be_flaky(change) ||
            (g_hash_table_size(signs) && (g_hash_table_contains(signs, intern(comment_of(change))) ||
                                          g_hash_table_contains(signs, group_of_change(change))));
        Assessment *assessment = assess(review->input, review->record, change, suspect);

        narrowing_assess(assessment);
        g_ptr_array_add(review->assessments, assessment);
    }
}

static gboolean runs_all_cases(const Review *review, const Job *job)
{
    return !job->whole && !job->trials->len && hw_suite_all_cases(sweep_input_cell(review->input, job->cell)->suite);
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
    blame_brought_in(review);
    EACH (const Observation, observation, record->gatherings) {
        const gboolean ran_together = observation->job->purpose == PURPOSE_TOGETHER && !observation->failure;

        if (ran_together && runs_all_cases(review, observation->job))
            blame_all_cases(review, observation);
        else if (ran_together)
            blame_run(review, observation, observation_index);
        else if (observation->job->purpose == PURPOSE_CHECK)
            blame_check(review, observation);
    }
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
