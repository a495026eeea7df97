/* Chooses the ways in which a project's own tests have to pass on a cleanup: the configuration's ProjectChecks.
 *
 * Each build has its `check`, or on this machine its system's test command. If the configuration chooses no build,
 * the project's other test presets and the other side of NDEBUG follow. Nothing is configured for those here. */
#pragma once
#include "tool/project/workspace.h"

/* Call it once, after conditions_add. */
void configurations_add_checks(const Workspace *workspace, Config *config);
