/* What the steps of the executor share. */
#include "tool/project/leftovers.h"
#include "tool/sweep/execute/execute.h"

const CellKeys *executor_keys(const Executor *executor, const char *cell)
{
    return g_hash_table_lookup(executor->keys, cell);
}

void executor_add(Executor *executor, Observation *observation)
{
    const Cell *cell = sweep_input_cell(executor->input, observation->job->cell);

    if (cell && observation->failure && !record_cell(executor->record, cell->name)->failure && !hw_interrupted()) {
        diagnose("error: target %s, suite %s: %s", cell->target->name, cell->suite->name, observation->failure);
        executor->degraded = TRUE;
    }
    record_add(executor->record, observation);
}

gboolean executor_clear_leftovers(Executor *executor)
{
    const gboolean here = leftovers_remove(executor->workspace);
    const gboolean on_devices = hw_lab_clean(executor->lab);

    executor->leaves_files |= here || on_devices;
    return executor->leaves_files;
}
