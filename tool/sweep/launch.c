/* Runs the tests of jobs on their targets. A run that the ledger has from an earlier sweep is not made again. */
#include "tool/base/progress.h"
#include "tool/sweep/execute.h"

typedef struct {
    Executor *executor;
    GHashTable *left; /* Job -> how many more times it runs */
    guint done, remaining;
} Launcher;

static const char *phase_of(const Job *job)
{
    if (job->purpose == PURPOSE_CONTROL)
        return "running the code as it stands";
    if (job->purpose == PURPOSE_TOGETHER)
        return job->cleaned ? "confirming the cleanup" : "running the whole program without the workarounds";
    return job->purpose == PURPOSE_ALONE ? "running tests by themselves" : "trying tests without their workarounds";
}

static guint runs_in(const Job *job)
{
    return job->whole ? 1 : job->tests->len;
}

/* NULL for a run that is always made anew. */
static const char *key_of(const Executor *executor, const Job *job)
{
    return job->purpose == PURPOSE_TOGETHER
               ? NULL
               : text_digest(
                     interned("%s %s %s", executor_keys(executor, job->cell)->exact, executor->stamp, job_digest(job)));
}

/* Records one run, and tells whether the job runs again. */
static gboolean count_run(Launcher *launcher, const Job *job, Observation *observation)
{
    const guint before = GPOINTER_TO_UINT(g_hash_table_lookup(launcher->left, job));
    const guint after = observation_passed(observation) ? before - 1 : 0;

    g_hash_table_insert(launcher->left, (gpointer)job, GUINT_TO_POINTER(after));
    launcher->remaining -= (before - after) * runs_in(job);
    executor_add(launcher->executor, observation);
    return after > 0;
}

static void replay(Launcher *launcher, Job *job)
{
    Executor *executor = launcher->executor;
    const gboolean identified = record_cell(executor->record, job->cell)->sdk != NULL;
    const char *key = key_of(executor, job);
    Observation *observation = NULL;

    g_hash_table_insert(launcher->left, job, GUINT_TO_POINTER(job->times));
    launcher->remaining += job->times * runs_in(job);
    while (key && (observation = ledger_replay(executor->ledger, key, identified)) &&
           count_run(launcher, job, observation))
        continue;
}

static void submit(const Launcher *launcher, Job *job)
{
    hw_lab_submit(launcher->executor->lab,
                  observe_begin(launcher->executor, job, job->whole ? HW_JOB_WHOLE : HW_JOB_TESTS));
}

static void take(Launcher *launcher, const HwJob *process)
{
    Executor *executor = launcher->executor;
    Job *job = process->data;
    Observation *observation = observe_end(process, executor->stamp);

    observation->sdk = record_cell(executor->record, job->cell)->sdk;
    if (!observation->failure)
        ledger_add_launch(executor->ledger, process, observation, key_of(executor, job),
                          executor_keys(executor, job->cell)->setup);
    launcher->done += runs_in(job);
    if (count_run(launcher, job, observation) && ledger_check(executor->ledger, NULL))
        submit(launcher, job);
}

static void drain(Launcher *launcher)
{
    HwLab *lab = launcher->executor->lab;

    for (HwJob *process; (process = hw_lab_next(lab)); hw_job_free(process)) {
        take(launcher, process);
        for (char *notice; (notice = hw_lab_take_notice(lab)); g_free(notice)) {
            diagnose("warning: %s", notice);
        }
        progress_update(launcher->done, launcher->done + launcher->remaining, "runs");
    }
}

void launch_jobs(Executor *executor, const GPtrArray *jobs, gboolean one_by_one)
{
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    Launcher launcher = {.executor = executor, .left = left};
    const char *phase = phase_of(jobs->pdata[0]);

    EACH (Job, job, jobs)
        replay(&launcher, job);
    if (launcher.remaining && phase != executor->phase)
        diagnose("%s", executor->phase = phase);
    progress_begin(phase);
    progress_update(0, launcher.remaining, "runs");
    EACH (Job, job, jobs) {
        if (g_hash_table_lookup(left, job))
            submit(&launcher, job);
        if (one_by_one && g_hash_table_lookup(left, job) && !hw_interrupted()) {
            drain(&launcher);
            executor_clear_leftovers(executor);
        }
    }
    drain(&launcher);
    progress_end();
}
