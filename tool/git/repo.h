/* A repository opened through libgit2. Nothing here touches the user's working tree, index or HEAD. */
#pragma once
#include "tool/base/error.h"
#include "tool/base/text.h"
#include <git2.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)

typedef struct {
    git_repository *git;
    char *root;    /* the working tree, without a final slash */
    char *state;   /* unskip's own directory, shared by linked worktrees */
    char *records; /* where the ledger is: `state`, unless the user names a directory */
    git_index *index;
    gboolean index_tried;
} Repo;

/* Starts libgit2; repo_open does so by itself. */
void repo_start(void);

/* The repository around `directory`. Outside any, it returns NULL and sets no error. */
Repo *repo_open(const char *directory, GError **error);
void repo_free(Repo *repo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repo, repo_free)

/* Reports libgit2's last error after `format`, and returns FALSE. */
gboolean repo_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The commit that `revision` names. */
gboolean repo_resolve(const Repo *repo, const char *revision, git_oid *commit, GError **error);

/* NULL if the commit or its tree is not in this clone. */
git_tree *repo_tree(git_repository *git, const git_oid *commit);
GBytes *repo_blob(const Repo *repo, const git_oid *blob);
GBytes *repo_file(const Repo *repo, const git_oid *commit, const char *path);

/* The same, for those who take a function to read files with. `data` is a Revision. */
typedef struct {
    const Repo *repo;
    const git_oid *commit;
} Revision;
GBytes *repo_read(const char *path, gpointer data);

/* Calls `visit` for every regular file of a commit. */
typedef void (*FileVisitor)(const char *path, const git_oid *blob, gpointer data);
gboolean repo_each_file(const Repo *repo, const git_oid *commit, FileVisitor visit, gpointer data, GError **error);

/* Whether git ignores the path and tracks nothing at or under it. A directory's path ends in `/`; `data` is the Repo.
 */
gboolean repo_ignores(const char *path, gpointer data);

/* A value from git's configuration, or NULL. */
char *repo_setting(const Repo *repo, const char *name);

#define PARTIAL_CLONE_HELP "it is not in this partial clone; `git fetch --refetch --no-filter` gets it"
