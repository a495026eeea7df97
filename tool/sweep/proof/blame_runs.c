/* Whose doing it is that a run without all members at once went worse than the code as it stands.
 *
 * The run is made again. If a member's own test fails twice, that member goes. If another test does, the program runs
 * with the tests of fewer and fewer members, to find the one that harms it. */
#include "tool/model/labels.h"
#include "tool/sweep/proof/brought_in.h"
#include "tool/sweep/proof/review.h"
#include <string.h>

enum { MOST_REGRESSIONS_FOLLOWED = 8 };
/* Against tests that fail by chance: see recurs_from, comes_and_goes and fails_without. */
enum { TRIES_PAST_OTHER_FAILURES = 8, TRIES_FOR_A_PASS = 6, TRIES_WITHOUT = 4 };

/* Something that went worse: an instance, or with a NULL name the process. */
typedef struct {
    const char *name, *test, *detail;
    gboolean known; /* it failed in the control too, which an entry of a text list cannot be kept out of */
} Regression;

typedef struct {
    Review *review;
    const Observation *run;
    guint index;
    const CellRecord *cell;
    GPtrArray *switched, *valued; /* the changes that have tests here, by how they are tried */
    GArray *bringers;
    const Regression *regression;
} Isolation;

static void add_regression(GArray *regressions, const char *name, const char *test, const char *detail, gboolean known)
{
    g_array_append_vals(regressions, &(Regression){name, test, name ? interned("%s: %s", name, detail) : detail, known},
                        1);
}

/* Whether a result of the control shows that the test passes with the code as it stands. */
static gboolean passed_before(const Isolation *isolation, const TestResult *before)
{
    return before && before->instance_of && before->outcome == OUTCOME_PASSED &&
           !brought_in_has(isolation->bringers, isolation->cell, before);
}

static void add_vanished(GArray *regressions, const Isolation *isolation, const Observation *run)
{
    g_autoptr(GHashTable) results = observation_results(run);

    EACH_IN (const TestResult, before, isolation->cell->whole->results) {
        const TestResult *now = g_hash_table_lookup(results, before->name);

        if ((!now || now->outcome == OUTCOME_UNKNOWN) && !interned_in(run->job->tests, before->name) &&
            !interned_in(run->job->tests, before->instance_of) && passed_before(isolation, before))
            add_regression(regressions, before->name, before->instance_of, "it no longer runs", FALSE);
    }
}

/* A sanitizer's own words, after the colon, vary from run to run. */
static gboolean ends_as_control_did(const CellRecord *cell, const Observation *run)
{
    return cell->whole && cell->whole->abrupt &&
           strncmp(run->ending, cell->whole->ending, strcspn(run->ending, ":") + 1) == 0;
}

static GArray *regressions_of(const Isolation *isolation, const Observation *run)
{
    const CellRecord *cell = isolation->cell;
    GArray *regressions = g_array_new(FALSE, FALSE, sizeof(Regression));
    gboolean died = FALSE;

    EACH_IN (const TestResult, result, run->results) {
        const TestResult *before = g_hash_table_lookup(cell->control, result->name);
        const gboolean fails_anew =
            result->outcome >= OUTCOME_UNCLEAR && (!before || before->outcome < OUTCOME_UNCLEAR);
        const gboolean skips_anew = result->outcome == OUTCOME_SKIPPED && passed_before(isolation, before);
        const gboolean anew = fails_anew || skips_anew || result->died;

        if (result->instance_of && (anew || (isolation->bringers->len && result->outcome >= OUTCOME_UNCLEAR)))
            add_regression(regressions, result->name, result->instance_of, result->detail, !anew);
        died |= result->died;
    }
    if (run->abrupt && !died && !ends_as_control_did(cell, run))
        add_regression(regressions, NULL, NULL, interned("the process %s", run->ending), FALSE);
    else if (!died && cell->whole && run->origin == FROM_THIS_SWEEP)
        add_vanished(regressions, isolation, run);
    return regressions;
}

