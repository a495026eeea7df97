/* Whose doing it is that a build failed or a rewrite was refused. The compiler's own word is taken first. Only where it
 * points at nobody are further builds made, with fewer and fewer members. */
#include "tool/sweep/proof/review.h"

/* After so many searches the fault is taken to be general, and everybody's. */
enum { MOST_SEARCHES = 12 };

typedef struct {
    Review *review;
    const Observation *failed;
    guint index;
    const Remark *error; /* in the file of the suspects, or NULL if all members are suspects */
    GArray *others, *suspects;
} Isolation;

static void blame_member(Review *review, const Job *job, const char *id, const char *error)
{
    if (job->cleaned) {
        review_blame(
            review, id,
            (Blame){
                .claim = {
                    OBLIGATION_SAME_EDIT, STATE_FAILED,
                    interned(
                        "dropped from the cleanup: it passed its trials, but the rewritten source does not compile: %s",
                        error),
                    "`unskip edit` makes the edit, for you to finish"}});
        return;
    }
    g_hash_table_add(review->unprobed, (gpointer)id);
    review_blame(review, id,
                 (Blame){.claim = {OBLIGATION_COVERED, STATE_OPEN, interned("its probe does not compile: %s", error),
                                   "try it by hand, and then `unskip edit` it"}});
}

static gboolean blame_by_lines(Review *review, const Observation *failed)
{
    gboolean blamed = FALSE;

    EACH_IN (const Member, member, failed->job->members) {
        EACH_IN (const Remark, error, failed->remarks) {
            EACH_IN (const Lines, lines, sweep_input_change(review->input, member->change)->lines) {
                if (error->kind == REMARK_ERROR && lines->file == error->subject &&
                    lines_hold(lines, error->subject, error->line)) {
                    blame_member(review, failed->job, member->change, error->text);
                    blamed = TRUE;
                }
            }
        }
    }
    return blamed;
}

static gboolean stands_in(const Review *review, const Member *member, const char *file)
{
    return g_str_equal(sweep_input_change(review->input, member->change)->file, file);
}

static gboolean has_member_in(const Review *review, const Job *job, const char *file)
{
    EACH_IN (const Member, member, job->members)
        if (stands_in(review, member, file))
            return TRUE;
    return FALSE;
}

/* A file without members loses its probes, and its tests then count as not watched. */
static gboolean blame_files(Review *review, const Observation *failed)
{
    gboolean blamed = FALSE;

    EACH_IN (const Remark, error, failed->remarks) {
        if (error->kind == REMARK_ERROR && !has_member_in(review, failed->job, error->subject)) {
            interned_add(review->plain, error->subject);
            blamed = TRUE;
        }
    }
    return blamed;
}

static const Remark *first_error(const Observation *observation, const char *file)
{
    EACH_IN (const Remark, remark, observation->remarks)
        if (remark->kind == REMARK_ERROR && (!file || remark->subject == file))
            return remark;
    return NULL;
}

/* Whether the build fails with the first `count` suspects. */
static int fails_with(guint count, gpointer data)
{
    const Isolation *isolation = data;
    const Job *root = isolation->failed->job;
    g_autoptr(GArray) members = g_array_copy(isolation->others);
    Job *job = review_job(PURPOSE_BUILD, root->cleaned, g_array_append_vals(members, isolation->suspects->data, count),
                          root->plain);

    job->key = interned("%s/%u/%u", root->key, isolation->index, count);

    const Observation *step = review_isolate(isolation->review, job);
    if (step && step->abrupt) {
        isolation->review->fatal = step->failure;
        return -1;
    }
    return step ? step->failure && (!isolation->error || first_error(step, isolation->error->subject)) : -1;
}

static gboolean builds_as_it_stands(Review *review)
{
    Job *job = job_new(PURPOSE_BUILD, NULL);

    job->key = intern(KEY_UNCHANGED);

    const Observation *unchanged = review_isolate(review, job);
    review->fatal = unchanged ? unchanged->failure : NULL;
    return unchanged && !review->fatal;
}

static void search_members(Review *review, const Observation *failed, guint index, gboolean give_up)
{
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(Member));
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Member));
    Isolation isolation = {review, failed, index, first_error(failed, NULL), others, suspects};
    const char *error = isolation.error ? isolation.error->text : failed->ending;

    EACH_IN (const Member, member, failed->job->members)
        g_array_append_vals(!isolation.error || stands_in(review, member, isolation.error->subject) ? suspects : others,
                            member, 1);
    if (!isolation.error && !failed->job->cleaned && !builds_as_it_stands(review))
        return;

    const int count = give_up ? 0 : review_bisect(suspects->len, fails_with, &isolation);
    /* A failure that names no file may have been chance. */
    if (count < 0 || (count > 0 && !isolation.error && fails_with((guint)count, &isolation) <= 0))
        return;
    if (!count && failed->job->cleaned && !builds_as_it_stands(review))
        return;
    if (!count && isolation.error)
        interned_add(review->plain, isolation.error->subject);
    EACH_IN (const Member, member, suspects)
        if (!count || member_index + 1 == (guint)count)
            blame_member(review, failed->job, member->change, error);
}

static void blame_unstamped(Review *review, const Observation *built)
{
    EACH_IN (const Member, member, built->job->members)
        if (!sweep_input_change(review->input, member->change)->scope.compiled)
            review_blame(review, member->change,
                         (Blame){.claim = {OBLIGATION_FRESH, STATE_OPEN,
                                           interned("the confirming build ended well, but its log has an error: %s",
                                                    built->ending),
                                           HELP_SWALLOWED}});
}

void blame_builds(Review *review)
{
    guint searches = 0;

    EACH (const Observation, observation, review->record->gatherings) {
        const Job *job = observation->job;

        EACH_IN (const Remark, remark, observation->remarks)
            if (remark->kind == REMARK_REFUSAL)
                review_blame(review, remark->subject,
                             (Blame){.claim = {OBLIGATION_SAME_EDIT, STATE_FAILED,
                                               interned("it passed, but cannot be rewritten: %s", remark->text),
                                               "remove it by hand"}});
        if (job->purpose != PURPOSE_BUILD)
            continue;
        if (observation->abrupt) {
            review->fatal = observation->failure;
            return;
        }
        if (!observation->failure && observation->ending && job->cleaned)
            blame_unstamped(review, observation);
        if (observation->failure && !blame_by_lines(review, observation) && !blame_files(review, observation))
            search_members(review, observation, observation_index, ++searches > MOST_SEARCHES);
    }
}
