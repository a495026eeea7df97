#include "tool/sweep/sweep.h"

#include "tool/git/age.h"
#include "tool/project/discover.h"
#include "tool/project/vendored.h"
#include "tool/sweep/isolate.h"
#include "tool/sweep/render.h"
#include "tool/sweep/stages.h"

typedef struct {
    const Config *config;
    const Repo *repo;
    Scanner *scanner;
} Reader;

static void scan_blob(const char *path, const git_oid *blob, gpointer data)
{
    const Reader *reader = data;

    if (!scan_wants(reader->config->rules, path) || text_matches_glob(reader->config->exclude, path))
        return;

    g_autoptr(GBytes) bytes = repo_blob(reader->repo, blob);
    if (!bytes)
        scanner_warn(reader->scanner, path, "skipped: " PARTIAL_CLONE_HELP);
    else if (g_bytes_get_size(bytes))
        scanner_add(reader->scanner, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

Scan *sweep_scan_commit(const Config *config, const Repo *repo, const git_oid *commit, GError **error)
{
    Reader reader = {config, repo, scanner_new(config->rules)};
    const gboolean read = repo_each_file(repo, commit, scan_blob, &reader, error);
    g_autoptr(Scan) scan = scan_merge(&reader.scanner, 1, read ? error : NULL);

    return read ? g_steal_pointer(&scan) : NULL;
}

static gboolean check_paths(const Sweep *sweep, GError **error)
{
    g_autoptr(git_tree) tree = repo_tree(sweep->workspace->repo->git, &sweep->workspace->commit);

    EACH (const char, path, sweep->options.paths) {
        g_autoptr(git_tree_entry) entry = NULL;

        if (*path && tree && git_tree_entry_bypath(&entry, tree, path) != 0)
            return fail(error, STATUS_BAD_INPUT, "%s: there is no such path in the commit, and only that is swept",
                        path);
    }
    return TRUE;
}

Sweep *sweep_new(const Config *config, Workspace *workspace, const SweepOptions *options, GError **error)
{
    g_autoptr(Sweep) sweep = g_new0(Sweep, 1);

    *sweep = (Sweep){.config = config,
                     .options = *options,
                     .workspace = workspace,
                     .findings = g_ptr_array_new(),
                     .edits = g_ptr_array_new(),
                     .cells = g_ptr_array_new(),
                     .candidates = g_ptr_array_new(),
                     .builds = g_ptr_array_new()};
    if (!check_paths(sweep, error) || !(sweep->ledger = ledger_open(workspace->repo->state, error)) ||
        !(sweep->scan = sweep_scan_commit(config, workspace->repo, &workspace->commit, error)))
        return NULL;
    scan_report_warnings(sweep->scan);
    EACH (Finding, finding, sweep->scan->findings)
        if (text_is_under(options->paths, finding->file))
            g_ptr_array_add(sweep->findings, finding);
    vendored_hold(&(VendoredScope){config, workspace->repo, &workspace->commit, NULL, options->paths}, sweep->findings);
    sweep->pinned = age_judge(config, workspace->repo, &workspace->commit, sweep->findings, workspace->jobs);

    g_autoptr(GPtrArray) files = project_files(sweep->findings);
    if (!project_discover(workspace, (Config *)config, files, error))
        return NULL;
    sweep->lab = hw_lab_new(config->targets, config->suites, &workspace->directories);
    ledger_begin_sweep(sweep->ledger, git_oid_tostr_s(&workspace->commit), options->fresh);
    return g_steal_pointer(&sweep);
}

gboolean sweep_verify(Sweep *sweep, GError **error)
{
    static const BuildPlan plan = {"with probes", render_probes, TRUE, "its probe does not compile"};
    g_autoptr(GPtrArray) probed = g_ptr_array_new();

    plan_candidates(sweep);
    EACH (const Candidate, candidate, sweep->candidates)
        g_ptr_array_add(probed, candidate->finding);
    if (!probed->len)
        return TRUE;
    if (!isolate_build(sweep, &plan, probed, error))
        return FALSE;
    for (guint i = sweep->candidates->len; i-- > 0;)
        if (((const Candidate *)sweep->candidates->pdata[i])->finding->verdict)
            g_ptr_array_remove_index(sweep->candidates, i);
    plan_survey(sweep);
    plan_tests(sweep);
    if (!stage_discover(sweep, error) || !stage_switch(sweep, error) || !stage_search(sweep, error))
        return FALSE;

    /* What cannot be rewritten is not called stale. */
    g_autoptr(GPtrArray) chosen = render_choose(sweep);
    g_hash_table_unref(render_cleanup(sweep, chosen));
    return TRUE;
}

gboolean sweep_record(Sweep *sweep, char *(*describe)(const Finding *), GError **error)
{
    ledger_begin(sweep->ledger);
    EACH (const Finding, finding, sweep->findings) {
        g_autofree char *json = describe(finding);
        gboolean flaky = FALSE;

        EACH (const Evidence, evidence, finding->evidence)
            flaky |= evidence->result == RESULT_FLAKY;
        ledger_add_verdict(sweep->ledger, finding->id, json, flaky);
    }
    if (!sweep->degraded)
        ledger_end_sweep(sweep->ledger);
    ledger_commit(sweep->ledger);
    return ledger_check(sweep->ledger, error);
}

void sweep_free(Sweep *sweep)
{
    GPtrArray *const arrays[] = {sweep->edits, sweep->candidates, sweep->cells, sweep->builds, sweep->findings};

    g_clear_pointer(&sweep->lab, hw_lab_free);
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_clear_pointer(&sweep->scan, scan_free);
    g_clear_pointer(&sweep->ledger, ledger_close);
    g_free(sweep->pinned);
    g_free(sweep);
}
