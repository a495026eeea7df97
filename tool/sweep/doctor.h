/* The checks of `unskip doctor` on a configuration's devices, builds and suites. Each says one line, and how to mend a
 * problem. */
#pragma once
#include "tool/project/workspace.h"

typedef struct {
    Config *config;
    Workspace *workspace;
    gboolean no_build; /* only the devices are tried */
    void (*say)(const char *line, gpointer data);
    gpointer data;
    gboolean failed; /* some check did */
} Doctor;

/* Runs them all for the workspace's commit. FALSE on a mistake in the settings, and not for a check that fails. */
gboolean doctor_check(Doctor *doctor, const GPtrArray *findings, GError **error);

/* Says how one check went. With a `problem`, the `detail` is the help. */
void doctor_tell(Doctor *doctor, const char *what, const char *problem, const char *detail);
