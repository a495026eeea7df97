/* Runs the tests of jobs on their targets. A run that the ledger has from an earlier sweep is not made again. */
#include "tool/base/progress.h"
#include "tool/frameworks/framework.h"
#include "tool/sweep/execute/execute.h"
#include "tool/sweep/execute/streak.h"
#include <math.h>

/* Among a trial's runs, the first ones keep the program's own order, and some of the others are made under load. */
enum { UNVARIED_RUNS = 2, EARLY_RUNS = 40, LOADED_EARLY = 4, LOADED_LATER = 50, MOST_SEEDS = 99999 };
/* A test is waited for so many times as long as the slowest of its program, and at least so many seconds. */
enum { WAIT_FACTOR = 100, LEAST_FIRST_WAIT = 60, LEAST_WAIT = 20 };

/* One job on its way. */
typedef struct {
    Job *job;
    const char *digest;
    const char *key;     /* in the ledger; NULL for a run that is always made anew */
    guint left;          /* how many more times it runs */
    guint size;          /* how many tests it has */
    Observation *streak; /* its latest runs, which are not yet recorded; or NULL */
    HwJob *first;        /* the process of the first of those */
} Running;

typedef struct {
    Executor *executor;
    GHashTable *running;    /* Job -> Running */
    guint begun, remaining; /* tests: in processes that have ended, and in the others */
    gboolean uncounted;     /* a suite's own filter decides how many there are */
} Launcher;

static const char *phase_of(const Job *job)
{
    if (job->purpose == PURPOSE_CONTROL || (job->purpose == PURPOSE_ALONE && job->whole))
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

static guint round_of(const Executor *executor, const Running *running)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(executor->rounds, running->digest));
}

/* A whole program may fail where it did as the code stands. */
static gboolean went_well(const Executor *executor, const Observation *observation)
{
    const CellRecord *record = record_cell(executor->record, observation->job->cell);

    if (observation->job->purpose != PURPOSE_TOGETHER || !observation->job->whole)
        return observation_passed(observation);
    EACH_IN (const TestResult, result, observation->results) {
        const TestResult *before = g_hash_table_lookup(record->control, result->name);

        if (result->outcome >= OUTCOME_UNCLEAR && (!before || before->outcome < OUTCOME_UNCLEAR))
            return FALSE;
    }
    return !observation->failure && !observation->abrupt && !observation->cut_off;
}

/* Counts a run, and tells whether the job runs again. */
static gboolean count_run(Launcher *launcher, Running *running, const Observation *observation)
{
    const guint done =
        went_well(launcher->executor, observation) ? MIN(observation->runs, running->left) : running->left;

    g_hash_table_insert(launcher->executor->rounds, (gpointer)running->digest,
                        GUINT_TO_POINTER(round_of(launcher->executor, running) + observation->runs));
    running->left -= done;
    launcher->remaining -= done * running->size;
    return running->left > 0;
}

static void replay(Launcher *launcher, Job *job)
{
    Executor *executor = launcher->executor;
    const gboolean identified = record_cell(executor->record, job->cell)->sdk != NULL;
    Running *running = g_new0(Running, 1);

    *running =
        (Running){.job = job, .digest = job_digest(job), .left = job->times, .size = MAX(tests_in(executor, job), 1)};
    if (job->purpose != PURPOSE_TOGETHER)
        running->key = text_digest(
            interned("%s %s %s", executor_keys(executor, job->cell)->exact, executor->stamp, running->digest));
    g_hash_table_insert(launcher->running, job, running);
    launcher->remaining += job->times * running->size;
    launcher->uncounted |= is_uncounted(executor, job);
    for (Observation *observation;
         running->key && running->left && (observation = ledger_replay(executor->ledger, running->key, identified));) {
        count_run(launcher, running, observation);
        executor_add(executor, observation);
    }
}

static double wait_for(const Executor *executor, const Running *running)
{
    const Config *config = executor->input->config;
    const CellRecord *record = record_cell(executor->record, running->job->cell);
    const gboolean has_passed = round_of(executor, running) > 0 || job_starts_clean(running->job);

    if (config->timeout_given || running->job->purpose == PURPOSE_CONTROL || (!record->whole && !has_passed))
        return config->timeout;
    return CLAMP(ceil(WAIT_FACTOR * record->slowest), has_passed ? LEAST_WAIT : LEAST_FIRST_WAIT, config->timeout);
}

