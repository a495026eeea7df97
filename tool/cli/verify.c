#include "tool/cli/sweeping.h"

static gboolean run(Cli *cli, GError **error)
{
    g_autoptr(Workspace) workspace = sweeping_open(cli, NULL, error);
    g_autoptr(GPtrArray) paths = workspace ? cli_paths(cli, error) : NULL;

    if (!paths || !repo_resolve(cli->repo, "HEAD", &workspace->commit, error))
        return FALSE;

    g_autoptr(Sweep) sweep = sweeping_run(cli, workspace, paths, NULL, FALSE, error);
    g_autoptr(GString) diff = sweep ? sweeping_diff(sweep) : NULL;
    return sweep &&
           cli_report(cli, (Report){.decisions = sweep->decisions, .verified = TRUE, .diff = diff->str}, error);
}

const Command command_verify = {
    "verify",
    "[PATH...]",
    "Rerun the workarounds in HEAD on the targets, and give each a verdict.",
    "  unskip verify\n"
    "  unskip verify --verdict stale,loose test/qnn/gemm_test.cc\n"
    "  unskip verify --format html >report.html",
    FLAG_FILTERS | FLAG_FRESH | FLAG_CONFIGURE,
    0,
    G_MAXUINT,
    run,
};
