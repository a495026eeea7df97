/* Runs one command of a build in the workspace, in its environment, and keeps its log. */
#pragma once
#include "tool/project/workspace.h"

char *workspace_build_directory(const Workspace *workspace, const Build *build);
gboolean workspace_make_build_directory(const Workspace *workspace, const Build *build, GError **error);
char **workspace_environment(const Workspace *workspace, const Build *build);
/* The `env` of a check's target, filled in. */
GPtrArray *check_variables(const Workspace *workspace, const ProjectCheck *check);

typedef struct {
    const Build *build;
    const char *doing; /* such as "configuring"; NULL for the build itself */
    const GPtrArray *words;
    char *const *env;
    const char *directory;
    GString *answer;    /* takes standard output; the rest then reaches the log only on a failure. May be NULL. */
    int partial_status; /* one more status that is no failure, or 0 */
    /* For a step that runs tests; each may be left out. */
    const GPtrArray *writable; /* as in an HwProcess */
    double silence;            /* seconds without output after which it is ended */
    int *status;               /* takes the exit status, or STEP_HUNG */
} BuildStep;

enum { STEP_HUNG = -1 };

/* The last lines of the log, and where all of it is. */
char *workspace_log_end(const Workspace *workspace, const Build *build);

/* Runs one command of a build, and adds its output to the log. If it fails, the error shows the end of the log. */
gboolean workspace_run(Workspace *workspace, const BuildStep *step, GError **error);