static void submit(const Launcher *launcher, const Running *running)
{
    Job *job = running->job;
    HwJob *process = observe_begin(launcher->executor, job, job->whole ? HW_JOB_WHOLE : HW_JOB_TESTS);
    const guint round = round_of(launcher->executor, running);

    if (job->purpose == PURPOSE_TRIAL && !job->same_inputs && round >= UNVARIED_RUNS) {
        process->shuffle = MIN(round, MOST_SEEDS);
        process->loaded = (round + 1) % (round < EARLY_RUNS ? LOADED_EARLY : LOADED_LATER) == 0;
    }
    process->timeout = wait_for(launcher->executor, running);
    process->on_test = progress_begin_test;
    hw_lab_submit(launcher->executor->lab, process);
}

/* Takes both over. */
static void store(Executor *executor, const Running *running, HwJob *process, Observation *observation)
{
    if (!observation->failure)
        ledger_add_launch(executor->ledger, process, observation, running->key,
                          executor_keys(executor, running->job->cell)->setup);
    executor_add(executor, observation);
    hw_job_free(process);
}

static void end_streak(Executor *executor, Running *running)
{
    if (running->streak)
        store(executor, running, g_steal_pointer(&running->first), g_steal_pointer(&running->streak));
}

/* The runs that a proof cannot do without are stored one by one, so that a sweep that is killed keeps them. */
static gboolean may_wait(const Executor *executor, const Running *running, const Observation *observation)
{
    return went_well(executor, observation) && running->job->times > 1 &&
           (running->job->purpose == PURPOSE_TOGETHER ||
            round_of(executor, running) >= executor->input->config->repeats);
}

/* Takes the process over. */
static void take(Launcher *launcher, HwJob *process)
{
    Executor *executor = launcher->executor;
    Running *running = g_hash_table_lookup(launcher->running, process->data);
    Observation *observation = observe_end(process, executor->stamp);
    const gboolean waits = may_wait(executor, running, observation);
    const gboolean goes_on = count_run(launcher, running, observation);

    observation->sdk = record_cell(executor->record, running->job->cell)->sdk;
    launcher->begun += process->begun;
    executor->budget.spent += process->seconds;
    if (waits && running->streak && streak_extend(running->streak, observation)) {
        observation_free(observation);
        hw_job_free(process);
    } else {
        end_streak(executor, running);
        running->streak = observation;
        running->first = process;
    }
    if (!waits)
        end_streak(executor, running);
    if (goes_on && executor_time_left(executor) > 0 && ledger_check(executor->ledger, NULL))
        submit(launcher, running);
    else
        end_streak(executor, running);
}

static void drain(Launcher *launcher)
{
    HwLab *lab = launcher->executor->lab;

    for (HwJob *process; (process = hw_lab_next(lab));) {
        take(launcher, process);
        for (char *notice; (notice = hw_lab_take_notice(lab)); g_free(notice)) {
            diagnose("warning: %s", notice);
        }
        count_anew(launcher);
    }
}

/* After a job that had the workspace to itself. */
static void clear_up(Executor *executor, const Job *job)
{
    const char *written = executor_clear_leftovers(executor);

    if (!written || job->purpose != PURPOSE_ALONE)
        return;

    g_autoptr(Job) look = job_new(PURPOSE_RECALL, job->cell);
    Observation *observation = observation_new(look);

    EACH_IN (const Trial, trial, job->trials)
        if (!change_has_value(sweep_input_change(executor->input, trial->change)))
            observation_remark(observation, REMARK_WROTE, trial->change, 0, written);
    executor_add(executor, observation);
}

void launch_jobs(Executor *executor, const GPtrArray *jobs, gboolean one_by_one)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Launcher launcher = {.executor = executor, .running = all};
    const char *phase = phase_of(jobs->pdata[0]);

    EACH (Job, job, jobs)
        replay(&launcher, job);
    if (launcher.remaining && phase != executor->phase)
        diagnose("%s", executor->phase = phase);
    progress_begin(phase);
    count_anew(&launcher);
    EACH (Job, job, jobs) {
        const Running *running = g_hash_table_lookup(all, job);

        if (!running->left)
            continue;
        submit(&launcher, running);
        if (one_by_one && !hw_interrupted()) {
            drain(&launcher);
            clear_up(executor, job);
        }
    }
    drain(&launcher);
    progress_end();
}
