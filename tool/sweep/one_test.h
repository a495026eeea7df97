/* Builds a commit as it stands, and runs one of its tests on every target. */
#pragma once
#include "tool/model/bisection.h"
#include "tool/project/workspace.h"

/* RELEASE_BEFORE if it passes `policy.repeats` times wherever it runs, and RELEASE_AFTER if some target only ever fails
 * it. Fails if a build does. `*degraded` is set if a target is down. The workspace has to have its commit set. */
gboolean one_test_try(Config *config, Workspace *workspace, const char *test, ReleaseResult *result, gboolean *degraded,
                      GError **error);
