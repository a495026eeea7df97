/* unskip's own copy of a commit and its build directories, kept between sweeps so that builds stay incremental.
 * Opening it takes the repository's lock and starts the process guard, so only one sweep uses it at a time. */
#pragma once
#include "tool/git/repo.h"
#include "tool/model/config.h"

typedef struct {
    const Repo *repo;
    git_oid commit;
    HwDirectories directories;
    guint jobs;
    int lock;
    GString *log; /* of the last build */
} Workspace;

Workspace *workspace_open(const Repo *repo, guint jobs, GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* A table from path to GBytes, for files that replace the commit's. */
GHashTable *overlay_new(void);

gboolean workspace_sync(const Workspace *workspace, GHashTable *overlay, GError **error);

/* Runs one build. If it fails, the error shows the end of its log. */
gboolean workspace_build(Workspace *workspace, const Build *build, const char *purpose, GError **error);