static void blame_change(const Isolation *isolation, const char *id, const char *detail, gboolean flaky)
{
    const Job *job = isolation->run->job;
    const char *target = sweep_input_cell(isolation->review->input, job->cell)->target->name;
    g_autofree char *shown = text_line(detail, LONGEST_DETAIL);
    const char *reason =
        isolation->run->origin != FROM_THIS_SWEEP
            ? interned("a failure of this tree is on record: on %s, %s", target, shown)
        : job->cleaned
            ? interned("dropped from the cleanup: it passed its trials, but the confirming run failed on %s: %s",
                       target, shown)
            : interned("it passed its trials, but the whole program then failed on %s: %s", target, shown);

    review_blame(isolation->review, id,
                 (Blame){{flaky || isolation->run->origin != FROM_THIS_SWEEP ? OBLIGATION_REPEATED : OBLIGATION_ALONE,
                          STATE_FAILED, reason, HELP_ON_RECORD},
                         job->cell,
                         detail,
                         flaky,
                         TRUE});
}

static void blame_all(const Isolation *isolation, const GPtrArray *ids, const char *detail)
{
    EACH (const char, id, ids)
        blame_change(isolation, id, detail, FALSE);
}

/* Blames those among `changes` whose own test it is, and tells whether there were any. */
static gboolean blame_owners(const Isolation *isolation, const GPtrArray *ids, const Regression *regression,
                             gboolean flaky)
{
    gboolean blamed = FALSE;

    EACH_IN (const Trial, trial, isolation->run->job->trials) {
        if (regression->name && (trial->name == regression->name || trial->name == regression->test) &&
            interned_in(ids, trial->change)) {
            blame_change(isolation, trial->change, regression->detail, flaky);
            blamed = TRUE;
        }
    }
    return blamed;
}

/* The last run with the tests of the first `count` switched changes; NULL while there is none. */
static const Observation *step_with(const Isolation *isolation, guint count, guint turn)
{
    const Job *root = isolation->run->job;
    g_autoptr(GHashTable) left_out = g_hash_table_new(NULL, NULL);
    Job *job = job_new(PURPOSE_TOGETHER, root->cell);

    job->key = interned("%s/%u/%u/%u", root->key, isolation->index, count, turn);
    job->cleaned = root->cleaned;
    job->whole = TRUE;
    job->times = root->times;
    g_ptr_array_extend(job->settings, root->settings, NULL, NULL);
    g_ptr_array_extend(job->tests, root->tests, NULL, NULL);
    for (guint i = count; i < isolation->switched->len; i++)
        g_hash_table_add(left_out, isolation->switched->pdata[i]);
    EACH_IN (const Trial, trial, root->trials) {
        if (g_hash_table_contains(left_out, trial->change))
            interned_append(job->tests, trial->name);
        else
            g_array_append_vals(job->trials, trial, 1);
    }

    const Observation *step = review_isolate(isolation->review, job);
    return step && !step->failure ? step : NULL;
}

/* Whether the regression comes again in that step. A job ends with its first failure, which may be another test's. */
static int recurs_from(const Isolation *isolation, guint count, guint *turn)
{
    for (guint tries = MIN(isolation->run->job->times, TRIES_PAST_OTHER_FAILURES); tries > 0; tries--) {
        const Observation *step = step_with(isolation, count, (*turn)++);
        g_autoptr(GArray) regressions = step ? regressions_of(isolation, step) : NULL;
        gboolean ended_early = FALSE;

        if (!step)
            return -1;
        EACH_IN (const Regression, regression, regressions) {
            if (regression->name == isolation->regression->name)
                return 1;
            ended_early |= !regression->known;
        }
        if (!ended_early)
            break;
    }
    return 0;
}

static int recurs_with(guint count, gpointer isolation)
{
    return recurs_from(isolation, count, &(guint){0});
}

