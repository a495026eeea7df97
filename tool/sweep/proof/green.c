#include "tool/sweep/proof/green.h"

#include "tool/base/pattern.h"
#include <string.h>

/* As far as `policy.repeat_seconds` goes. */
enum { FIRST_RUNS = 3, RUNS_TO_REPRODUCE = 10 };
enum { TRIES_IF_IT_WAVERS = 4, MOST_NAMED = 5 };

typedef struct {
    Review *review;
    const Observation *root;
    GPtrArray *followed; /* the names of its failures that are not yet excused */
} Isolation;

gboolean green_bears_on(const ProjectCheck *check, const Cell *cell)
{
    const Build *build = check->build->base ? check->build->base : check->build;

    return g_str_equal(cell->target->build, build->name) &&
           (!check->target || check->target == cell->target || check->build->base);
}

Job *green_job(const Review *review, const ProjectCheck *check, const Job *build, const GArray *trials,
               const GPtrArray *cells)
{
    Job *job = job_new(PURPOSE_CHECK, NULL);
    gboolean is_bounded = check->build->base || check->build->check_only_touched;

    job->check = check->name;
    job->key = interned("%s %s", build->key, check->name);
    job->cleaned = !check->build->base && review->record->in_place == build->key;
    job->times = FIRST_RUNS;
    g_array_append_vals(job->members, build->members->data, build->members->len);
    g_array_append_vals(job->trials, trials->data, trials->len);
    /* Which tests start the program of a suite that the user has written is not known. */
    EACH (const Cell, cell, cells)
        is_bounded &= cell->suite->program || cell->suite->launch;
    EACH (const Cell, cell, cells)
        if (is_bounded)
            interned_add(job->suites, intern(cell->suite->name));
    return job;
}

static const TestResult *result_named(const Observation *observation, const char *name)
{
    EACH_IN (const TestResult, result, observation->results)
        if (result->name == name)
            return result;
    return NULL;
}

static gboolean has_failed(const Observation *observation, const char *name)
{
    const TestResult *result = result_named(observation, name);

    return result && result->outcome == OUTCOME_FAILED;
}

static GPtrArray *failures_of(const Observation *observation)
{
    GPtrArray *names = g_ptr_array_new();

    EACH_IN (const TestResult, result, observation->results)
        if (result->outcome == OUTCOME_FAILED)
            interned_append(names, result->name);
    return names;
}

/* Whether a test has passed, or a framework has named one that failed. */
static gboolean ran_tests(const Observation *observation)
{
    EACH_IN (const TestResult, result, observation->results)
        if (result->outcome == OUTCOME_PASSED || result->instance_of)
            return TRUE;
    return FALSE;
}

/* The same check with the first `count` members. With none, it is of the unchanged commit, whatever the cleanup. */
static Job *step_of(const Job *root, const GPtrArray *followed, guint count)
{
    Job *job = job_new(PURPOSE_CHECK, NULL);

    job->check = root->check;
    job->times = RUNS_TO_REPRODUCE;
    g_array_append_vals(job->members, root->members->data, count);
    g_ptr_array_extend(job->suites, root->suites, NULL, NULL);
    g_ptr_array_extend(job->tests, (GPtrArray *)followed, NULL, NULL);
    job->key = job_digest(job);
    return job;
}

static const Observation *step_with(const Isolation *isolation, guint count)
{
    return review_isolate(isolation->review, step_of(isolation->root->job, isolation->followed, count));
}

static const TestResult *first_followed(const Isolation *isolation, const Observation *step)
{
    EACH (const char, name, isolation->followed)
        if (has_failed(step, name))
            return result_named(step, name);
    return NULL;
}

static int fails_with(guint count, gpointer data)
{
    const Observation *step = count ? step_with(data, count) : NULL;

    return !count ? 0 : step ? first_followed(data, step) != NULL : -1;
}

static const ProjectCheck *check_of(const Review *review, const Observation *observation)
{
    return config_check(review->input->config, observation->job->check);
}

