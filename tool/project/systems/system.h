/* What the modules of the build systems share. */
#pragma once
#include "tool/project/build_step.h"
#include "tool/project/project.h"

/* The name of its installed program, or NULL. */
const char *system_program(const BuildSystem *system);

/* Runs a command in the source directory. `doing` is such as "configuring"; `answer` is as for workspace_run. */
gboolean project_run(const Project *project, const char *doing, const GPtrArray *words, GString *answer,
                     GError **error);
/* The same for any step; its build and environment are the project's, and so is a NULL directory. */
gboolean project_run_step(const Project *project, const BuildStep *step, GError **error);
