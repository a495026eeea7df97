/* What a look does next. Where it can, it asks for all at once, since each step is a round trip on a batch target. */
#include "hw/batch.h"
#include "tool/sweep/look/counts.h"
#include "tool/sweep/proof/policy.h"
#include <math.h>

enum {
    FAILURES_IN_A_ROW = 3, /* after which a test is taken to fail always */
    WHOLE_SECONDS = 120,   /* for the runs of one whole program, and again for running each of its tests alone */
    MOST_PAIRS = 10,       /* that are searched for in one program */
    MOST_FOLLOWED = 1000,  /* failures in one program; more than that need no second look to be refused */
};
static const double START_SECONDS = 0.05; /* of a process, at the least */

typedef struct {
    const Look *look;
    const SweepInput *input;
    const Record *record;
    Counts *counts;
    GPtrArray *jobs;
} Planning;

static void run_alone(const Planning *planning, const char *instance, guint jobs, guint times)
{
    for (guint i = 0; i < jobs; i++) {
        Job *job = job_new(PURPOSE_ALONE, planning->counts->cell->name);

        job->times = times;
        interned_append(job->tests, instance);
        g_array_append_vals(job->trials, &(Trial){intern(LOOK_ID), instance, instance, NULL}, 1);
        g_ptr_array_add(planning->jobs, job);
    }
}

/* How many runs measure a failure rate. */
static guint runs_for_a_rate(const Config *config, const Count *count)
{
    const double affordable = config->flaky_seconds / MAX(count->seconds, START_SECONDS);

    return MAX((guint)MIN(affordable, config->flaky_repeats), MAX(config->repeats, FAILURES_IN_A_ROW));
}

/* A job ends with its first failure, so it takes several to see more than one. */
static void follow_failure(const Planning *planning, const Count *count)
{
    const guint runs = count->alone.passes + count->alone.failures;
    const guint wanted = runs_for_a_rate(planning->input->config, count);
    guint jobs = 1;

    if (count->unclear || count->backend_down || count->hangs >= FAILURES_THAT_COUNT || runs >= wanted ||
        (!count->alone.passes && count->alone.failures >= FAILURES_IN_A_ROW))
        return;
    if (!count->hangs)
        jobs = count->alone.passes ? MAX((wanted - runs) * count->alone.failures / runs, 1) : FAILURES_IN_A_ROW - runs;
    run_alone(planning, count->instance, jobs, (wanted - runs + jobs - 1) / jobs);
}

static void run_whole(const Planning *planning, Purpose purpose)
{
    const Counts *counts = planning->counts;
    Job *job = job_new(purpose, counts->cell->name);

    job->whole = TRUE;
    g_ptr_array_extend(job->tests, counts->record->died_in, NULL, NULL);
    EACH (const Count, count, counts->all)
        if (count->died && count->whole.failures)
            interned_add(job->tests, count->instance);
    g_ptr_array_add(planning->jobs, job);
}

/* A test that fails only in company is seen to do so several times, however long that takes. */
static void repeat_whole(const Planning *planning)
{
    const Counts *counts = planning->counts;
    guint wanted = (guint)CLAMP(WHOLE_SECONDS / MAX(counts->record->whole->seconds, START_SECONDS), 1,
                                MAX(planning->input->config->repeats, FAILURES_IN_A_ROW));

    EACH (const Count, count, counts->all)
        if (count_needs_company(count) && !count->died)
            wanted = MAX(wanted, FAILURES_IN_A_ROW);
    for (guint run = counts->wholes; run < wanted; run++)
        run_whole(planning, PURPOSE_ALONE);
}

static gboolean runs_each_alone(const Planning *planning)
{
    const Counts *counts = planning->counts;
    double start = counts->record->whole->seconds;

    EACH_IN (const TestResult, result, counts->record->whole->results)
        start -= result->instance_of ? result->seconds : 0;
    return g_hash_table_contains(planning->look->one_by_one, counts->cell->name) ||
           (planning->look->order.extent == LOOK_AT_ALL && !hw_target_is_batch(counts->cell->target) &&
            counts->record->whole->seconds + counts->all->len * MAX(start, START_SECONDS) <= WHOLE_SECONDS);
}

static void ask_once(const Planning *planning, const char *instance, guint times)
{
    const Count *count = counts_of(planning->counts, instance);

    if (!count->alone.passes && !count->alone.failures && !count->unclear && !count->whole.failures)
        run_alone(planning, instance, 1, times);
}

static void plan_program(const Planning *planning)
{
    const Counts *counts = planning->counts;
    const guint before = planning->jobs->len;
    const gboolean each_alone = runs_each_alone(planning);
    guint pairs = 0;

    repeat_whole(planning);
    EACH (const Count, count, counts->all)
        if (each_alone && count->whole.passes)
            ask_once(planning, count->instance, 1);
    if (planning->jobs->len > before)
        return;
    EACH (const Count, count, counts->all)
        if (count_needs_company(count) && pairs++ < MOST_PAIRS)
            counts_find_culprit(counts, count, planning->jobs);
}

