/* Whom to ask about a finding: the owners of its file in CODEOWNERS, and the tickets that its comment names. */
#pragma once
#include "tool/git/repo.h"

/* CODEOWNERS is read from `commit`, or if that is NULL from the files under `root`. The findings are sorted. */
void owners_assign(const Repo *repo, const git_oid *commit, const char *root, const GPtrArray *findings);
