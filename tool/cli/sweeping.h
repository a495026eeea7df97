/* What the commands that build and run tests share. */
#pragma once
#include "tool/cli/cli.h"
#include "tool/forge/forge.h"
#include "tool/quarantine/stages.h"
#include "tool/sweep/sweep.h"

/* Loads the configuration, hides the forge tokens in `*secrets` (may be NULL), and opens the workspace. */
Workspace *sweeping_open(Cli *cli, GHashTable **secrets, GError **error);

/* HEAD, or with --working-tree a draft of that. Fails if `import` goes on with another commit. */
gboolean sweeping_subject(const Cli *cli, git_oid *commit, GError **error);
Stages sweeping_stages(const Cli *cli, Workspace *workspace);
/* The tip of a branch that unskip may replace by work on `base`. */
gboolean sweeping_own_branch(const Cli *cli, const char *branch, const git_oid *base, git_oid *tip, GError **error);
/* Edits the working tree, unless one of the files (NewFile) is no longer as `swept` has it. */
gboolean sweeping_edit_in_place(const Cli *cli, const git_oid *swept, GArray *files, GError **error);
/* For --dry-run: the diff alone on standard output, unless another format is asked for. */
gboolean sweeping_print_diff(const Cli *cli, Report report, const char *remark, GError **error);

/* Maps the ids of the commit's findings that `holds` hold to the reasons. Sets `*scan`, unless there is no hold. */
GHashTable *sweeping_declined(const Cli *cli, GHashTable *holds, const git_oid *commit, Scan **scan, GError **error);

/* The same, by the holds that are known without the forge. */
GHashTable *sweeping_declined_as_known(const Cli *cli, const git_oid *commit, GError **error);

/* Sweeps the workspace's commit and records the verdicts. Sets the exit status if a target failed. With a NULL
 * `declined`, the holds are those that are known without the forge. */
Sweep *sweeping_run(Cli *cli, Workspace *workspace, const GPtrArray *paths, GHashTable *declined, gboolean confirm,
                    GError **error);

/* Whether there were workarounds to examine, and no test was run for any. sweeping_run then says so. */
gboolean sweeping_tried_nothing(const Sweep *sweep);

GString *sweeping_diff(const Sweep *sweep);

guint sweeping_count_commits(const Sweep *sweep);

/* Commits each edited file on top of the swept commit. No branch moves. */
gboolean sweeping_commit(const Cli *cli, const Sweep *sweep, git_oid *tip, GError **error);

/* The same for some of the edits. The first commit gets the `trailers` too, each after a newline. */
gboolean sweeping_commit_edits(const Cli *cli, const Sweep *sweep, const GPtrArray *edits, const char *trailers,
                               git_oid *tip, GError **error);

/* The forge that the configured remote is on. */
Forge *sweeping_forge(const Cli *cli, GHashTable *secrets, GError **error);
