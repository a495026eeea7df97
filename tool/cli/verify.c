/* `unskip verify`: sweeps, and reports without committing. */
#include "tool/cli/sweeping.h"
#include "tool/report/plan_report.h"

static gboolean print_plan(const Cli *cli, Workspace *workspace, const GPtrArray *paths, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);

    if (cli->format->write != report_text)
        return fail(error, STATUS_BAD_INPUT, "--format: --plan writes text only");

    g_autoptr(GHashTable) declined = sweeping_declined_as_known(cli, &workspace->commit, error);
    g_autoptr(Sweep) sweep =
        declined ? sweep_new(cli->config, workspace, &(SweepOptions){.paths = paths, .declined = declined}, error)
                 : NULL;
    if (!sweep)
        return FALSE;

    g_autoptr(Costs) costs = costs_read(sweep->ledger, cli->config);
    report_plan(out, sweep->input, costs);
    return cli_write(out, error);
}

static gboolean run(Cli *cli, GError **error)
{
    g_autoptr(Workspace) workspace = sweeping_open(cli, NULL, error);
    g_autoptr(GPtrArray) paths = workspace ? cli_paths(cli, error) : NULL;

    if (!paths || !sweeping_subject(cli, &workspace->commit, error))
        return FALSE;
    if (cli->plan)
        return print_plan(cli, workspace, paths, error);

    g_autoptr(Sweep) sweep = sweeping_run(cli, workspace, paths, NULL, FALSE, error);
    if (!sweep)
        return FALSE;

    g_autoptr(GString) diff = sweeping_diff(sweep);
    if (diff->len)
        diagnose("note: `verify` did not run the project's own tests on this cleanup; `unskip fix` does");
    return cli_report(
        cli, (Report){.decisions = sweep->decisions, .red = sweep->seen, .verified = TRUE, .diff = diff->str}, error);
}

const Command command_verify = {
    "verify",
    "[PATH...]",
    "Rerun the workarounds in HEAD on the targets, and give each a verdict.",
    "  unskip verify\n"
    "  unskip verify --plan            says what a sweep would take\n"
    "  unskip verify --verdict stale,loose test/qnn/gemm_test.cc\n"
    "  unskip verify --format html >report.html",
    0,
    G_MAXUINT,
    run,
};