/* Whether the test has also passed in a run of this build: in any, or only in those that had every member's tests. */
static gboolean has_passed(const Isolation *isolation, const char *name, gboolean with_all)
{
    const Observation *root = isolation->run;

    EACH (const Observation, run, isolation->review->record->observations)
        if (run->job->purpose == PURPOSE_TOGETHER && run->job->cell == root->job->cell && run->stamp == root->stamp &&
            (!with_all || run->job->trials->len == root->job->trials->len))
            EACH_IN (const TestResult, result, run->results)
                if (result->name == name && result->outcome == OUTCOME_PASSED)
                    return TRUE;
    return FALSE;
}

/* One that passes at times gets more chances to fail without the members' tests, before one of them takes the blame. */
static int fails_without(const Isolation *isolation, gboolean wavers)
{
    guint turn = 0;
    int fails = 0;

    for (guint tries = wavers ? TRIES_WITHOUT : 1; tries > 0 && !fails; tries--)
        fails = recurs_from(isolation, 0, &turn);
    return fails;
}

/* A few failures in a row may be chance, and would cost every tolerance of the program its change. */
static int comes_and_goes(const Isolation *isolation, const char *name)
{
    const guint tries = name ? MIN(isolation->run->job->times, TRIES_FOR_A_PASS) : 0;

    for (guint turn = 0; turn < tries && !has_passed(isolation, name, FALSE); turn++)
        if (!step_with(isolation, isolation->switched->len, turn))
            return -1;
    return has_passed(isolation, name, FALSE);
}

/* Its own trials have shown that, so it keeps the mark by which it may fail. */
static gboolean is_known_flaky(const Review *review, const Regression *regression)
{
    EACH (const Change, change, review->input->changes)
        if (!change_has_value(change) && g_hash_table_contains(review->record->flaky, change->id) &&
            interned_in(change->tests.names, regression->test))
            return TRUE;
    return FALSE;
}

static void follow(Isolation *isolation, const Regression *regression)
{
    isolation->regression = regression;
    if (regression->known && recurs_with(0, isolation) != 0)
        return;
    if (isolation->run->hung && blame_owners(isolation, isolation->switched, regression, FALSE))
        return;

    const int again = recurs_with(isolation->switched->len, isolation);
    if (again == 0 && !regression->known) {
        const char *detail = interned("%s; it did not do so again, so anybody may be to blame", regression->detail);

        blame_owners(isolation, isolation->switched, regression, TRUE);
        blame_owners(isolation, isolation->valued, regression, TRUE);
        /* Another's test that comes and goes is excused, but a process has no such owner. */
        if (!regression->name) {
            blame_all(isolation, isolation->switched, detail);
            blame_all(isolation, isolation->valued, detail);
        }
    }
    if (again <= 0 || blame_owners(isolation, isolation->switched, regression, FALSE))
        return;

    /* Without any of their tests first, since one that fails by chance would mislead the search. */
    const int without = fails_without(isolation, has_passed(isolation, regression->name, TRUE));
    const int count = without ? MIN(without, 0) : review_bisect(isolation->switched->len, recurs_with, isolation);
    if (count > 0)
        blame_change(isolation, isolation->switched->pdata[count - 1], regression->detail, FALSE);
    if (count != 0 || blame_owners(isolation, isolation->valued, regression, FALSE) ||
        comes_and_goes(isolation, regression->name))
        return;
    blame_all(isolation, isolation->valued->len ? isolation->valued : isolation->switched, regression->detail);
    EACH_IN (const Member, member, isolation->run->job->members)
        if (!isolation->run->job->trials->len)
            blame_change(isolation, member->change, regression->detail, FALSE);
}

