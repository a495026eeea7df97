/* From a build to its configured Project. Without a build, from the repository's files to the one that holds the tests.
 */
#pragma once
#include "tool/project/project.h"

/* Configures a build that has a `system`, or the project within if it is a superbuild. If that fails, the error says
 * how to pass options. */
Project *opening_configure(Workspace *workspace, Config *config, Build *build, const GPtrArray *files, GError **error);

/* Adds a build to a configuration that has none. Where there is a choice, each is configured until one holds all of
 * `files`, and `*project` is then the chosen one. `exclusions` are as in a Project. */
gboolean opening_find_build(Workspace *workspace, Config *config, const GPtrArray *files, const GPtrArray *exclusions,
                            Project **project, GError **error);
