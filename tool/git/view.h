/* A git directory for a copy of a commit, so that a build's `git rev-parse` and `git describe` answer as they would in
 * a clean checkout. It borrows the repository's objects and has its own HEAD, index and copy of the refs, so nothing
 * that a build does to it reaches the user's repository. Replaced files do not make it dirty. */
#pragma once
#include "tool/git/repo.h"

/* Makes or updates the git directory at `path`. Only files that differ are written, since builds depend on them. */
gboolean view_write(git_repository *git, const git_oid *commit, const char *path, GError **error);
