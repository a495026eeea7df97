/* What the steps of the executor share. */
#include "tool/project/leftovers.h"
#include "tool/sweep/execute/execute.h"
#include <math.h>

const CellKeys *executor_keys(const Executor *executor, const char *cell)
{
    return g_hash_table_lookup(executor->keys, cell);
}

/* A program that does not start may do so once it is built without the code that some change brings in. */
static gboolean may_recover(const Executor *executor, const Cell *cell, gboolean reached)
{
    EACH (const Change, change, executor->input->changes)
        if (reached && change->method.brought_in && g_ptr_array_find(change->cells, cell, NULL))
            return TRUE;
    return FALSE;
}

static void tell_failure(const Cell *cell, const char *failure)
{
    diagnose("%s: target %s, suite %s: %s", cell->target->condition ? "warning" : "error", cell->target->name,
             cell->suite->name, failure);
}

void executor_add(Executor *executor, Observation *observation)
{
    const Cell *cell = sweep_input_cell(executor->input, observation->job->cell);

    if (cell && observation->failure && !record_cell(executor->record, cell->name)->failure && !hw_interrupted() &&
        !may_recover(executor, cell, observation->reached))
        tell_failure(cell, observation->failure);
    record_add(executor->record, observation);
}

gboolean executor_conclude(const Executor *executor)
{
    gboolean any_failed = FALSE;

    EACH (const Cell, cell, executor->input->cells) {
        const CellRecord *record = record_cell(executor->record, cell->name);

        if (record->failure && may_recover(executor, cell, record->reached))
            tell_failure(cell, record->failure);
        any_failed |= record->failure && !cell->target->condition;
    }
    return any_failed;
}

const char *executor_clear_leftovers(Executor *executor)
{
    const gboolean here = leftovers_remove(executor->workspace);
    const gboolean on_devices = hw_lab_clean(executor->lab);
    const char *written = workspace_restore(executor->workspace);

    executor->leaves_files |= here || on_devices || written;
    return written;
}

double executor_time_left(const Executor *executor)
{
    const Budget *budget = &executor->budget;

    return budget->seconds > 0 && !budget->closed ? budget->seconds - budget->reserve - budget->spent : INFINITY;
}
