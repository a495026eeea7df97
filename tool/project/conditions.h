/* A comment can tie a failure to a condition: a sanitizer, a compiler, a build type, the time zone, the locale, the
 * user, or parallel runs. Each is a tag among the finding's platforms. */
#pragma once
#include "tool/model/finding.h"
#include "tool/project/workspace.h"

/* After project_discover, adds a target for each such platform that no target has and this machine can make. It is
 * named like `this-machine+asan`, and has the platform as its `condition`. */
gboolean conditions_add(Workspace *workspace, Config *config, const GPtrArray *findings, GError **error);
