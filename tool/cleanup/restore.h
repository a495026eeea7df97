/* Works out the files with one of unskip's changes undone: a workaround put back, or one of `quarantine` taken out. */
#pragma once
#include "tool/git/commit.h"
#include "tool/model/config.h"

typedef struct {
    char *id, *path, *name;
    git_oid removal;
    gboolean lifts; /* that commit added the workaround, and it is taken out */
    GArray *files;  /* NewFile: its own, and those that spell its name */
} Restoration;

/* The newest commit reachable from `from` that removed, tightened or narrowed the finding. */
gboolean restore_find_removal(const Repo *repo, const git_oid *from, const char *id, git_oid *removal);

/* The files are those of `tip`. `id` may be the beginning of one. Returns NULL, with no error, if no commit reachable
 * from `from` removed it. */
Restoration *restore_prepare(const Config *config, const Repo *repo, const git_oid *from, const git_oid *tip,
                             const char *id, GError **error);
void restoration_free(Restoration *restoration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Restoration, restoration_free)
