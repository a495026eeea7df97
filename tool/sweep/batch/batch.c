#include "tool/sweep/batch/batch.h"

#include "hw/process.h"
#include "tool/base/progress.h"
#include "tool/base/secrets.h"
#include "tool/sweep/batch/bundle.h"
#include "tool/sweep/batch/plan_change.h"
#include "tool/sweep/batch/read_results.h"
#include "tool/sweep/batch/split.h"

enum { MOST_STARTS = 2, MOST_SETBACKS = 2 };

Batch *batch_new(void)
{
    Batch *batch = g_new0(Batch, 1);

    *batch = (Batch){.queue = tasks_new(), .out = bundles_new()};
    return batch;
}

void batch_free(Batch *batch)
{
    g_ptr_array_unref(batch->queue);
    g_ptr_array_unref(batch->out);
    g_free(batch);
}

gboolean batch_check(const Executor *executor, GError **error)
{
    const Config *config = executor->input->config;
    gboolean any = FALSE;

    EACH (const HwTarget, target, config->targets) {
        if (hw_target_is_batch(target) && !target->submit && !executor->batch->exports)
            return fail(
                error, STATUS_BAD_INPUT,
                "the target %s has no `submit`\n  help: give it one, or use `unskip export` and `unskip import`",
                target->name);
        any |= hw_target_is_batch(target);
    }
    return any || !executor->batch->exports ||
           fail(error, STATUS_BAD_INPUT, "there is nothing to export, since no target has `transport: batch`");
}

static void queue_change(const Executor *executor, const Change *change, const Cell *cell)
{
    Task task = {.kind = TASK_FINDING, .cell = cell, .change = change};

    if (change->rests || !g_hash_table_contains(executor->record->probed_changes, change->id) ||
        !plan_change_covers(cell, change))
        return;
    if (!record_cell(executor->record, cell->name)->whole)
        tasks_add(executor->batch->queue, (Task){.kind = TASK_LOOK, .cell = cell, .whole = TRUE});
    tasks_add(executor->batch->queue, task);
    /* Whether its tests can be renamed shows only in the program's list. */
    task.with_disabled = TRUE;
    if (change->method.joins && !change->tests.pattern)
        tasks_add(executor->batch->queue, task);
}

/* The first question to a cell brings all the answers that can be foreseen, less those that may be on record. */
static void queue_first_look(const Executor *executor, const Cell *cell)
{
    tasks_add(executor->batch->queue,
              (Task){.kind = TASK_LOOK, .cell = cell, .whole = !g_hash_table_size(executor->known)});
    EACH (const Change, change, executor->input->changes)
        if (g_ptr_array_find(change->cells, cell, NULL) && !g_hash_table_contains(executor->known, change->id))
            queue_change(executor, change, cell);
}

void batch_foresee(const Executor *executor, const Change *change, const Cell *cell)
{
    if (hw_target_is_batch(cell->target) && record_cell(executor->record, cell->name)->surveyed)
        queue_change(executor, change, cell);
}

static void divert(Executor *executor, const Cell *cell, Job *job)
{
    const CellRecord *record = record_cell(executor->record, cell->name);

    if (record->failure) {
        fail_cells(executor, cell->target, job, record->failure);
    } else if (job->purpose != PURPOSE_SURVEY) {
        tasks_add(executor->batch->queue, (Task){.kind = TASK_JOB, .cell = cell, .job = job});
    } else if (!job->cleaned) {
        queue_first_look(executor, cell);
    } else {
        /* Whether the SDK is still the same needs no trip of its own: each bundle has to show that. */
        executor_add(executor, observation_new(job));
    }
}

GPtrArray *batch_divert(Executor *executor, const GPtrArray *jobs)
{
    GPtrArray *others = g_ptr_array_new();

    EACH (Job, job, jobs) {
        const Cell *cell = sweep_input_cell(executor->input, job->cell);

        if (hw_target_is_batch(cell->target))
            divert(executor, cell, job);
        else
            g_ptr_array_add(others, job);
    }
    return others;
}

