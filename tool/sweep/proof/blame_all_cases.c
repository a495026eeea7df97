/* A model runner has no control run of all its cases, since that takes long. So when they fail together in the
 * confirming build, the unchanged commit is built to excuse that, and then more and more of the cleanup. */
#include "tool/sweep/proof/review.h"

typedef struct {
    Review *review;
    const Job *root;
    const TestResult *unchanged;
} Isolation;

/* How a run of all cases went worse than `before`, which may be NULL for one that passed. NULL if it did not. */
static const char *harm_in(const Observation *run, const TestResult *before)
{
    if (run->failure || !run->results->len)
        return run->failure ? run->failure : "it left no result";

    const TestResult *now = &g_array_index(run->results, TestResult, 0);
    g_auto(GStrv) failed = g_strsplit(now->failed ? now->failed : "", "\n", -1);
    g_auto(GStrv) known = g_strsplit(before && before->failed ? before->failed : "", "\n", -1);

    for (char **name = failed; *name; name++)
        if (!g_strv_contains((const char *const *)known, *name))
            return interned("%s fails: %s", *name, now->detail);

    const gboolean ended_so_before =
        before && !*known && before->outcome == now->outcome && g_strcmp0(before->detail, HW_NOT_IMPLEMENTED) != 0;
    return run->abrupt && !*failed && !ended_so_before ? now->detail : NULL;
}

static Job *run_named(const Job *root, const char *name)
{
    Job *run = job_new(PURPOSE_TOGETHER, root->cell);

    run->key = interned("%s/%s", root->key, name);
    run->cleaned = TRUE;
    g_ptr_array_extend(run->tests, root->tests, NULL, NULL);
    return run;
}

/* With the first `count` members. NULL while a job is lacking. */
static const Observation *run_with(const Isolation *isolation, guint count)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    Job *build = review_job(PURPOSE_BUILD, TRUE, g_array_append_vals(members, isolation->root->members->data, count),
                            isolation->review->plain);

    return review_isolate_on(isolation->review, build, run_named(isolation->root, interned("%u", count)));
}

static int does_harm_with(guint count, gpointer data)
{
    const Isolation *isolation = data;
    const Observation *run = count ? run_with(isolation, count) : NULL;

    return !count ? 0 : run ? harm_in(run, isolation->unchanged) != NULL : -1;
}

void blame_all_cases(Review *review, const Observation *observation)
{
    const Job *root = observation->job;
    Isolation isolation = {review, root, NULL};
    const Observation *again = observation->origin == FROM_THIS_SWEEP && harm_in(observation, NULL)
                                   ? review_isolate(review, run_named(root, "again"))
                                   : NULL;
    const Observation *unchanged = again && harm_in(again, NULL) ? run_with(&isolation, 0) : NULL;

    if (!unchanged)
        return;
    isolation.unchanged =
        unchanged->results->len && !unchanged->failure ? &g_array_index(unchanged->results, TestResult, 0) : NULL;

    const char *harm = harm_in(observation, isolation.unchanged) ? harm_in(again, isolation.unchanged) : NULL;
    const int count = harm ? review_bisect(root->members->len, does_harm_with, &isolation) : 0;
    g_autofree char *shown = text_line(harm ? harm : "", LONGEST_DETAIL);

    if (count > 0)
        review_blame(review, g_array_index(root->members, Member, count - 1).change,
                     (Blame){.claim = {OBLIGATION_ALONE, STATE_FAILED,
                                       interned("dropped from the cleanup: it passed its trials, but the run of all "
                                                "cases failed on %s: %s",
                                                sweep_input_cell(review->input, root->cell)->target->name, shown),
                                       "mend what its case does to the others"}});
}
