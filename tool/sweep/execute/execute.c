#include "tool/sweep/execute/execute.h"

#include "tool/sweep/batch/batch.h"

Executor *executor_new(const SweepInput *input, const Probes *probes, Workspace *workspace, Ledger *ledger,
                       Record *record)
{
    g_autoptr(git_tree) tree = repo_tree(workspace->repo->git, &workspace->commit);
    Executor *executor = g_new0(Executor, 1);

    *executor = (Executor){.input = input,
                           .probes = probes,
                           .workspace = workspace,
                           .ledger = ledger,
                           .record = record,
                           .edits = g_ptr_array_new(),
                           .lab = hw_lab_new(input->config->targets, input->config->suites, &workspace->directories),
                           .batch = batch_new(),
                           .known = g_hash_table_new(NULL, NULL),
                           .tree = intern(git_oid_tostr_s(git_tree_id(tree))),
                           .rounds = g_hash_table_new(NULL, NULL),
                           .keys = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return executor;
}

void executor_free(Executor *executor)
{
    hw_lab_free(executor->lab);
    batch_free(executor->batch);
    g_ptr_array_unref(executor->edits);
    g_hash_table_unref(executor->rounds);
    g_hash_table_unref(executor->keys);
    g_hash_table_unref(executor->known);
    g_clear_pointer(&executor->inputs, g_hash_table_unref);
    g_clear_pointer(&executor->spellers, g_array_unref);
    g_free(executor);
}

static void rewrite(Executor *executor, Job *job)
{
    Observation *observation = observation_new(job);

    g_ptr_array_unref(executor->edits);
    executor->edits = render_cleanup(executor, job->members, observation);
    executor_add(executor, observation);
}

static void run(Executor *executor, const GPtrArray *jobs)
{
    g_autoptr(GPtrArray) surveys = g_ptr_array_new();
    g_autoptr(GPtrArray) runs = g_ptr_array_new();

    EACH (Job, job, jobs)
        g_ptr_array_add(job->purpose == PURPOSE_SURVEY ? surveys : runs, job);
    survey_cells(executor, surveys);
    if (!runs->len)
        return;

    if (job_starts_clean(runs->pdata[0]))
        executor_clear_leftovers(executor);

    const gboolean one_by_one = job_starts_clean(runs->pdata[0]) && executor->leaves_files;
    /* Trials that came with such a run would go one by one too. Asked for again, they share the devices. */
    while (one_by_one && !job_starts_clean(runs->pdata[runs->len - 1]))
        g_ptr_array_set_size(runs, (int)runs->len - 1);
    launch_jobs(executor, runs, one_by_one);
}

gboolean execute(Executor *executor, const GPtrArray *jobs, GError **error)
{
    Job *first = jobs->pdata[0];

    if (first->purpose == PURPOSE_BUILD) {
        Observation *observation = build_tree(executor, first, error);

        if (!observation)
            return FALSE;
        executor_add(executor, observation);
        if (observation->stamp && !observation->failure)
            batch_expect_builds(executor, first);
    } else if (first->purpose == PURPOSE_CHECK) {
        Observation *observation = check_run(executor, first, error);

        if (!observation)
            return FALSE;
        executor_add(executor, observation);
    } else if (first->purpose == PURPOSE_REWRITE) {
        rewrite(executor, first);
    } else {
        g_autoptr(GPtrArray) live = batch_divert(executor, jobs);

        if (live->len && !build_again(executor, error))
            return FALSE;
        if (live->len)
            run(executor, live);
    }
    return ledger_check(executor->ledger, error) &&
           (!hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted"));
}
