#include "tool/sweep/batch/checkup.h"

#include "tool/sweep/batch/batch.h"

#define NO_SUCH_TEST "unskip_no_such_test"

static gboolean is_asked(const Cell *cell)
{
    return hw_target_is_batch(cell->target) && cell->target->submit;
}

/* A program that lists no tests is run on a name that no test has. */
static void queue_questions(GPtrArray *queue, const Cell *cell)
{
    g_autoptr(Job) job = job_new(PURPOSE_CONTROL, cell->name);

    tasks_add(queue, (Task){.kind = TASK_LOOK, .cell = cell});
    interned_append(job->tests, intern(NO_SUCH_TEST));
    if (!hw_suite_lists(cell->suite))
        tasks_add(queue, (Task){.kind = TASK_JOB, .cell = cell, .job = job});
}

static const char *fault_of(const Executor *executor, const CellRecord *record)
{
    const TestResult *result = g_hash_table_lookup(record->control, intern(NO_SUCH_TEST));

    if (record->failure || !record->surveyed)
        return record->failure ? record->failure : executor->record->built->failure;
    if (result && result->outcome == OUTCOME_PASSED)
        return "a test that does not exist passed";
    return result && (result->died || result->outcome == OUTCOME_UNCLEAR) ? result->detail : NULL;
}

static gboolean ask_cells(Executor *executor, CheckupVisitor visit, gpointer data, GError **error)
{
    g_autoptr(Job) build = job_new(PURPOSE_BUILD, NULL);

    build->key = intern(KEY_UNCHANGED);
    record_add(executor->record, observation_new(build));
    EACH (const Cell, cell, executor->input->cells)
        if (is_asked(cell))
            queue_questions(executor->batch->queue, cell);
    if (!batch_send(executor, error))
        return FALSE;
    EACH (const Cell, cell, executor->input->cells) {
        const CellRecord *record = record_cell(executor->record, cell->name);

        if (is_asked(cell))
            visit(cell, record, fault_of(executor, record), data);
    }
    return TRUE;
}

gboolean checkup_run(const Config *config, Workspace *workspace, CheckupVisitor visit, gpointer data, GError **error)
{
    g_autoptr(SweepInput) input = sweep_input_new(config);
    g_autoptr(Record) record = record_new();
    gboolean any = FALSE;

    EACH (const Cell, cell, input->cells)
        any |= is_asked(cell);
    if (!any)
        return TRUE;

    g_autoptr(Ledger) ledger = ledger_open(workspace->repo->records, error);
    if (!ledger)
        return FALSE;

    Probes *probes = probes_new(FALSE);
    Executor *executor = executor_new(input, probes, workspace, ledger, record);
    const gboolean asked = ask_cells(executor, visit, data, error);
    executor_free(executor);
    probes_free(probes);
    return asked;
}
