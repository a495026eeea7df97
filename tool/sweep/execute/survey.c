/* Asks each target what it is and each program what it holds. That also tells which earlier runs are this cell's. */
#include "tool/base/progress.h"
#include "tool/base/secrets.h"
#include "tool/sweep/execute/execute.h"

enum { LONGEST_IDENTITY = 200 };

typedef struct {
    const char *sdk, *failure;
} Identity;

/* A target's devices share its work, so they have to agree on what they are. */
static void take_identity(const Executor *executor, const HwJob *process)
{
    Identity *identity = process->data;
    g_autofree char *sdk = process->failure ? NULL : text_line(process->output, LONGEST_IDENTITY);

    if (process->failure && (process->output || !hw_lab_capacity(executor->lab, process->target)))
        identity->failure = secrets_masked(process->failure);
    else if (sdk && identity->sdk && !g_str_equal(sdk, identity->sdk))
        identity->failure = interned("it identifies both as \"%s\" and as \"%s\"", identity->sdk, sdk);
    else if (sdk && *sdk)
        identity->sdk = intern(sdk);
}

static void ask_identity(const Executor *executor, const Cell *cell, GHashTable *identities)
{
    Identity *identity = g_new0(Identity, 1);

    identity->sdk = record_cell(executor->record, cell->name)->sdk;
    g_hash_table_insert(identities, (gpointer)cell->target, identity);
    for (guint i = 0; cell->target->identify && i < hw_target_devices(cell->target); i++) {
        HwJob *process = hw_job_new(HW_JOB_IDENTIFY, cell->target, NULL, executor->input->config->timeout);

        process->device = (int)i;
        process->data = identity;
        hw_lab_submit(executor->lab, process);
    }
}

static void add_earlier(Observation *observation, gpointer executor)
{
    record_add(((Executor *)executor)->record, observation);
}

void survey_recall(Executor *executor, const Cell *cell, const char *sdk)
{
    const Config *config = executor->input->config;
    const char *command = config_build(config, cell->target->build)->command;
    g_autofree char *settings = hw_lab_fingerprint(NULL, cell->target, cell->suite);
    g_autofree char *program = hw_lab_fingerprint(executor->lab, cell->target, cell->suite);
    CellKeys keys = {text_digest(interned("%s\n%s\n%s\n%s\n%g", executor->tree, cell->name, settings, sdk ? sdk : "",
                                          config->timeout)),
                     NULL};

    keys.exact = text_digest(interned("%s\n%s\n%s", keys.setup, program, command ? command : ""));
    g_hash_table_insert(executor->keys, (gpointer)cell->name, g_memdup2(&keys, sizeof keys));
    ledger_recall(executor->ledger, keys.setup, cell->name, sdk != NULL, add_earlier, executor);
}

void survey_cells(Executor *executor, const GPtrArray *jobs)
{
    g_autoptr(GHashTable) identities = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) listings = g_hash_table_new(NULL, NULL);

    EACH (Job, job, jobs) {
        const Cell *cell = sweep_input_cell(executor->input, job->cell);

        if (!g_hash_table_contains(identities, cell->target) && !job->whole)
            ask_identity(executor, cell, identities);
        if (hw_suite_lists(cell->suite) && !job->cleaned)
            hw_lab_submit(executor->lab, observe_begin(executor, job, HW_JOB_LIST));
    }
    progress_begin("asking the targets what they hold");
    for (HwJob *process; (process = hw_lab_next(executor->lab)); hw_job_free(process)) {
        if (process->kind == HW_JOB_IDENTIFY)
            take_identity(executor, process);
        else
            g_hash_table_insert(listings, process->data, observe_end(process, executor->stamp));
    }
    progress_end();
    EACH (Job, job, jobs) {
        const Cell *cell = sweep_input_cell(executor->input, job->cell);
        const Identity *identity = g_hash_table_lookup(identities, cell->target);
        Observation *observation =
            g_hash_table_contains(listings, job) ? g_hash_table_lookup(listings, job) : observation_new(job);

        /* A filter that takes nothing may fail the listing. */
        if (job->whole) {
            observation->failure = NULL;
            observation->reached = FALSE;
            executor_add(executor, observation);
            continue;
        }
        observation->sdk = identity->sdk;
        observation->failure = identity->failure ? identity->failure : observation->failure;
        observation->reached &= !identity->failure;
        executor_add(executor, observation);
        if ((!observation->failure || observation->reached) && !job->cleaned)
            survey_recall(executor, cell, identity->sdk);
    }
}
