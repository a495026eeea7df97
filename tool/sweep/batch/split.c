/* Times are guessed until the cell has run something. A bundle that was filled too high stops by itself, and what it
 * left is shared out by measured times. */
#include "tool/sweep/batch/split.h"

#include "tool/sweep/batch/plan_script.h"
#include "tool/sweep/proof/policy.h"

enum { RUNS_BESIDE_REPEATS = 2, RUNS_OF_A_SEARCH = 16 };

static const double GUESSED_RUN_SECONDS = 2;
static const double SCRIPT_SECONDS = 0.05; /* around each run */
static const double FILLED_SHARE = 0.8;

static double run_seconds(const Record *record, const Cell *cell)
{
    double seconds = 0;
    guint runs = 0;

    EACH (const Observation, observation, record->observations) {
        if (observation->job->cell == cell->name && !observation->job->whole && !observation->hung) {
            seconds += observation->seconds;
            runs += observation->job->tests->len;
        }
    }
    return runs ? seconds / runs + SCRIPT_SECONDS : GUESSED_RUN_SECONDS;
}

static double finding_seconds(const Executor *executor, const Task *task, double run)
{
    const Config *config = executor->input->config;
    const Change *change = task->change;
    g_autoptr(GPtrArray) tests = task_tests(task);
    const double round = run * MAX(1, tests->len);
    const guint others = RUNS_BESIDE_REPEATS + (change_has_value(change) ? RUNS_OF_A_SEARCH : 0);

    const Repeats repeats = repeats_for(config, change_may_be_flaky(change));

    return round * others + CLAMP(repeats.seconds, round * repeats.least, round * repeats.most);
}

static double seconds_for(const Executor *executor, const Task *task, double run)
{
    const Observation *whole = record_cell(executor->record, task->cell->name)->whole;

    if (task->kind == TASK_FINDING)
        return finding_seconds(executor, task, run);
    if (task->kind != TASK_JOB)
        return 0;
    return task->job->times * (task->job->whole && whole ? whole->seconds : run * task->job->tests->len);
}

/* A finding's task chooses its tests by what the look before it saw, so each bundle has a look at its cells. */
static void add_to(const Executor *executor, Bundle *bundle, const Task *task)
{
    Task *look = NULL;

    if (task->kind != TASK_LOOK && task->kind != TASK_FINDING) {
        tasks_add(bundle->tasks, *task);
        return;
    }
    EACH (Task, earlier, bundle->tasks)
        if (earlier->kind == TASK_LOOK && earlier->cell == task->cell)
            look = earlier;
    if (!look) {
        tasks_add(bundle->tasks, (Task){.kind = TASK_LOOK, .cell = task->cell, .setbacks = task->setbacks});
        look = bundle->tasks->pdata[bundle->tasks->len - 1];
    }
    look->whole |= !record_cell(executor->record, task->cell->name)->whole &&
                   (task->kind == TASK_LOOK ? task->whole : task->change->tests.reach->len > 0);
    if (task->kind == TASK_FINDING)
        tasks_add(bundle->tasks, *task);
}

static Bundle *add_bundle(GPtrArray *bundles, const HwTarget *target, guint trip, guint number)
{
    g_autofree char *random = g_uuid_string_random();

    return bundles_add(bundles, interned("%u-%s-%u", trip, target->name, number), text_digest(random), target);
}

static gboolean is_answered_anyway(const GPtrArray *queue, const Task *task)
{
    if (task->kind != TASK_BUILD)
        return FALSE;
    EACH (const Task, other, queue)
        if (other->kind != TASK_BUILD && g_str_equal(other->cell->target->build, task->cell->target->build))
            return TRUE;
    return FALSE;
}

static void split_target(const Executor *executor, const GPtrArray *queue, const HwTarget *target, guint trip,
                         GPtrArray *bundles)
{
    const double room = target->max_minutes * 60 * USABLE_SHARE * FILLED_SHARE;
    Bundle *bundle = NULL;
    guint count = 0;
    double filled = 0;

    EACH (const Cell, cell, executor->input->cells) {
        const double run = cell->target == target ? run_seconds(executor->record, cell) : 0;

        EACH (const Task, task, queue) {
            if (cell->target != target || task->cell != cell || is_answered_anyway(queue, task))
                continue;

            const double seconds = seconds_for(executor, task, run);
            if (!bundle || (room > 0 && filled > 0 && filled + seconds > room)) {
                bundle = add_bundle(bundles, target, trip, ++count);
                filled = 0;
            }
            filled += seconds;
            add_to(executor, bundle, task);
        }
    }
}

void split(const Executor *executor, GPtrArray *queue, guint trip, GPtrArray *bundles)
{
    g_autoptr(GPtrArray) staying = tasks_new();

    EACH (const HwTarget, target, executor->input->config->targets)
        split_target(executor, queue, target, trip, bundles);
    EACH (const Task, task, queue)
        if (is_answered_anyway(queue, task))
            tasks_add(staying, *task);
    g_ptr_array_set_size(queue, 0);
    g_ptr_array_extend_and_steal(queue, g_steal_pointer(&staying));
}
