/* `unskip bisect`: each release is swept at most once, for all the searches that are still open. */
#include "tool/cli/sweeping.h"
#include "tool/project/vendored.h"
#include "tool/report/bisections.h"
#include <string.h>

static GPtrArray *bisections_for(const Cli *cli, const Scan *scan, GError **error)
{
    g_autoptr(GPtrArray) bisections = g_ptr_array_new_with_free_func((GDestroyNotify)bisection_free);
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();

    EACH (const Release, release, cli->config->releases)
        interned_append(versions, intern(release->version));
    for (char **id = cli->arguments; *id; id++) {
        const Finding *finding = cli_finding_with(scan->findings, *id, error);

        if (!finding)
            return NULL;
        interned_append(chosen, finding->id);
    }
    if (cli->tests)
        g_ptr_array_add(bisections, bisection_new(NULL, *cli->tests, versions));
    EACH (const Finding, finding, scan->findings)
        if (!cli->tests && (!chosen->len || interned_in(chosen, finding->id)))
            g_ptr_array_add(bisections, bisection_new(finding, NULL, versions));
    return g_steal_pointer(&bisections);
}

static gboolean is_open(const Bisection *bisection)
{
    return !(bisection->finding && bisection->finding->hold) && bisection_bearing(bisection).next != NO_RELEASE;
}

static ReleaseOutcome outcome_of(Verdict verdict)
{
    if (verdict == VERDICT_NEEDED || verdict == VERDICT_LOOSE)
        return RELEASE_BEFORE;
    return verdict == VERDICT_STALE ? RELEASE_AFTER : RELEASE_UNCLEAR;
}

/* Its verdicts are not stored: `explain` and the next sweep speak of the usual SDK. Searches that have ended keep their
 * probes, so that the build is the same for every release. */
static gboolean sweep_release(Cli *cli, Workspace *workspace, const Scan *scan, const GPtrArray *all, int release,
                              GError **error)
{
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) resting = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();

    EACH (const Finding, finding, scan->findings)
        g_hash_table_insert(others, (gpointer)finding->id, "it is not asked about");
    EACH (const Bisection, bisection, all) {
        g_hash_table_remove(others, bisection->finding->id);
        if (!is_open(bisection))
            g_hash_table_add(resting, (gpointer)bisection->finding->id);
        interned_add(files, intern(bisection->finding->file));
    }

    g_autoptr(Sweep) sweep =
        sweep_new(cli->config, workspace,
                  &(SweepOptions){.paths = files, .fresh = cli->fresh, .declined = others, .resting = resting}, error);
    if (!sweep || !sweep_run(sweep, error))
        return FALSE;
    EACH (const Bisection, bisection, all) {
        const Decision *decision = sweep->decisions->pdata[sweep_input_index(sweep->input, bisection->finding->id)];
        ReleaseResult *result = bisection_at(bisection, release);

        if (!g_hash_table_contains(resting, bisection->finding->id))
            *result = (ReleaseResult){result->version, outcome_of(decision->verdict), decision->reason};
    }
    if (sweep->degraded)
        cli->status = STATUS_OUTSIDE_FAILED;
    return sweep_record(sweep, NULL, error);
}

/* A target on which the test only fails settles the matter, whatever the others say. */
static void take_test_result(ReleaseResult *result, const Decision *decision)
{
    guint passes = 0;
    gboolean found = FALSE;

    EACH_IN (const Evidence, evidence, decision->evidence) {
        if (evidence->result == RESULT_FAILED) {
            *result = (ReleaseResult){result->version, RELEASE_AFTER,
                                      interned("it fails on %s: %s", evidence->target, evidence->detail)};
            return;
        }
        passes += evidence->passes;
        found |= evidence->result != RESULT_NOT_APPLICABLE;
    }
    if (decision->verdict == VERDICT_STALE)
        *result = (ReleaseResult){result->version, RELEASE_BEFORE, interned("it passed %u of %u runs", passes, passes)};
    else
        *result = (ReleaseResult){result->version, RELEASE_UNCLEAR,
                                  found ? decision->reason : "no suite ran a test of this name"};
}

static gboolean run_test(Cli *cli, Workspace *workspace, const Bisection *bisection, int release, GError **error)
{
    g_autoptr(GPtrArray) no_paths = strings_new();
    g_autoptr(Sweep) sweep =
        sweep_new(cli->config, workspace,
                  &(SweepOptions){.paths = no_paths, .fresh = cli->fresh, .test = bisection->test}, error);

    if (!sweep || !sweep_run(sweep, error))
        return FALSE;
    take_test_result(bisection_at(bisection, release), sweep->decisions->pdata[0]);
    if (sweep->degraded)
        cli->status = STATUS_OUTSIDE_FAILED;
    return sweep_record(sweep, NULL, error);
}

