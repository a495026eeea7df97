/* Runs the project's own test command on a cleanup, on a part of one, or on the unchanged commit. */
#include "tool/project/leftovers.h"
#include "tool/project/test_command.h"
#include "tool/project/test_output.h"
#include "tool/sweep/execute/execute.h"

/* The files as they would be committed, without a probe or a stamp. */
static gboolean check_out(Executor *executor, const Job *job, GError **error)
{
    g_autoptr(Observation) unused = observation_new((Job *)job);
    g_autoptr(GPtrArray) edits = render_cleanup(executor, job->members, unused);
    g_autoptr(GHashTable) overlay = overlay_new();

    EACH (const FileEdit, edit, edits)
        g_hash_table_insert(overlay, g_strdup(edit->path), g_bytes_ref(edit->after));
    return workspace_sync(executor->workspace, overlay, error);
}

/* Whether there is a failure to follow up; or if the job follows some, whether all of those have come. */
static gboolean has_its_answer(const Observation *observation)
{
    const GPtrArray *followed = observation->job->tests;
    guint failures = 0;

    EACH_IN (const TestResult, result, observation->results)
        failures += result->outcome == OUTCOME_FAILED && (!followed->len || interned_in(followed, result->name));
    return failures >= MAX(followed->len, 1);
}

static gboolean run_once(Executor *executor, const TestCommand *command, GError **error)
{
    EACH (const GPtrArray, pass, command->passes) {
        if (!test_command_run(command, pass, error))
            return FALSE;

        const char *written = executor_clear_leftovers(executor);

        if (written)
            test_output_add(command->results, interned("the tracked file %s", written), OUTCOME_FAILED,
                            "a test writes to it");
    }
    return TRUE;
}

Observation *check_run(Executor *executor, Job *job, GError **error)
{
    const Config *config = executor->input->config;
    const ProjectCheck *check = config_check(config, job->check);
    g_autoptr(Observation) observation = observation_new(job);

    if (job->cleaned && !build_again(executor, error))
        return NULL;
    diagnose("running %s of %s %s", check->title, check->name,
             executor->input->looks ? "as well"
             : !job->members->len   ? "on the unchanged commit"
             : job->isolates ? interned("with %u change%s of the cleanup", job->members->len, plural(job->members->len))
                             : "with the cleanup");
    executor_clear_leftovers(executor);
    leftovers_forget(executor->workspace);
    if (!job->cleaned && !check_out(executor, job, error))
        return NULL;

    g_autoptr(TestCommand) command = test_command_prepare(executor->workspace, (Config *)config, check, job->suites,
                                                          job->cleaned, observation->results, error);
    if (!command || !leftovers_mark(executor->workspace, error))
        return NULL;

    const gint64 started = g_get_monotonic_time();

    for (guint run = 0; run < job->times; run++) {
        if (!run_once(executor, command, error))
            return NULL;
        observation->runs = run + 1;
        observation->seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
        if (has_its_answer(observation) || observation->seconds * (run + 2) / (run + 1) > config->repeat_seconds)
            break;
    }
    executor->phase = NULL;
    return g_steal_pointer(&observation);
}
