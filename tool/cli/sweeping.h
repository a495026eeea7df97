/* What the commands that build and run tests share. */
#pragma once
#include "tool/cli/cli.h"
#include "tool/forge/forge.h"
#include "tool/sweep/sweep.h"

/* Loads the configuration, hides the forge tokens in `*secrets` (may be NULL), and opens the workspace. */
Workspace *sweeping_open(Cli *cli, GHashTable **secrets, GError **error);

/* Sweeps the workspace's commit and records the verdicts. Sets the exit status if a target failed. */
Sweep *sweeping_run(Cli *cli, Workspace *workspace, const GPtrArray *paths, GHashTable *declined, gboolean confirm,
                    GError **error);

GString *sweeping_diff(const Sweep *sweep);

guint sweeping_count_commits(const Sweep *sweep);

/* Commits each edited file on top of the swept commit. No branch moves. */
gboolean sweeping_commit(const Cli *cli, const Sweep *sweep, git_oid *tip, GError **error);

/* The forge that the configured remote is on; `*url` is that remote's. */
Forge *sweeping_forge(const Cli *cli, GHashTable *secrets, char **url, GError **error);