void batch_expect_builds(Executor *executor, const Job *build)
{
    g_autoptr(GPtrArray) builds = sweep_input_builds(executor->input);

    EACH (const Cell, cell, executor->input->cells) {
        const Build *exported = exported_build_of(executor, cell->target);

        if (exported && !record_cell(executor->record, cell->name)->failure &&
            g_ptr_array_remove(builds, (gpointer)exported))
            tasks_add(executor->batch->queue, (Task){.kind = TASK_BUILD, .cell = cell, .can_wait = !build->isolates});
    }
}

gboolean batch_hold_up(const Executor *executor, const GPtrArray *jobs)
{
    const Job *next = jobs->len ? jobs->pdata[0] : NULL;

    if (next && next->purpose != PURPOSE_BUILD && next->purpose != PURPOSE_REWRITE && next->purpose != PURPOSE_CHECK)
        return FALSE;
    EACH (Task, task, executor->batch->queue)
        task->can_wait = FALSE;
    return executor->batch->queue->len > 0;
}

/* Drops the tasks that have lost their point. */
static void weed(Executor *executor)
{
    GPtrArray *queue = executor->batch->queue;

    for (guint i = queue->len; i-- > 0;) {
        const Task *task = queue->pdata[i];
        const CellRecord *record = record_cell(executor->record, task->cell->name);

        if (record->failure && task->job)
            fail_cells(executor, task->cell->target, task->job, record->failure);
        if (record->failure || executor->record->built->failure ||
            (task->kind == TASK_FINDING && executor_time_left(executor) <= 0))
            g_ptr_array_remove_index(queue, i);
    }
}

static gboolean is_due(Executor *executor)
{
    weed(executor);
    EACH (const Task, task, executor->batch->queue)
        if (!task->can_wait)
            return TRUE;
    return FALSE;
}

/* A bundle brought nothing. */
static void set_back(Executor *executor, const Bundle *bundle, guint first, const char *why)
{
    gboolean gives_up = FALSE;

    for (guint i = first; i < bundle->tasks->len; i++) {
        Task task = *(const Task *)bundle->tasks->pdata[i];

        gives_up |= ++task.setbacks >= MOST_SETBACKS;
        tasks_add(executor->batch->queue, task);
    }
    if (gives_up)
        fail_cells(executor, bundle->target, NULL, interned("bundle %s: %s", bundle->name, why));
    else if (!hw_interrupted())
        diagnose("warning: bundle %s: %s; its work goes out once more", bundle->name, why);
}

/* A task that is begun time and again is left to the planner, which asks only for what is lacking. */
static void queue_the_rest(Executor *executor, const Bundle *bundle, Headway headway, gboolean cut_off)
{
    for (guint i = headway.finished; i < bundle->tasks->len; i++) {
        Task task = *(const Task *)bundle->tasks->pdata[i];
        const gboolean began = i == headway.finished && (headway.began_next || cut_off);

        task.setbacks = 0;
        task.starts += began;
        if (task.kind == TASK_JOB ? !began || !headway.began_next : task.starts < MOST_STARTS)
            tasks_add(executor->batch->queue, task);
    }
}

static void forget_build_tasks(const Executor *executor, const HwTarget *target)
{
    GPtrArray *queue = executor->batch->queue;

    for (guint i = queue->len; i-- > 0;) {
        const Task *task = queue->pdata[i];

        if (task->kind == TASK_BUILD && g_str_equal(task->cell->target->build, target->build))
            g_ptr_array_remove_index(queue, i);
    }
}

static void take(Executor *executor, const Bundle *bundle, const Results *results)
{
    const Headway headway = read_results(executor, bundle, results);
    const guint left = bundle->tasks->len - headway.finished;
    const Task *next = left ? bundle->tasks->pdata[headway.finished] : NULL;
    gboolean advanced = headway.observed > 0;

    for (guint i = 0; i < headway.finished; i++)
        advanced |= ((const Task *)bundle->tasks->pdata[i])->kind != TASK_LOOK;
    if (next && !advanced && !executor->record->built->failure) {
        set_back(executor, bundle, headway.finished,
                 interned("its job was cut off before it had finished anything, in %s", task_title(next)));
    } else if (next && !executor->record->built->failure) {
        diagnose("bundle %s %s, with %u of its %u jobs done", bundle->name,
                 results->cut_off ? "was cut off" : "stopped at its limit", headway.finished, bundle->tasks->len);
        queue_the_rest(executor, bundle, headway, results->cut_off);
    }
    if (headway.built)
        forget_build_tasks(executor, bundle->target);
}

