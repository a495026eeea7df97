/* Drafts: commits that no branch has, made only so that they can be swept. The same files on the same commit give the
 * same draft in any clone, at any time. */
#pragma once
#include "tool/git/commit.h"

/* `base` with other content for some files (NewFile). Without any, it is `base` itself. */
gboolean draft_of_files(const Repo *repo, const git_oid *base, const GArray *files, git_oid *draft, GError **error);
/* HEAD with the working tree's changes, and its new files that git does not ignore. */
gboolean draft_of_working_tree(const Repo *repo, git_oid *draft, GError **error);
/* Gives the files (NewFile) the line endings that they have in the working tree. Fails if one of them is no longer
 * there as the draft has it. */
gboolean draft_fit_working_tree(const Repo *repo, const git_oid *draft, GArray *files, GError **error);
