/* `export` and `import` are `fix` in stretches: each ends where that would wait for a batch target. */
#include "tool/cli/sweeping.h"
#include "tool/sweep/batch/export_state.h"

/* Takes `paths` over, in place of the arguments. */
static gboolean run_stretch(Cli *cli, char **paths, gboolean imports, GError **error)
{
    g_autofree char *directory = g_strdup(cli->arguments[0]);

    g_strfreev(cli->arguments);
    cli->arguments = paths;
    cli->exchange = (Exchange){directory, imports};
    if (!*directory)
        return fail(error, STATUS_BAD_INPUT, "expected the name of a directory");
    return command_fix.run(cli, error) &&
           (git_oid_is_zero(&cli->swept) || cli->dry_run || exchange_finish(&cli->exchange, cli->repo, error));
}

static gboolean run_export(Cli *cli, GError **error)
{
    return run_stretch(cli, g_strdupv(cli->arguments + 1), FALSE, error);
}

static gboolean run_import(Cli *cli, GError **error)
{
    git_oid head;

    if (!cli_require_repo(cli, error) || !repo_resolve(cli->repo, "HEAD", &head, error))
        return FALSE;

    g_autoptr(ExportState) saved = export_state_load(cli->repo->records, error);
    if (!saved)
        return !*error && fail(error, STATUS_BAD_INPUT,
                               "%s knows of no sweep that waits for results, so any results are earlier ones\n"
                               "  help: `unskip export` begins one; give both commands the same --state",
                               cli->repo->records);
    if (!g_str_equal(saved->commit, git_oid_tostr_s(&head)))
        return fail(error, STATUS_BAD_INPUT,
                    "the results are for the commit %.10s, and HEAD is %.10s\n"
                    "  help: check that commit out, or export anew",
                    saved->commit, git_oid_tostr_s(&head));

    char **paths = g_new0(char *, saved->paths->len + 1);
    EACH (const char, path, saved->paths)
        paths[path_index] = g_build_filename(cli->root, path, NULL);
    cli->annotate = saved->annotate;
    cli->narrow = saved->narrow;
    return run_stretch(cli, paths, TRUE, error);
}

const Command command_export = {
    "export",
    "DIR [PATH...]",
    "Begin a fix, and write the bundles for its batch targets into DIR.",
    "  unskip export jobs\n"
    "  unskip export --state .cache/unskip --annotate jobs test/qnn",
    1,
    G_MAXUINT,
    run_export,
};

const Command command_import = {
    "import",
    "DIR",
    "Take in the results under DIR, and export the next bundles or commit.",
    "  unskip import jobs\n"
    "  unskip import --state .cache/unskip --format markdown jobs >report.md",
    1,
    1,
    run_import,
};
