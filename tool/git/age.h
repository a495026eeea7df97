/* What history says about findings: when and with which SDK release they arrived, and whether they were removed before.
 */
#pragma once
#include "tool/git/repo.h"
#include "tool/model/config.h"
#include "tool/model/trend.h"

typedef struct {
    const Config *config;
    const Repo *repo; /* if it is NULL, only the versions in comments count */
    const git_oid *commit;
    const GPtrArray *paths; /* that the findings were looked for under */
    guint threads;
    Trend **trend; /* gets the trend under those paths, which takes more reading; NULL if none is wanted */
} AgeScope;

/* Dates findings, fills in missing SDK versions from `sdk.pin`, and holds what came back, is too recent, is of
 * unknown age, or is a bound as its author wrote it. Takes out those with `is_design` that were never raised. Returns
 * the version that `commit` pins, interned, or NULL. */
const char *age_date(const AgeScope *scope, GPtrArray *findings);