static void blame(const Isolation *isolation, const char *id, State state, const char *what, const char *next)
{
    const ProjectCheck *check = check_of(isolation->review, isolation->root);

    review_blame(isolation->review, id,
                 (Blame){.claim = {OBLIGATION_GREEN, state,
                                   interned("dropped from the cleanup: it passed its trials, but in %s of %s, %s",
                                            check->title, check->name, what),
                                   next}});
}

static void blame_failure(const Isolation *isolation, const char *id, const TestResult *result)
{
    g_autofree char *detail = text_line(result->detail ? result->detail : "", LONGEST_DETAIL);

    blame(isolation, id, STATE_FAILED,
          interned("%s %s with it: %s", result->name, result->outcome == OUTCOME_FAILED ? "fails" : "does not run",
                   detail),
          "`unskip edit` makes the edit, for you to run the project's tests on");
}

/* A test that a member switches on has to run and pass, whatever it does another time. */
static gboolean blame_owners(const Isolation *isolation, gboolean for_skips)
{
    g_autoptr(GHashTable) results = observation_results(isolation->root);
    gboolean blamed = FALSE;

    EACH_IN (const Trial, trial, isolation->root->job->trials) {
        const TestResult *result = g_hash_table_lookup(results, trial->name);

        if (!result || g_strcmp0(trial->value, TRIAL_KEPT) == 0 ||
            change_has_value(sweep_input_change(isolation->review->input, trial->change)) ||
            result->outcome == OUTCOME_PASSED || (result->outcome == OUTCOME_SKIPPED && !for_skips))
            continue;
        blame_failure(isolation, trial->change, result);
        blamed = TRUE;
    }
    return blamed;
}

static gboolean end_alike(const TestResult *one, const TestResult *other)
{
    g_autofree char *first = pattern_replace(PATTERN("\\d+\\.\\d+"), one->detail, "");
    g_autofree char *second = pattern_replace(PATTERN("\\d+\\.\\d+"), other->detail, "");

    return !one->died && !other->died && g_strcmp0(first, second) == 0;
}

/* A command that names no test is excused only if it ends in the same way. */
static gboolean blame_all_if_unclear(const Isolation *isolation, const Observation *unchanged)
{
    const TestResult *now = result_named(isolation->root, intern(CHECK_COMMAND));
    const TestResult *before = result_named(unchanged, intern(CHECK_COMMAND));

    if (!now || !before || end_alike(now, before))
        return FALSE;
    EACH_IN (const Member, member, isolation->root->job->members)
        blame(isolation, member->change, STATE_OPEN,
              interned("nothing can be told, since that fails on the unchanged commit too: %s", before->detail),
              "mend that command, or give the build a `check` that passes");
    return TRUE;
}

static gboolean cannot_run_here(const ProjectCheck *check, const Observation *unchanged)
{
    return check->build->base && unchanged && unchanged->results->len && !ran_tests(unchanged);
}

static void excuse(const Isolation *isolation, const Observation *unchanged)
{
    for (guint i = isolation->followed->len; i-- > 0;)
        if (has_failed(unchanged, isolation->followed->pdata[i]))
            g_ptr_array_remove_index(isolation->followed, i);
}

/* A failure that took several runs to come gets more chances on the unchanged commit, since it would mislead the
 * search. Tells whether there is one left to search for. */
static gboolean stays_unexcused(const Isolation *isolation)
{
    const Job *root = isolation->root->job;
    const Observation *again = isolation->followed->len ? step_with(isolation, root->members->len) : NULL;

    if (!again || !first_followed(isolation, again))
        return FALSE;
    for (guint turn = 1; turn < TRIES_IF_IT_WAVERS && isolation->root->runs + again->runs > 2; turn++) {
        Job *job = step_of(root, isolation->followed, 0);

        job->key = interned("%s/%u", job->key, turn);

        const Observation *unchanged = review_isolate(isolation->review, job);
        if (unchanged)
            excuse(isolation, unchanged);
        if (!unchanged || !isolation->followed->len)
            return FALSE;
    }
    return fails_with(root->members->len, (gpointer)isolation) > 0;
}

