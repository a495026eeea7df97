/* A bundle that was filled too high stops by itself, and what it left is shared out by the times that it measured. */
#include "tool/sweep/batch/split.h"

#include "tool/sweep/costs.h"

static double seconds_for(const Costs *costs, const Task *task)
{
    if (task->kind == TASK_FINDING)
        return costs_to_prove(costs, task->change, task->cell);
    if (task->kind != TASK_JOB)
        return 0;
    return task->job->times *
           (task->job->whole ? costs_whole(costs, task->cell) : costs_run(costs, task->cell) * task->job->tests->len);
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

static void split_target(const Executor *executor, const Costs *costs, const GPtrArray *queue, const HwTarget *target,
                         guint trip, GPtrArray *bundles)
{
    const double room = costs_bundle_room(target);
    Bundle *bundle = NULL;
    guint count = 0;
    double filled = 0;

    EACH (const Cell, cell, executor->input->cells) {

        EACH (const Task, task, queue) {
            if (cell->target != target || task->cell != cell || is_answered_anyway(queue, task))
                continue;

            const double seconds = seconds_for(costs, task);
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
    g_autoptr(Costs) costs = costs_read(executor->ledger, executor->input->config);
    g_autoptr(GPtrArray) staying = tasks_new();

    EACH (const HwTarget, target, executor->input->config->targets)
        split_target(executor, costs, queue, target, trip, bundles);
    EACH (const Task, task, queue)
        if (is_answered_anyway(queue, task))
            tasks_add(staying, *task);
    g_ptr_array_set_size(queue, 0);
    g_ptr_array_extend_and_steal(queue, g_steal_pointer(&staying));
}