static Results *results_of(const Executor *executor, const Bundle *bundle, const char *directory, GError **error)
{
    g_autoptr(Results) results = results_read(directory, executor->tree, bundle->stamp, error);
    const Run *first = results && results->runs->len ? &g_array_index(results->runs, Run, 0) : NULL;

    if (!first || first->step != STEP_BUILD || !first->kept.missing)
        return g_steal_pointer(&results);
    fail(error, STATUS_OUTSIDE_FAILED, "its programs are missing: its build.%s has to run first",
         script_ending(bundle->target));
    return NULL;
}

gboolean batch_import(Executor *executor, const char *directory, GError **error)
{
    GPtrArray *out = executor->batch->out;
    g_autoptr(GString) faults = g_string_new(NULL);

    for (guint i = 0; i < out->len;) {
        const Bundle *bundle = out->pdata[i];
        g_autoptr(GError) fault = NULL;
        g_autoptr(Results) results = results_of(executor, bundle, directory, &fault);

        if (results) {
            take(executor, bundle, results);
            g_ptr_array_remove_index(out, i);
        } else {
            g_string_append_printf(faults, "bundle %s: %s\n", bundle->name, fault->message);
            i++;
        }
    }
    return !faults->len ||
           fail(error, STATUS_OUTSIDE_FAILED,
                "%s  help: run what is named here, and import again; the other bundles' results are kept", faults->str);
}

static void submission_clear(gpointer data)
{
    HwSubmission *submission = data;

    /* A bundle that ran in place needs its files to end its last test. The next sweep clears them away. */
    if (!hw_interrupted())
        hw_remove_tree(submission->bundle);
    hw_remove_tree(submission->results);
    g_free(submission->bundle);
    g_free(submission->results);
    g_free(submission->trouble);
}

static gboolean write_bundles(Executor *executor, GArray *submissions, GError **error)
{
    const char *scratch = executor->workspace->directories.scratch;
    g_autofree char *bundles = g_build_filename(scratch, "bundles", NULL);

    EACH (const Bundle, bundle, executor->batch->out) {
        HwSubmission submission = {bundle->target, g_build_filename(bundles, bundle->name, NULL),
                                   g_build_filename(scratch, "results", bundle->name, NULL), NULL};

        g_array_append_val(submissions, submission);
        g_mkdir_with_parents(submission.results, 0777);
    }
    return bundles_write(executor, bundles, error);
}

static gboolean round_trip(Executor *executor, GError **error)
{
    GPtrArray *out = executor->batch->out;
    g_autoptr(GArray) submissions = g_array_new(FALSE, FALSE, sizeof(HwSubmission));

    g_array_set_clear_func(submissions, submission_clear);
    if (!write_bundles(executor, submissions, error))
        return FALSE;
    diagnose("round trip %u: submitting %u bundle%s", executor->batch->trips, out->len, plural(out->len));
    progress_begin("waiting for the results");
    hw_batch_submit(submissions, executor->workspace->directories.source);
    progress_end();
    EACH_IN (const HwSubmission, submission, submissions) {
        const Bundle *bundle = out->pdata[submission_index];
        g_autoptr(GError) fault = NULL;
        g_autoptr(Results) results = results_of(executor, bundle, submission->results, &fault);

        /* A cloud may call a job failed because a test did, so only the results count. */
        if (results)
            take(executor, bundle, results);
        else
            set_back(executor, bundle, 0,
                     submission->trouble ? interned("%s (%s)", fault->message, secrets_masked(submission->trouble))
                                         : fault->message);
    }
    g_ptr_array_set_size(out, 0);
    return ledger_check(executor->ledger, error) &&
           (!hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted"));
}

gboolean batch_send(Executor *executor, GError **error)
{
    Batch *batch = executor->batch;

    while (!batch->out->len && is_due(executor)) {
        split(executor, batch->queue, ++batch->trips, batch->out);
        if (!batch->exports && !round_trip(executor, error))
            return FALSE;
    }
    return TRUE;
}
