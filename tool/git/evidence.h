/* What the bot leaves on the remote for `explain` and `restore` in other clones, under a ref that no clone fetches by
 * itself. Its tree has a file of JSON for each finding. Its commits have the cleanups for parents, which keeps those
 * within reach after a squash merge. */
#pragma once
#include "tool/git/command.h"

#define EVIDENCE_REF "refs/unskip/evidence"

/* Adds the texts, which are by finding's id, and the cleanup that ends at `tip`. */
gboolean evidence_publish(const Remote *remote, GHashTable *texts, const git_oid *tip, GError **error);

/* The texts in a commit of that ref, of the findings whose id begins with `prefix`. */
GPtrArray *evidence_find(const Repo *repo, const git_oid *commit, const char *prefix);
