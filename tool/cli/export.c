/* `unskip export` is `fix --export`, and `unskip import` goes on with whichever command was begun that way. */
#include "tool/cli/stretch.h"
#include <string.h>

static gboolean run_export(Cli *cli, GError **error)
{
    char **arguments = cli->arguments;

    cli->export_directory = arguments[0];
    memmove(arguments, arguments + 1, g_strv_length(arguments) * sizeof *arguments);
    return stretch_begin(cli, &command_fix, error);
}

static gboolean run_import(Cli *cli, GError **error)
{
    cli->export_directory = g_steal_pointer(&cli->arguments[0]);
    return stretch_go_on(cli, error);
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
