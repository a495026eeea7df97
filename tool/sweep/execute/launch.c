/* Runs the tests of jobs on their targets. A run that the ledger has from an earlier sweep is not made again. */
#include "tool/base/progress.h"
#include "tool/frameworks/framework.h"
#include "tool/sweep/execute/execute.h"

typedef struct {
    Executor *executor;
    GHashTable *left;       /* Job -> how many more times it runs */
    GHashTable *sizes;      /* Job -> how many tests it has */
    guint begun, remaining; /* tests: in processes that have ended, and in the others */
    gboolean uncounted;     /* a suite's own filter decides how many there are */
} Launcher;

static const char *phase_of(const Job *job)
{
    if (job->purpose == PURPOSE_CONTROL)
        return "running the code as it stands";
    if (job->purpose == PURPOSE_TOGETHER)
        return job->cleaned ? "confirming the cleanup" : "running the whole program without the workarounds";
    return job->purpose == PURPOSE_ALONE ? "running tests by themselves" : "trying tests without their workarounds";
}

/* How many tests one run of the job begins, as far as that can be told beforehand. */
static guint tests_in(const Executor *executor, const Job *job)
{
    const CellRecord *record = record_cell(executor->record, job->cell);
    const Framework *framework = framework_of_runner(sweep_input_cell(executor->input, job->cell)->suite->runner);
    guint count = 0;

    if (!job->whole) {
        EACH (const char, test, job->tests)
            count += MAX(lists_get(record->instances, test)->len, 1);
    } else if (record->whole) {
        EACH_IN (const TestResult, result, record->whole->results)
            count += result->instance_of != NULL;
        EACH_IN (const Trial, trial, job->trials)
            count += !g_hash_table_contains(record->control, trial->name);
    } else {
        EACH (const Listed, listed, record->listed)
            count += !framework_is_off(framework, listed->instance);
    }
    return count;
}

static gboolean is_uncounted(const Executor *executor, const Job *job)
{
    const Cell *cell = sweep_input_cell(executor->input, job->cell);

    return job->whole && !record_cell(executor->record, job->cell)->whole && hw_suite_filter(cell->suite, cell->target);
}

static void count_anew(const Launcher *launcher)
{
    progress_expect_tests(launcher->uncounted ? 0 : launcher->begun + launcher->remaining);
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
    launcher->remaining -= (before - after) * GPOINTER_TO_UINT(g_hash_table_lookup(launcher->sizes, job));
    executor_add(launcher->executor, observation);
    return after > 0;
}

static void replay(Launcher *launcher, Job *job)
{
    Executor *executor = launcher->executor;
    const gboolean identified = record_cell(executor->record, job->cell)->sdk != NULL;
    const char *key = key_of(executor, job);
    const guint size = MAX(tests_in(executor, job), 1);
    Observation *observation = NULL;

    g_hash_table_insert(launcher->left, job, GUINT_TO_POINTER(job->times));
    g_hash_table_insert(launcher->sizes, job, GUINT_TO_POINTER(size));
    launcher->remaining += job->times * size;
    launcher->uncounted |= is_uncounted(executor, job);
    while (key && (observation = ledger_replay(executor->ledger, key, identified)) &&
           count_run(launcher, job, observation))
        continue;
}

static void submit(const Launcher *launcher, Job *job)
{
    HwJob *process = observe_begin(launcher->executor, job, job->whole ? HW_JOB_WHOLE : HW_JOB_TESTS);

    process->on_test = progress_begin_test;
    hw_lab_submit(launcher->executor->lab, process);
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
    launcher->begun += process->begun;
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
        count_anew(launcher);
    }
}

void launch_jobs(Executor *executor, const GPtrArray *jobs, gboolean one_by_one)
{
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    Launcher launcher = {.executor = executor, .left = left, .sizes = sizes};
    const char *phase = phase_of(jobs->pdata[0]);

    EACH (Job, job, jobs)
        replay(&launcher, job);
    if (launcher.remaining && phase != executor->phase)
        diagnose("%s", executor->phase = phase);
    progress_begin(phase);
    count_anew(&launcher);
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