static gboolean is_listed_anywhere(const Planning *planning, const char *name)
{
    EACH (const Cell, cell, planning->input->cells)
        if (g_hash_table_contains(record_cell(planning->record, cell->name)->by_ending, name) ||
            g_hash_table_contains(record_cell(planning->record, cell->name)->instances, name))
            return TRUE;
    return FALSE;
}

static void plan_models(const Planning *planning)
{
    const Counts *counts = planning->counts;
    const GPtrArray *cases = lists_get(planning->look->cases, counts->cell->name);
    const char *all = hw_suite_all_cases(counts->cell->suite);
    g_auto(GStrv) failed =
        g_strsplit(counts->all_cases && counts->all_cases->failed ? counts->all_cases->failed : "", "\n", -1);

    EACH (const char, name, cases)
        ask_once(planning, name, 1);
    if (!cases->len && all && !counts->all_cases)
        run_alone(planning, intern(all), 1, 1);
    for (char **name = failed; *name; name++)
        ask_once(planning, intern(*name), 1);
    for (char *const *name = planning->look->order.names; !cases->len && !all && name && *name; name++)
        if (!is_listed_anywhere(planning, intern(*name)))
            ask_once(planning, intern(*name), 1);
}

static void plan_given(const Planning *planning)
{
    const Cell *cell = planning->counts->cell;

    EACH_IN (const SeenTest, seen, planning->look->order.tests)
        if (cell_name(seen->target, seen->suite) == cell->name)
            ask_once(planning, seen->instance, seen->conduct == CONDUCT_COMES_AND_GOES ? seen->runs : 1);
}

/* Tells whether any of its tests has failed. */
static gboolean plan_cell(Planning planning, const Cell *cell)
{
    g_autoptr(Counts) counts = planning.counts = counts_new(cell, planning.record);
    const LookExtent extent = planning.look->order.extent;
    const gboolean runs_whole = hw_suite_lists(cell->suite) && extent != LOOK_AT_SOME;
    guint failing = 0;

    if (counts->record->failure || counts->record->died_in->len > MOST_DEATHS)
        return TRUE;
    if (runs_whole && !counts->record->whole) {
        run_whole(&planning, PURPOSE_CONTROL);
        return FALSE;
    }
    EACH (const Count, count, counts->all)
        failing += count->whole.failures + count->alone.failures > 0;
    if (failing > MOST_FOLLOWED)
        return TRUE;
    EACH (const Count, count, counts->all)
        if (count->whole.failures + count->alone.failures)
            follow_failure(&planning, count);
    if (runs_whole)
        plan_program(&planning);
    else
        (extent == LOOK_AT_ALL ? plan_models : plan_given)(&planning);
    return failing > 0;
}

static void plan_check(const Planning *planning)
{
    EACH (const ProjectCheck, check, planning->input->config->checks) {
        if (check->for_ndebug || check->build->role != BUILD_FOR_TARGETS ||
            g_hash_table_contains(planning->record->checks, intern(check->name)))
            continue;

        Job *job = job_new(PURPOSE_CHECK, NULL);
        job->check = intern(check->name);
        g_ptr_array_add(planning->jobs, job);
        return;
    }
}

static int clean_ones_first(gconstpointer a, gconstpointer b)
{
    return job_starts_clean(*(Job *const *)b) - job_starts_clean(*(Job *const *)a);
}

GPtrArray *look_plan(const Look *look, const SweepInput *input, const Record *record)
{
    const Planning planning = {look, input, record, NULL, jobs_new()};
    const GPtrArray *cells = ((const Change *)input->changes->pdata[0])->cells;
    gboolean any_failed = FALSE;

    if (look->order.extent == LOOK_AT_CHECKS) {
        plan_check(&planning);
        return planning.jobs;
    }
    if (!record->built) {
        Job *build = job_new(PURPOSE_BUILD, NULL);

        build->key = intern(KEY_UNCHANGED);
        g_ptr_array_add(planning.jobs, build);
    }
    if (!record->built || record->built->failure)
        return planning.jobs;
    EACH (const Cell, cell, cells)
        if (!record_cell(record, cell->name)->surveyed && !record_cell(record, cell->name)->failure)
            g_ptr_array_add(planning.jobs, job_new(PURPOSE_SURVEY, cell->name));
    if (planning.jobs->len)
        return planning.jobs;
    EACH (const Cell, cell, cells)
        any_failed |= plan_cell(planning, cell);
    g_ptr_array_sort(planning.jobs, clean_ones_first);
    if (!planning.jobs->len && !any_failed && look->order.extent == LOOK_TO_CONFIRM)
        plan_check(&planning);
    return planning.jobs;
}