/* A run of chosen tests stands in for what the whole program does not run. */
static void weigh_chosen(const Isolation *isolation)
{
    const Observation *run = isolation->run;
    g_autoptr(GHashTable) results = observation_results(run);
    gboolean explained = FALSE;

    EACH_IN (const Trial, trial, run->job->trials) {
        const TestResult *result = g_hash_table_lookup(results, trial->name);
        const gboolean stays_off = g_strcmp0(trial->value, TRIAL_KEPT) == 0 &&
                                   (result->outcome == OUTCOME_ABSENT || result->outcome == OUTCOME_SKIPPED);

        if (result->outcome != OUTCOME_PASSED && result->outcome != OUTCOME_UNKNOWN && !stays_off)
            blame_change(isolation, trial->change, interned("%s: %s", result->name, result->detail), FALSE);
        explained |= result->died;
    }
    EACH_IN (const Trial, trial, run->job->trials)
        if (run->abrupt && !explained)
            blame_change(isolation, trial->change, interned("the process %s", run->ending), FALSE);
}

static void check_backends(const Isolation *isolation)
{
    g_autoptr(GHashTable) results = observation_results(isolation->run);

    EACH_IN (const Trial, trial, isolation->run->job->trials) {
        const TestResult *result = g_hash_table_lookup(results, trial->name);

        if (result && result->backend_down && g_strcmp0(trial->value, TRIAL_KEPT) != 0)
            blame_change(isolation, trial->change,
                         interned("%s: " BACKEND_DOWN "%s", result->name, result->backend_down), FALSE);
    }
}

/* TRUE if the confirming run came from the confirming build. */
static gboolean check_stamp(const Isolation *isolation)
{
    const Observation *run = isolation->run;
    const char *own = interned(LABEL_STAMP "%s", run->stamp);
    gboolean foreign = FALSE;
    gboolean expected = FALSE;

    EACH (const char, label, run->labels)
        foreign |= label != own && g_str_has_prefix(label, LABEL_STAMP);
    EACH_IN (const Trial, trial, run->job->trials) {
        const Change *change = sweep_input_change(isolation->review->input, trial->change);

        /* An edit of a build file leaves no stamp. */
        expected |= change->scope.compiled && !(change->finding && change->finding->source_file);
    }
    if (!foreign && (!expected || interned_in(run->labels, own)))
        return TRUE;
    EACH_IN (const Member, member, run->job->members)
        review_blame(
            isolation->review, member->change,
            (Blame){
                .claim = {
                    OBLIGATION_FRESH, STATE_OPEN,
                    interned("dropped from the cleanup: on %s, the confirming build left an earlier program in place",
                             sweep_input_cell(isolation->review->input, run->job->cell)->target->name),
                    HELP_SWALLOWED}});
    return FALSE;
}

void blame_run(Review *review, const Observation *observation, guint index)
{
    const Job *job = observation->job;
    g_autoptr(GPtrArray) switched = g_ptr_array_new();
    g_autoptr(GPtrArray) valued = g_ptr_array_new();
    g_autoptr(GArray) bringers = brought_in_new(review->input, job->cell);
    Isolation isolation = {review,   observation, index,    record_cell(review->record, job->cell),
                           switched, valued,      bringers, NULL};
    const char *previous = NULL;
    guint followed = 0;

    EACH_IN (const Trial, trial, job->trials) {
        const Change *change = sweep_input_change(review->input, trial->change);

        if (change && trial->change != previous)
            interned_append(change_has_value(change) ? valued : switched, trial->change);
        previous = trial->change;
    }
    if (job->cleaned && observation->origin == FROM_THIS_SWEEP && !check_stamp(&isolation))
        return;
    if (observation->origin == FROM_THIS_SWEEP)
        check_backends(&isolation);
    if (!job->whole) {
        weigh_chosen(&isolation);
        return;
    }

    g_autoptr(GArray) regressions = regressions_of(&isolation, observation);
    EACH_IN (const Regression, regression, regressions) {
        if (observation->origin != FROM_THIS_SWEEP) {
            blame_owners(&isolation, switched, regression, FALSE);
            blame_owners(&isolation, valued, regression, FALSE);
        } else if (!is_known_flaky(review, regression) &&
                   (regression->known || followed++ < MOST_REGRESSIONS_FOLLOWED)) {
            follow(&isolation, regression);
        }
    }
}
