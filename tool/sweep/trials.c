/* Experiments whose tests do not overlap share a lane, and a lane's trials share processes. When a process ends badly,
 * the tests that it blames are settled and the others run again; if it blames none, its halves run again. */
#include "tool/sweep/trials.h"

#include "tool/kinds/probe.h"
#include "tool/sweep/progress.h"
#include <string.h>

typedef struct {
    Sweep *sweep;
    GPtrArray *suspicions; /* the trials of each process that ended badly and blamed none of them */
    guint done, remaining;
} Runner;

typedef struct {
    const Experiment *model;
    GHashTable *tests;
    GPtrArray *trials;
} Lane;

static gboolean wants_run(const Trial *trial)
{
    const Experiment *experiment = trial->experiment;

    return !trial->over && trial->passes < experiment->repeats &&
           !(trial->passes && experiment->refuted && *experiment->refuted);
}

static void absorb(const Run *run, gpointer data)
{
    Trial *trial = data;

    if (trial->over)
        return;
    trial->runs += run->outcome != OUTCOME_DOWN;
    trial->passes += run->outcome == OUTCOME_PASSED;
    trial->outcome = run->outcome;
    trial->cases = run->cases;
    trial->over = run->outcome == OUTCOME_PASSED ? trial->failed_shared : run->outcome != OUTCOME_FAILED_SHARED;
    trial->failed_shared |= run->outcome == OUTCOME_FAILED_SHARED;
    g_free(trial->detail);
    trial->detail = g_strdup(run->detail);
    g_free(trial->labels);
    trial->labels = g_strdup(run->labels);
    if (run->outcome == OUTCOME_FAILED && !trial->passes && trial->experiment->refuted)
        *trial->experiment->refuted = TRUE;
}

static void record(Runner *runner, Trial *trial, Run run)
{
    const Experiment *experiment = trial->experiment;
    const guint planned = wants_run(trial) ? experiment->repeats - trial->passes : 0;

    run.trial = trial->key;
    run.finding = experiment->candidate ? experiment->candidate->finding->id : NULL;
    run.test = trial->test;
    run.setting = experiment->setting ? strchr(experiment->setting, '=') + 1 : NULL;
    if (run.outcome != OUTCOME_DOWN)
        ledger_add_run(runner->sweep->ledger, &run);
    absorb(&run, trial);
    runner->done++;
    runner->remaining -= MIN(runner->remaining, wants_run(trial) ? run.outcome == OUTCOME_PASSED : planned);
}

static gboolean runs_disabled(const Experiment *experiment)
{
    return experiment->candidate && experiment->candidate->finding->kind == KIND_DISABLED_TEST;
}

/* Submits trials from `first` up to `end` as one process. */
static void launch(const Runner *runner, const GPtrArray *trials, guint first, guint end)
{
    if (first == end)
        return;

    const Experiment *model = ((const Trial *)trials->pdata[first])->experiment;
    const Experiment *previous = NULL;
    HwJob *job = hw_job_new(HW_JOB_TESTS, model->cell->target, model->cell->suite, runner->sweep->config->timeout);
    GString *settings = g_string_new(PROBE_SETTINGS "=");
    GPtrArray *batch = g_ptr_array_new();

    for (guint i = first; i < end; i++) {
        Trial *trial = trials->pdata[i];

        g_ptr_array_add(batch, trial);
        g_ptr_array_add(job->tests, g_strdup(trial->test));
        if (trial->experiment->setting && trial->experiment != previous)
            g_string_append_printf(settings, "%s,", trial->experiment->setting);
        previous = trial->experiment;
    }
    g_ptr_array_add(job->env, g_string_free(settings, FALSE));
    job->with_disabled = runs_disabled(model);
    job->listing = model->cell->listing ? g_hash_table_ref(model->cell->listing) : NULL;
    job->data = batch;
    hw_lab_submit(runner->sweep->lab, job);
}

static void launch_lane(const Runner *runner, const Lane *lane)
{
    enum { BYTES_BESIDE_THE_NAME = 16 };
    const Cell *cell = lane->model->cell;
    const gsize room = hw_batch_bytes(cell->target, cell->suite);
    const guint shares = MAX(1, hw_lab_capacity(runner->sweep->lab, cell->target));
    const guint most = (lane->trials->len + shares - 1) / shares;
    guint first = 0;
    gsize bytes = 0;

    EACH (const Trial, trial, lane->trials) {
        const gsize size = strlen(trial->test) + BYTES_BESIDE_THE_NAME;

        if (trial_index - first == most || bytes + size > room || trial->failed_shared ||
            ((const Trial *)lane->trials->pdata[first])->failed_shared) {
            launch(runner, lane->trials, first, trial_index);
            first = trial_index;
            bytes = 0;
        }
        bytes += size;
    }
    launch(runner, lane->trials, first, lane->trials->len);
}

