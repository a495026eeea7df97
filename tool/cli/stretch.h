/* Runs a command in stretches, each of which ends where its sweep would wait for a batch target.
 *
 * The waiting sweep holds the command's name, its arguments, the directory that it ran in, and every flag whose scope
 * is not SCOPE_PROCESS. So a command that calls sweeping_run needs only its name in the row of `--export`. */
#pragma once
#include "tool/cli/cli.h"

/* In the saved command of one that sweeps drafts: the commit that it began with. */
#define FIRST_COMMIT_KEY "first"

/* Both take the bundles' directory from `export_directory`. */
gboolean stretch_begin(Cli *cli, const Command *command, GError **error);
gboolean stretch_go_on(Cli *cli, GError **error);
