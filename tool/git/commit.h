/* Commits made without an index, and the branch that holds them.
 *
 * A cleanup commit ends with the trailer `Unskip-Tree: <its own tree>`, and the first one of a series also names its
 * parent in `Unskip-Base`. Amending or rebasing breaks these, or parts the committer's time from the author's, so a
 * commit that a person has touched is never taken for unskip's own. */
#pragma once
#include "tool/base/pattern.h"
#include "tool/git/repo.h"

typedef struct {
    gboolean sign_off, sign;
    gboolean own;        /* later runs may replace it */
    const git_oid *base; /* where its series begins */
} CommitOptions;

typedef struct {
    const char *path;
    GBytes *content;
} NewFile;

/* An array that owns its files' contents. */
GArray *new_files_new(void);

/* Commits changed files (NewFile) on top of `*tip`, and moves `*tip` there. `message` ends with its trailers, if any.
 */
gboolean commit_files(const Repo *repo, git_oid *tip, const GArray *files, const char *message,
                      const CommitOptions *options, GError **error);

/* Whether replacing `tip` by work on `base` would lose a commit that unskip did not make; sets `foreign` to it. */
gboolean commit_find_foreign(const Repo *repo, const git_oid *tip, const git_oid *base, git_oid *foreign);

/* The messages of the commits that `tip` has and `base` has not, as far as they form one line. */
char *commit_series_messages(const Repo *repo, const git_oid *tip, const git_oid *base);

/* Whether `old` is a series of unskip's on `base` that already has the tree of `new`. */
gboolean commit_is_current(const Repo *repo, const git_oid *old, const git_oid *new, const git_oid *base);

/* Whether `old` is a series of unskip's, on `*old_base`, whose merge into `base` has the tree of `new`. */
gboolean commit_merges_to(const Repo *repo, const git_oid *old, const git_oid *base, const git_oid *new,
                          git_oid *old_base);

/* If `*tip` is a commit as `unskip restore` made it, moves that to its parent, and gives the finding's id, interned. */
const char *commit_pass_restoration(const Repo *repo, git_oid *tip);

/* A commit that belongs to no series, and is not signed. */
gboolean commit_tree(const Repo *repo, const git_oid *tree, const git_oid *parents, guint count, const char *message,
                     git_oid *made, GError **error);

/* Visits the commits that this clone has, from `tip` back, and tells whether a visit ended that by returning TRUE. */
typedef gboolean (*CommitVisitor)(const git_commit *commit, gpointer data);
gboolean commit_walk(const Repo *repo, const git_oid *tip, CommitVisitor visit, gpointer data);

/* As far as this clone shows. */
gboolean commit_descends(const Repo *repo, const git_oid *commit, const git_oid *ancestor);

/* The newest commit reachable from `tip` whose message matches. */
gboolean commit_search(const Repo *repo, const git_oid *tip, const Pattern *pattern, git_oid *found);

/* `tip` is zero if the branch does not exist. */
gboolean branch_read(const Repo *repo, const char *branch, git_oid *tip, GError **error);

/* Fails if another branch is in the way of the name, as `a` and `a/b/c` are of `a/b`. */
gboolean branch_has_room(const Repo *repo, const char *branch, GError **error);

/* Moves the branch from `old` (zero: creates it) to `new` (NULL: deletes it) in one step, unless a worktree has it
 * checked out, or is rebasing or bisecting it. */
gboolean branch_move(const Repo *repo, const char *branch, const git_oid *old, const git_oid *new, GError **error);
