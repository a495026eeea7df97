/* The probe build has sources and tests that the commit leaves out, and merely to have them can do harm, as a static
 * initialiser does. So what goes wrong in its first runs is excused only if it does so without that code too. Otherwise
 * the program is built with less and less of it, and the probe build is then made again without the culprit. */
#include "tool/sweep/proof/brought_in.h"
#include "tool/sweep/proof/review.h"

typedef struct {
    Review *review;
    const Job *build;
    const Observation *root;
    guint index;
    GArray *others, *suspects;  /* Member */
    const Observation *without; /* the run with none of the suspects */
} Isolation;

static gboolean ended_outside_tests(const Observation *run)
{
    EACH_IN (const TestResult, result, run->results)
        if (result->died)
            return FALSE;
    return run->abrupt || run->failure;
}

/* What went wrong in a run and not without the suspects, or NULL. */
static const char *harm_in(const Isolation *isolation, const Observation *run)
{
    g_autoptr(GHashTable) before = observation_results(isolation->without);
    g_autoptr(GHashTable) first = observation_results(isolation->root);

    if (ended_outside_tests(run) && ended_outside_tests(isolation->root) && !ended_outside_tests(isolation->without))
        return run->failure ? run->failure : interned("the program %s", run->ending);
    EACH_IN (const TestResult, result, run->results) {
        const TestResult *passing = g_hash_table_lookup(before, result->name);
        const TestResult *failing = g_hash_table_lookup(first, result->name);

        if (result->outcome == OUTCOME_FAILED && passing && passing->outcome == OUTCOME_PASSED && failing &&
            failing->outcome == OUTCOME_FAILED)
            return interned("%s fails: %s", result->name, result->detail);
    }
    return NULL;
}

static const char *key_with(const Isolation *isolation, guint count)
{
    return interned("%s/%s/%u/%u", isolation->build->key, isolation->root->job->cell, count, isolation->index);
}

static const Observation *run_with(const Isolation *isolation, guint count)
{
    g_autoptr(GArray) members = g_array_copy(isolation->others);
    Job *build = review_job(PURPOSE_BUILD, FALSE, g_array_append_vals(members, isolation->suspects->data, count),
                            isolation->build->plain);
    Job *run = job_new(PURPOSE_TOGETHER, isolation->root->job->cell);

    build->key = interned("%s/%s", isolation->build->key, build->key);
    run->key = key_with(isolation, count);
    run->whole = TRUE;
    g_ptr_array_extend(run->tests, isolation->root->job->tests, NULL, NULL);
    return review_isolate_on(isolation->review, build, run);
}

static int does_harm_with(guint count, gpointer data)
{
    const Observation *run = run_with(data, count);

    return run ? !run->failure && harm_in(data, run) : -1;
}

/* Whether anything failed that is not itself brought in. */
static gboolean is_suspicious(const Review *review, const Observation *root)
{
    g_autoptr(GArray) bringers = brought_in_new(review->input, root->job->cell);

    EACH_IN (const TestResult, result, root->results)
        if (result->instance_of && result->outcome == OUTCOME_FAILED &&
            !brought_in_has(bringers, record_cell(review->record, root->job->cell), result))
            return TRUE;
    return ended_outside_tests(root);
}

static void follow(Isolation *isolation)
{
    Review *review = isolation->review;
    const Cell *cell = sweep_input_cell(review->input, isolation->root->job->cell);
    const gboolean is_latest = review->record->probed && review->record->probed->job->key == isolation->build->key;

    EACH_IN (const Member, member, isolation->build->members) {
        const Change *change = sweep_input_change(review->input, member->change);
        const gboolean is_suspect = change->method.brought_in && g_ptr_array_find(change->cells, cell, NULL);

        g_array_append_vals(is_suspect ? isolation->suspects : isolation->others, member, 1);
    }
    if (!isolation->suspects->len || cell->target->condition ||
        !(is_latest ? is_suspicious(review, isolation->root)
                    : record_find(review->record, key_with(isolation, 0)) != NULL))
        return;
    isolation->without = run_with(isolation, 0);
    if (!isolation->without || isolation->without->failure || !harm_in(isolation, isolation->root))
        return;

    const int count = review_bisect(isolation->suspects->len, does_harm_with, isolation);

    /* It may have been chance. */
    if (count <= 0 || does_harm_with((guint)count, isolation) <= 0)
        return;

    const char *id = g_array_index(isolation->suspects, Member, count - 1).change;
    g_autofree char *harm = text_line(harm_in(isolation, run_with(isolation, (guint)count)), LONGEST_DETAIL);

    g_hash_table_add(review->unprobed, (gpointer)id);
    review_blame(review, id,
                 (Blame){.claim = {OBLIGATION_ALONE, STATE_FAILED,
                                   interned("on %s, with its code in the program, %s", cell->target->name, harm),
                                   "mend what that code does to the rest of the program"}});
}

void blame_brought_in(Review *review)
{
    const Job *build = NULL;

    EACH (const Observation, observation, review->record->observations) {
        const Job *job = observation->job;

        if (job->purpose == PURPOSE_BUILD && !job->cleaned && !job->isolates)
            build = job;
        if (!build || job->cleaned || observation->origin != FROM_THIS_SWEEP ||
            !(job->purpose == PURPOSE_SURVEY ? observation->reached
                                             : job->purpose == PURPOSE_CONTROL && job->whole && observation->ending))
            continue;

        g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(Member));
        g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Member));

        follow(&(Isolation){review, build, observation, observation_index, others, suspects, NULL});
    }
}