/* A sweep adds to its configuration, so each release gets a new one. */
static gboolean try_release(Cli *cli, Workspace *workspace, const Scan *scan, const GPtrArray *all, int release,
                            GError **error)
{
    Config *usual = g_steal_pointer(&cli->config);
    gboolean done = cli_load_config(cli, error);

    if (done && cli->config->releases->len != usual->releases->len)
        done = fail(error, STATUS_BAD_INPUT, "%s: `sdk.releases` has changed during the search", usual->file);
    if (done) {
        cli->config->only_release = cli->config->releases->pdata[release];
        cli->config->narrow = FALSE;
        workspace->build_failed = FALSE;
        diagnose("trying release %s", cli->config->only_release->version);
        done = cli->tests ? run_test(cli, workspace, all->pdata[0], release, error)
                          : sweep_release(cli, workspace, scan, all, release, error);
    }
    g_ptr_array_set_size(workspace->projects, 0);
    g_clear_pointer(&cli->config, config_free);
    cli->config = usual;
    return done;
}

static gboolean search(Cli *cli, Workspace *workspace, const Scan *scan, const GPtrArray *bisections, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) open = g_ptr_array_new();
        g_autoptr(GError) cause = NULL;

        EACH (Bisection, bisection, bisections)
            if (is_open(bisection))
                g_ptr_array_add(open, bisection);
        if (!open->len)
            return TRUE;

        const int release = bisection_bearing(open->pdata[0]).next;
        if (try_release(cli, workspace, scan, bisections, release, &cause))
            continue;
        if (hw_interrupted() || !workspace->build_failed) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        diagnose("warning: release %s is skipped: %s", bisection_at(open->pdata[0], release)->version, cause->message);
        EACH (const Bisection, bisection, open) {
            bisection_at(bisection, release)->outcome = RELEASE_UNBUILT;
            bisection_at(bisection, release)->detail =
                interned("%.*s", (int)strcspn(cause->message, ":\n"), cause->message);
        }
    }
}

/* Later sweeps quote the answers. A search that could not tell leaves what is known as it is. */
static gboolean remember(const Cli *cli, const GPtrArray *bisections, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_open(cli->repo->records, error);

    if (!ledger)
        return FALSE;
    ledger_begin(ledger);
    EACH (const Bisection, bisection, bisections) {
        const int newest = bisection_bearing(bisection).newest;
        const ReleaseOutcome outcome =
            newest == NO_RELEASE ? RELEASE_UNBUILT : bisection_at(bisection, newest)->outcome;

        if (bisection->finding && (outcome == RELEASE_BEFORE || outcome == RELEASE_AFTER))
            ledger_set_mended_in(ledger, bisection->finding->id, bisection_answer(bisection));
    }
    ledger_commit(ledger);
    return ledger_check(ledger, error);
}

static gboolean run(Cli *cli, GError **error)
{
    if (cli->tests && *cli->arguments)
        return fail(error, STATUS_BAD_INPUT, "--test: give either a test or the ids of workarounds");
    if (cli->tests && (!**cli->tests || cli->tests[1]))
        return fail(error, STATUS_BAD_INPUT, "--test: expected a name such as Gemm.Bias, and only one");
    if (cli->format->write != report_text && cli->format->write != report_json)
        return fail(error, STATUS_BAD_INPUT, "--format: bisect writes text or json");

    g_autoptr(Workspace) workspace = sweeping_open(cli, NULL, error);
    if (!workspace || !repo_resolve(cli->repo, "HEAD", &workspace->commit, error))
        return FALSE;
    if (!cli->config->releases->len)
        return fail(error, STATUS_BAD_INPUT,
                    "there are no releases to try\n  help: list them under `sdk.releases` in " CONFIG_NAME
                    ", each with its `version` and the `env` or `run_env` that selects it");

    g_autoptr(Scan) scan = sweep_scan_commit(cli->config, cli->repo, &workspace->commit, error);
    g_autoptr(GPtrArray) no_paths = strings_new();
    if (scan && !*cli->arguments)
        vendored_hold(&(VendoredScope){cli->config, cli->repo, &workspace->commit, NULL, no_paths}, scan->findings);

    g_autoptr(GPtrArray) bisections = scan ? bisections_for(cli, scan, error) : NULL;
    if (!bisections || !search(cli, workspace, scan, bisections, error) || !remember(cli, bisections, error))
        return FALSE;

    g_autoptr(GString) out = g_string_new(NULL);
    EACH (const Bisection, bisection, bisections)
        if (bisection_bearing(bisection).newest == NO_RELEASE)
            cli->status = STATUS_OUTSIDE_FAILED;
    (cli->format->write == report_json ? report_bisections_json : report_bisections_text)(out, bisections);
    return cli_write(out, error);
}

const Command command_bisect = {
    "bisect",
    "[ID...]",
    "Name the SDK release that mended each workaround, or that broke a test.",
    "  unskip bisect                   tries `sdk.releases` for every workaround\n"
    "  unskip bisect 3f9a1c07be52\n"
    "  unskip bisect --test Gemm.Bias  names the release that broke it",
    0,
    G_MAXUINT,
    run,
};