void blame_check(Review *review, const Observation *observation)
{
    const ProjectCheck *check = check_of(review, observation);
    const GArray *members = observation->job->members;
    g_autoptr(GPtrArray) followed = failures_of(observation);
    Isolation isolation = {review, observation, followed};

    if ((ran_tests(observation) || !check->build->base) && blame_owners(&isolation, !check->build->base))
        return;

    const Observation *unchanged = followed->len ? step_with(&isolation, 0) : NULL;

    if (!unchanged || cannot_run_here(check, unchanged) || blame_owners(&isolation, FALSE) ||
        blame_all_if_unclear(&isolation, unchanged))
        return;
    excuse(&isolation, unchanged);
    if (!stays_unexcused(&isolation))
        return;

    const int count = review_bisect(members->len, fails_with, &isolation);

    if (count > 0)
        blame_failure(&isolation, g_array_index(members, Member, count - 1).change,
                      first_followed(&isolation, step_with(&isolation, (guint)count)));
}

/* What one check showed. Nothing is added if it had no test to run. */
static void describe(const Review *review, const ProjectCheck *check, GPtrArray *passed, GPtrArray *remarks)
{
    const Observation *observation = g_hash_table_lookup(review->record->checks, check->name);
    g_autoptr(GPtrArray) failures = observation ? failures_of(observation) : NULL;

    if (!observation || (!observation->results->len && !check->build->check))
        return;

    g_autoptr(Job) unchanged = step_of(observation->job, failures, 0);
    const guint count = failures->len;

    if (cannot_run_here(check, record_find(review->record, unchanged->key))) {
        strings_add(remarks, interned("%s cannot run here", check->name));
        return;
    }
    g_ptr_array_set_size(failures, (int)MIN(count, MOST_NAMED));

    g_autofree char *names = strings_join(failures, ", ");

    strings_add(passed, interned("%s of %s", check->title, check->name));
    if (observation->job->suites->len)
        strings_add(remarks, interned("in %s only the programs that the cleanup touches ran", check->name));
    if (count)
        strings_add(remarks, interned("in %s these fail on the unchanged commit too, or come and go: %s%s", check->name,
                                      names, count > MOST_NAMED ? ", ..." : ""));
}

Claim green_claim(const Review *review, const Assessment *assessment)
{
    g_autoptr(GPtrArray) passed = strings_new();
    g_autoptr(GPtrArray) remarks = strings_new();

    if (!review->input->confirms)
        return (Claim){OBLIGATION_GREEN, STATE_OPEN, "`verify` does not run the project's own tests",
                       "`unskip fix` does, before it commits"};
    EACH_IN (const TargetState, state, assessment->states) {
        gboolean has_check = FALSE;

        if (state->cell->target->condition || state->evidence.result == RESULT_NOT_APPLICABLE)
            continue;
        EACH (const ProjectCheck, check, review->input->config->checks) {
            if (!green_bears_on(check, state->cell))
                continue;
            describe(review, check, passed, remarks);
            has_check |= !check->build->base && (check->build->check || !state->cell->suite->unregistered);
        }
        if (!has_check)
            strings_add(remarks, interned("no test command of the project's runs suite %s on %s, so the run of the "
                                          "whole program stands in",
                                          state->cell->suite->name, state->cell->target->name));
    }

    g_autofree char *commands = strings_join(passed, ", ");
    g_autofree char *rest = strings_join(remarks, "; ");

    return (Claim){OBLIGATION_GREEN, STATE_MET,
                   interned("%s%s%s%s", *commands || !*rest ? "the project's own tests passed" : "",
                            *commands ? interned(": %s", commands) : "", *commands && *rest ? "; " : "", rest),
                   NULL};
}
