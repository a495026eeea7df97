/* Makes a directory hold a commit, with its submodules and Git LFS files, and with some files replaced. Git
 * answers there as in a clean checkout: see view.h. */
#pragma once
#include "tool/git/repo.h"

/* Only files that differ are written, so builds stay incremental. `overlay` maps paths to GBytes. Files that a build
 * left in the directory stay. The list of what was written is kept beside the directory. With a NULL overlay, an
 * earlier replacement of a C++ source stays as long as the commit has the file that it replaced. */
gboolean checkout_sync(const Repo *repo, const git_oid *commit, GHashTable *overlay, const char *directory,
                       GError **error);
