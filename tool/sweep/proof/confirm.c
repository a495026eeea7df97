#include "tool/sweep/proof/confirm.h"

#include "hw/batch.h"
#include "tool/frameworks/framework.h"
#include "tool/model/labels.h"
#include "tool/sweep/proof/green.h"
#include <string.h>

/* The state of a member that is removed, tightened or narrowed, if the cell answers for it. */
static const TargetState *state_on(const Review *review, const Member *member, const Cell *cell)
{
    const Assessment *assessment = review_assessment(review, member->change);

    EACH_IN (const TargetState, state, (member->action == ACTION_NARROW ? assessment->narrowed : assessment)->states)
        if (state->cell == cell && member->action != ACTION_ANNOTATE)
            return state;
    return NULL;
}

static Job *together_new(const Review *review, const Cell *cell, const char *key, gboolean whole)
{
    Job *job = job_new(PURPOSE_TOGETHER, cell->name);

    job->key = key;
    job->whole = whole;
    job->cleaned = review->input->confirms;
    if (job->cleaned)
        interned_append(job->settings, intern(SETTING_TABLE));
    return job;
}

/* A setting renames every test that has its word, also those whose workaround stays. */
static void leave_out_namesakes(Job *job, const Cell *cell, const CellRecord *record, const GPtrArray *renames)
{
    const Framework *framework = framework_of_runner(cell->suite->runner);
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);

    EACH_IN (const Trial, trial, job->trials)
        g_hash_table_add(own, (gpointer)trial->test);
    EACH (const Listed, listed, record->listed) {
        const char *renamed =
            framework_is_off(framework, listed->instance) ? name_renamed(listed->instance, renames) : listed->instance;

        if (!framework_is_off(framework, renamed) && renamed != listed->instance &&
            !g_hash_table_contains(own, listed->test) && !g_hash_table_contains(own, listed->instance))
            interned_append(job->tests, renamed);
    }
}

/* Adds the member and its tests, and in the probe build its settings. Returns how many bytes those take. */
static gsize add_member(const Review *review, Job *job, const Member *member, const TargetState *state,
                        GPtrArray *renames)
{
    const Change *change = sweep_input_change(review->input, member->change);
    const guint before = job->settings->len;
    gsize bytes = 0;

    g_array_append_vals(job->members, member, 1);
    if ((state->evidence.result != RESULT_PASSED && !state->needs_it) || (state->with_disabled && !job->cleaned))
        return 0;
    EACH (const char, test, state->tests)
        g_array_append_vals(job->trials,
                            &(Trial){member->change, test,
                                     change->method.renames->len ? name_renamed(test, change->method.renames) : test,
                                     state->value},
                            1);
    if (job->cleaned)
        return 0;
    if (state->value)
        interned_append(job->settings, interned("%s=%s", member->change, state->value));
    g_ptr_array_extend(job->settings, change->method.renames, NULL, NULL);
    g_ptr_array_extend(renames, change->method.renames, NULL, NULL);
    for (guint i = before; i < job->settings->len; i++)
        bytes += strlen(job->settings->pdata[i]) + 1;
    return bytes;
}

/* A program may choose another order each time, in which one of the members harms another test. */
static guint times_for(const Review *review, const Cell *cell)
{
    enum { MOST_RUNS = 20 };
    const Observation *whole = record_cell(review->record, cell->name)->whole;
    const double affordable = whole ? review->input->config->repeat_seconds / MAX(whole->seconds, 1e-3) : 1;

    return hw_target_is_batch(cell->target) ? 1 : (guint)CLAMP(affordable, 1, MOST_RUNS);
}

/* One run, unless the settings of all members do not fit into one command. */
static GPtrArray *whole_runs(const Review *review, const GArray *cleanup, const Cell *cell, const char *key)
{
    const CellRecord *record = record_cell(review->record, cell->name);
    GPtrArray *jobs = jobs_new();

    for (guint next = 0; next < cleanup->len;) {
        g_autoptr(Job) job = together_new(review, cell, interned("%s %s %u", key, cell->name, next), TRUE);
        g_autoptr(GPtrArray) renames = g_ptr_array_new();

        for (gsize bytes = 0; next < cleanup->len && bytes <= hw_batch_bytes(cell->target, cell->suite); next++) {
            const Member *member = &g_array_index(cleanup, Member, next);
            const TargetState *state = state_on(review, member, cell);

            bytes += state ? add_member(review, job, member, state, renames) : 0;
        }
        job->times = times_for(review, cell);
        g_ptr_array_extend(job->tests, record->died_in, NULL, NULL);
        if (renames->len)
            leave_out_namesakes(job, cell, record, renames);
        if (job->cleaned ? job->members->len : job->trials->len)
            g_ptr_array_add(jobs, g_steal_pointer(&job));
    }
    return jobs;
}

static void ask(const Review *review, GPtrArray *asked, Job *job)
{
    if (!record_find(review->record, job->key))
        g_ptr_array_add(asked, job_ref(job));
}

