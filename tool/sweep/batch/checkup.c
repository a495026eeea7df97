#include "tool/sweep/batch/checkup.h"

#include "tool/sweep/batch/batch.h"

static gboolean is_asked(const Cell *cell)
{
    return hw_target_is_batch(cell->target) && cell->target->submit;
}

static gboolean ask_cells(Executor *executor, CheckupVisitor visit, gpointer data, GError **error)
{
    g_autoptr(Job) build = job_new(PURPOSE_BUILD, NULL);

    build->key = intern(KEY_UNCHANGED);
    record_add(executor->record, observation_new(build));
    EACH (const Cell, cell, executor->inquiry->cells)
        if (is_asked(cell))
            errands_add(executor->batch->queue, (Errand){.kind = ERRAND_LOOK, .cell = cell});
    if (!batch_send(executor, error))
        return FALSE;
    EACH (const Cell, cell, executor->inquiry->cells) {
        const CellRecord *record = record_cell(executor->record, cell->name);

        if (is_asked(cell))
            visit(cell, record,
                  record->failure || record->surveyed ? record->failure : executor->record->built->failure, data);
    }
    return TRUE;
}

gboolean checkup_run(const Config *config, Workspace *workspace, CheckupVisitor visit, gpointer data, GError **error)
{
    g_autoptr(Inquiry) inquiry = inquiry_new(config);
    g_autoptr(Record) record = record_new();
    gboolean any = FALSE;

    EACH (const Cell, cell, inquiry->cells)
        any |= is_asked(cell);
    if (!any)
        return TRUE;

    g_autoptr(Ledger) ledger = ledger_open(workspace->repo->records, error);
    if (!ledger)
        return FALSE;

    Probes *probes = probes_new();
    Executor *executor = executor_new(inquiry, probes, workspace, ledger, record);
    const gboolean asked = ask_cells(executor, visit, data, error);
    executor_free(executor);
    probes_free(probes);
    return asked;
}
