/* The few things that go through the git program, because libgit2 1.5 cannot do them in every clone: reading a sparse
 * or split index, and fetching and pushing from a shallow clone or with the user's credential helpers. */
#pragma once
#include "tool/git/repo.h"

/* Runs a program and returns its output. If it fails, the error holds what it said. */
GString *command_run(const char *const *argv, const char *directory, char *const *env, GBytes *input, GError **error);

typedef struct {
    char *path;
    git_oid before, after; /* zero where there is no regular file */
} Staged;

/* How the index that git names differs from `commit` (NULL before the first commit). With `later`, how that
 * commit does. */
GPtrArray *command_staged(const Repo *repo, const git_oid *commit, const git_oid *later, GError **error);

typedef struct {
    const Repo *repo;
    const char *name, *url;
    const char *user, *token; /* sent over HTTP to `url` only; NULL leaves it to git's own credentials */
} Remote;

/* The branch that the remote's HEAD names. */
char *remote_default_branch(const Remote *remote, GError **error);

/* Fetches a branch without moving any of the user's refs. `tip` is zero if the remote does not have it. */
gboolean remote_fetch(const Remote *remote, const char *branch, git_oid *tip, GError **error);
gboolean remote_fetch_ref(const Remote *remote, const char *ref, git_oid *tip, GError **error);

/* Fetches a commit, unless the clone has it. */
gboolean remote_fetch_commit(const Remote *remote, const git_oid *commit, GError **error);

/* Gives a shallow clone more of a branch's history, and tells whether it did. */
gboolean remote_deepen(const Remote *remote, const char *branch);

/* Moves the remote's branch to `new`, but only if it is still at `old`. */
gboolean remote_push(const Remote *remote, const char *branch, const git_oid *old, const git_oid *new, GError **error);
gboolean remote_push_ref(const Remote *remote, const char *ref, const git_oid *old, const git_oid *new, GError **error);