/* Each test of a member that the whole program did not pass, or that has none, runs by itself. */
static void ask_for_the_rest(const Review *review, GPtrArray *asked, const Job *whole, const Cell *cell)
{
    const Observation *run = record_find(review->record, whole->key);
    g_autoptr(GHashTable) results = run ? observation_results(run) : g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) jobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)job_unref);

    EACH_IN (const Trial, trial, whole->trials) {
        const TestResult *result = g_hash_table_lookup(results, trial->name);
        Job *job = g_hash_table_lookup(jobs, trial->name);

        if ((result && result->outcome == OUTCOME_PASSED) || (run && g_strcmp0(trial->value, TRIAL_KEPT) == 0))
            continue;
        if (!job) {
            job = together_new(review, cell, interned("%s %s", whole->key, trial->name), FALSE);
            interned_append(job->tests, trial->name);
            g_hash_table_insert(jobs, (gpointer)trial->name, job);
            ask(review, asked, job);
        }
        g_array_append_vals(job->trials, trial, 1);
        g_array_append_vals(job->members, &(Member){.change = trial->change}, 1);
    }
}

/* A model runner's stand-in for the whole program. */
static void ask_for_all_cases(const Review *review, GPtrArray *asked, const GArray *cleanup, const Cell *cell,
                              const char *key)
{
    g_autoptr(Job) job = together_new(review, cell, interned("%s %s all", key, cell->name), FALSE);

    interned_append(job->tests, intern(hw_suite_all_cases(cell->suite)));
    EACH_IN (const Member, member, cleanup) {
        const TargetState *state = state_on(review, member, cell);

        if (state && state->evidence.result == RESULT_PASSED)
            g_array_append_vals(job->members, member, 1);
    }
    if (job->members->len)
        ask(review, asked, job);
}

static void ask_for_runs(const Review *review, GPtrArray *asked, const GArray *cleanup, const Cell *cell,
                         const char *key)
{
    const CellRecord *record = record_cell(review->record, cell->name);
    g_autoptr(GPtrArray) jobs = record->surveyed && !record->failure && !cell->target->condition
                                    ? whole_runs(review, cleanup, cell, key)
                                    : jobs_new();

    EACH (Job, job, jobs) {
        const gboolean lacks_whole = record->whole && !record_find(review->record, job->key);
        /* To wait and see which tests the suite's own filter leaves out would cost a round trip. */
        const gboolean hurries = hw_target_is_batch(cell->target) && hw_suite_filter(cell->suite, cell->target);

        if (lacks_whole)
            ask(review, asked, job);
        if (job->cleaned && (!lacks_whole || hurries))
            ask_for_the_rest(review, asked, job, cell);
    }
    if (jobs->len && review->input->confirms && hw_suite_all_cases(cell->suite))
        ask_for_all_cases(review, asked, cleanup, cell, key);
}

/* The SDK on a target may have changed since the trials. */
static void ask_for_identities(const Review *review, GPtrArray *asked, const char *key)
{
    EACH (const Cell, cell, review->input->cells) {
        const CellRecord *record = record_cell(review->record, cell->name);
        g_autoptr(Job) job = job_new(PURPOSE_SURVEY, cell->name);

        job->key = interned("%s %s", key, cell->name);
        job->cleaned = TRUE;
        if (record->sdk && !record->failure && !cell->target->condition)
            ask(review, asked, job);
    }
}

/* NULL if no member is in force on a cell that the check bears on. */
static Job *check_job(const Review *review, const ProjectCheck *check, const Job *build)
{
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_autoptr(GPtrArray) cells = g_ptr_array_new();

    EACH (const Cell, cell, review->input->cells) {
        g_autoptr(GPtrArray) runs =
            green_bears_on(check, cell) ? whole_runs(review, build->members, cell, "") : jobs_new();

        EACH (const Job, run, runs)
            g_array_append_vals(trials, run->trials->data, run->trials->len);
        if (runs->len)
            g_ptr_array_add(cells, (gpointer)cell);
    }
    return cells->len ? green_job(review, check, build, trials, cells) : NULL;
}

/* One at a time, since a member that fails one need not go through the others. */
static void ask_for_check(const Review *review, GPtrArray *asked, const Job *build)
{
    EACH (const ProjectCheck, check, review->input->config->checks) {
        g_autoptr(Job) job = asked->len ? NULL : check_job(review, check, build);

        if (job)
            ask(review, asked, job);
    }
}

GPtrArray *confirm_jobs(const Review *review, const GArray *cleanup)
{
    GPtrArray *asked = jobs_new();

    if (!cleanup->len)
        return asked;

    g_autoptr(Job) rewrite = review_job(PURPOSE_REWRITE, FALSE, cleanup, NULL);
    g_autoptr(Job) build = review->input->confirms ? review_job(PURPOSE_BUILD, TRUE, cleanup, review->plain)
                                                   : job_ref(review->record->probed->job);
    const Observation *built = record_find(review->record, build->key);

    ask(review, asked, rewrite);
    if (asked->len)
        return asked;
    if (build->cleaned)
        ask_for_identities(review, asked, build->key);
    EACH (const Cell, cell, review->input->cells)
        if (!asked->len || ((const Job *)asked->pdata[0])->purpose != PURPOSE_SURVEY)
            ask_for_runs(review, asked, cleanup, cell, build->cleaned ? build->key : rewrite->key);
    if (!built || built->failure || (asked->len && review->record->in_place != build->key)) {
        g_ptr_array_set_size(asked, 0);
        g_ptr_array_add(asked, job_ref(build));
    }
    if (build->cleaned && !asked->len)
        ask_for_check(review, asked, build);
    return asked;
}
