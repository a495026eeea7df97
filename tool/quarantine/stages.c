#include "tool/quarantine/stages.h"

#include "tool/base/error.h"
#include "tool/project/build_log.h"
#include "tool/project/build_step.h"
#include "tool/sweep/batch/batch.h"
#include "tool/sweep/snapshot.h"

void stages_clear(Stages *stages)
{
    if (!stages->config)
        return;
    g_clear_pointer(&stages->sweep, sweep_free);
    g_ptr_array_set_size(stages->workspace->projects, 0);
    g_clear_pointer(&stages->config, config_free);
}

/* A stage asks about the project's usual targets, as they are. */
static void adapt(Config *config, guint release, const SweepOptions *options)
{
    static char *none[] = {NULL};

    config->only_release = release < config->releases->len ? config->releases->pdata[release] : NULL;
    config->narrow = FALSE;
    if (options->confirm)
        return;
    config->oldest_supported = NULL;
    config->supported = none;
    config->repeat_seconds = 0;
}

static gboolean run_anew(Stages *stages, GError **error)
{
    Sweep *sweep = stages->sweep;
    const gboolean ran = sweep_run(sweep, error);

    stages->waits = ran && !sweep->decisions;
    if (stages->waits || (!ran && !sweep->unbuilt))
        return FALSE;
    stages->trips = MAX(sweep->executor->batch->trips, 1);
    if (!sweep->degraded)
        ledger_end_sweep(sweep->ledger);
    if (stages->finished && !sweep->degraded)
        json_array_append_new(stages->finished, snapshot_take(sweep->executor));
    return ran;
}

gboolean stages_run(Stages *stages, const git_oid *commit, guint release, SweepOptions options, GError **error)
{
    g_autoptr(GError) fault = NULL;

    stages_clear(stages);
    stages->unbuilt = FALSE;
    if (!(stages->config = stages->load_config(stages->data, error)))
        return FALSE;
    adapt(stages->config, release, &options);
    stages->workspace->commit = *commit;
    options.fresh = stages->fresh;
    options.trips = stages->trips;
    options.exchange = stages->exchange;
    if (options.exchange.directory)
        options.exchange.beginning.terms =
            text_digest(interned("%s %u", options.exchange.beginning.terms, stages->count));
    if (!(stages->sweep = sweep_new(stages->config, stages->workspace, &options, &fault))) {
        stages->unbuilt = !hw_interrupted() && error_status(fault) == STATUS_OUTSIDE_FAILED;
        g_propagate_error(error, g_steal_pointer(&fault));
        return FALSE;
    }

    const json_t *snapshot = json_array_get(stages->finished, stages->count++);
    const gboolean ended = snapshot ? sweep_replay(stages->sweep, snapshot, error) : run_anew(stages, error);

    stages->unbuilt = stages->sweep->unbuilt;
    if (ended && stages->sweep->degraded)
        return fail(error, STATUS_OUTSIDE_FAILED,
                    "a target has failed, so nothing can be said of its tests\n  help: `unskip doctor` tries each");
    return ended;
}

gboolean stages_forgive(const Stages *stages, GError **fault, const char *what)
{
    if (!stages->unbuilt)
        return FALSE;
    diagnose("warning: %s: %s", what, build_log_first_complaint((*fault)->message));
    g_clear_error(fault);
    return TRUE;
}