static void take_job(Runner *runner, const HwJob *job)
{
    GPtrArray *batch = job->data;
    Cell *cell = ((const Trial *)batch->pdata[0])->experiment->cell;
    g_autoptr(JobReading) reading = job_reading_new(job);
    g_autoptr(GPtrArray) again = g_ptr_array_new();
    gboolean blamed = FALSE;
    gboolean unsettled = FALSE;

    if (job->failure) {
        g_autofree char *detail = g_strconcat("the target is down: ", job->failure, NULL);

        cell_fail(runner->sweep, cell, job->failure);
        EACH (Trial, trial, batch)
            record(runner, trial, (Run){.outcome = OUTCOME_DOWN, .detail = detail});
        return;
    }
    ledger_add_launch(runner->sweep->ledger, job, cell->sdk);
    EACH (Trial, trial, batch) {
        Run run = {0};

        if (!job_reading_run(reading, trial->test, trial->experiment->label, &run)) {
            unsettled = TRUE;
            g_ptr_array_add(again, trial);
            continue;
        }
        blamed |= run.outcome == OUTCOME_FAILED || run.outcome == OUTCOME_UNCLEAR;
        if (run.outcome == OUTCOME_FAILED && batch->len > 1 && !trial->runs && trial->experiment->refuted)
            run.outcome = OUTCOME_FAILED_SHARED;
        record(runner, trial, run);
        if (run.outcome == OUTCOME_FAILED_SHARED)
            launch(runner, batch, trial_index, trial_index + 1);
        else if (wants_run(trial))
            g_ptr_array_add(again, trial);
    }

    const guint half = unsettled && !blamed ? again->len / 2 : 0;
    if (unsettled && !blamed)
        g_ptr_array_add(runner->suspicions, g_ptr_array_ref(again));
    launch(runner, again, 0, half);
    launch(runner, again, half, again->len);
}

/* A crash that no test repeated on its own could have been any of them. */
static void doubt_the_unexplained(Runner *runner)
{
    for (guint i = runner->suspicions->len; i-- > 0;) {
        const GPtrArray *suspects = runner->suspicions->pdata[i];
        gboolean explained = FALSE;

        EACH (const Trial, trial, suspects)
            explained |= trial->outcome == OUTCOME_FAILED || trial->outcome >= OUTCOME_UNCLEAR;
        EACH (Trial, trial, suspects)
            if (!explained && trial->experiment->candidate)
                record(runner, trial,
                       (Run){.outcome = OUTCOME_UNCLEAR,
                             .detail = "a process that it shared ended badly, and no test did so again"});
    }
}

static void lane_free(gpointer data)
{
    Lane *lane = data;

    g_hash_table_unref(lane->tests);
    g_ptr_array_unref(lane->trials);
    g_free(lane);
}

/* Kinds stay apart, since a test that is switched on could reach a tolerance that is being searched. */
static gboolean fits(const Lane *lane, const Experiment *experiment)
{
    const Candidate *ours = experiment->candidate;
    const Candidate *theirs = lane->model->candidate;

    if (lane->model->cell != experiment->cell || !ours != !theirs ||
        (ours && theirs && ours->finding->kind != theirs->finding->kind))
        return FALSE;
    EACH (const Trial, trial, experiment->trials)
        if (g_hash_table_contains(lane->tests, trial->test))
            return FALSE;
    return TRUE;
}

static Lane *lane_for(GPtrArray *lanes, const Experiment *experiment)
{
    EACH (Lane, lane, lanes)
        if (fits(lane, experiment))
            return lane;

    Lane *lane = g_new0(Lane, 1);
    *lane = (Lane){experiment, g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
    g_ptr_array_add(lanes, lane);
    return lane;
}

static void recall(Sweep *sweep, Trial *trial)
{
    const Experiment *experiment = trial->experiment;
    g_autofree char *all = g_strjoin("\n", experiment->cell->key, trial->test,
                                     experiment->candidate ? experiment->candidate->finding->id : "",
                                     experiment->refuted ? "decisive" : "", experiment->setting, NULL);

    trial->key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, all, -1);
    ledger_replay(sweep->ledger, trial->key, experiment->cell->sdk != NULL, absorb, trial);
}

gboolean trials_run(Sweep *sweep, const char *phase, const GPtrArray *experiments, GError **error)
{
    g_autoptr(GPtrArray) suspicions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func(lane_free);
    Runner runner = {sweep, suspicions, 0, 0};

    ledger_begin(sweep->ledger);
    EACH (const Experiment, experiment, experiments)
        EACH (Trial, trial, experiment->trials)
            recall(sweep, trial);
    ledger_commit(sweep->ledger);
    EACH (const Experiment, experiment, experiments) {
        Lane *lane = lane_for(lanes, experiment);

        EACH (Trial, trial, experiment->trials) {
            g_hash_table_add(lane->tests, trial->test);
            if (!wants_run(trial))
                continue;
            g_ptr_array_add(lane->trials, trial);
            runner.remaining += experiment->repeats - trial->passes;
        }
    }

    Progress progress = progress_begin(phase, runner.remaining);
    EACH (const Lane, lane, lanes)
        launch_lane(&runner, lane);
    for (HwJob *job; (job = hw_lab_next(sweep->lab)); hw_job_free(job)) {
        ledger_begin(sweep->ledger);
        if (ledger_check(sweep->ledger, NULL))
            take_job(&runner, job);
        ledger_commit(sweep->ledger);
        g_ptr_array_unref(job->data);
        for (char *notice; (notice = hw_lab_take_notice(sweep->lab)); g_free(notice)) {
            progress_clear();
            diagnose("warning: %s", notice);
        }
        progress_update(&progress, runner.done, runner.remaining);
    }
    progress_clear();
    doubt_the_unexplained(&runner);
    return ledger_check(sweep->ledger, error) && (!hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted"));
}
