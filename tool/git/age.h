/* What history says about findings: the SDK release they arrived with, and whether they were removed before. */
#pragma once
#include "tool/git/repo.h"
#include "tool/model/config.h"

/* Dates findings, fills in missing SDK versions from `sdk.pin`, and holds what came back, is too recent, is of
 * unknown age, or is a bound as its author wrote it. With no `repo`, only the versions in comments count. Returns the
 * version that `commit` pins, or NULL. */
char *age_date(const Config *config, const Repo *repo, const git_oid *commit, const GPtrArray *findings, guint threads);
