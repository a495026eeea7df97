/* unskip's own copy of a commit and its build directories, kept between sweeps so that builds stay incremental.
 * Opening it takes the repository's lock and starts the watchdog, so only one sweep uses it at a time. */
#pragma once
#include "tool/git/repo.h"
#include "tool/model/config.h"

#define WORKSPACE_DIRECTORY "workspace" /* of the sources, in the repository's `state` */

/* Why no suite answers for a file, and what would help. Both are interned. */
typedef struct {
    const char *reason, *help;
} Orphan;

typedef struct {
    const Repo *repo;
    git_oid commit;
    HwDirectories directories;
    guint jobs;
    gboolean verbose; /* the builds' output is shown as it comes */
    int lock;
    GString *log;          /* of the last build */
    gboolean build_failed; /* its last command did */
    GPtrArray *projects;   /* Project, for each build with a `system` that project_discover has configured */
    GHashTable *orphans;   /* the interned path of a file with findings that those leave out -> Orphan */
    GHashTable *overlay;   /* of the last sync, or NULL */
    GPtrArray *written;    /* the sources that tests have written to since the last mark, from the root; interned */
    GHashTable *spoiled;   /* likewise, the builds' own files, until they are made again */
    GHashTable *made;      /* for workspace_build_once: what a build was made from and left -> its log; both interned */
} Workspace;

Workspace *workspace_open(const Repo *repo, guint jobs, GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* A table from path to GBytes, for files that replace the commit's. */
GHashTable *overlay_new(void);

/* With a NULL overlay, the C++ sources that the last one replaced stay, unless the commit has changed them. */
gboolean workspace_sync(Workspace *workspace, GHashTable *overlay, GError **error);
/* After leftovers_remove: puts back the tracked files that tests have written to, and gives the first, or NULL. */
const char *workspace_restore(Workspace *workspace);

/* Runs one build, unless it is exported. If it fails, the error shows the end of its log. */
gboolean workspace_build(Workspace *workspace, const Build *build, const char *purpose, GError **error);

/* The same, for a command that comes back to a build, as `bisect` does. A `command` is not run again for the same
 * `tree`, which is any text that stands for the sources, while its programs are as it left them. */
gboolean workspace_build_once(Workspace *workspace, const Config *config, const Build *build, const char *tree,
                              const char *purpose, GError **error);
