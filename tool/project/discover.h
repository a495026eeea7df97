/* Completes a configuration by asking the build system, so that a sweep needs to know nothing of build systems. */
#pragma once
#include "tool/model/finding.h"
#include "tool/project/workspace.h"

/* Call it once, when the workspace's commit is set and before a lab is made. The findings are sorted; if all
 * are held, nothing is configured.
 *
 * It adds the build that the repository's files show if there is none, and a local target for each build if there are
 * no targets. Each build with a `system` is configured, and gets suites for the programs that bear on any of them.
 * workspace_build fills in how those are started, so `config` has to last as long as the workspace builds. */
gboolean project_discover(Workspace *workspace, Config *config, const GPtrArray *findings, GError **error);

/* The same, for the programs that hold any of these source files. */
gboolean project_discover_files(Workspace *workspace, Config *config, const GPtrArray *files, GError **error);
