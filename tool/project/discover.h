/* Completes a configuration by asking the build system, so that a sweep needs to know nothing of build systems. */
#pragma once
#include "tool/model/finding.h"
#include "tool/project/workspace.h"

/* The files of those findings that are not held, each once. The findings are sorted. */
GPtrArray *project_files(const GPtrArray *findings);

/* Call it once, when the workspace's commit is set and before a lab is made. `files` are the paths, from the root, that
 * hold findings to be examined; without any, nothing is configured.
 *
 * It adds the build that the repository's files show if there is none, and a local target for each build if there are
 * no targets. Each build with a `system` is configured, and gets suites for the programs that hold any of the files.
 * workspace_build fills in how those are started, so `config` has to last as long as the workspace builds. */
gboolean project_discover(Workspace *workspace, Config *config, const GPtrArray *files, GError **error);
