/* Gives each enabled test that fails the smallest workaround. tool/docs/upgrading.md says what users see of it.
 *
 * It looks at the commit; tries what fails on the release before; measures whether looser tolerances would do; and
 * looks at a draft with all workarounds, until that holds. Each of those is a sweep: see stages.h. */
#pragma once
#include "tool/git/commit.h"
#include "tool/quarantine/stages.h"

typedef struct {
    const Config *config;
    const Repo *repo;
    git_oid commit;
    const GPtrArray *paths;
    char *const *tests;  /* that are quarantined in spite of any doubt; may be NULL */
    const char *ticket;  /* or NULL */
    const char *version; /* of the SDK, in place of the pinned one; or NULL */
} QuarantineOrder;

typedef struct {
    GArray *files;        /* NewFile */
    GPtrArray *decisions; /* one for each workaround */
    GArray *left;         /* SeenTest: what fails and gets none */
    gboolean incomplete;  /* some of that should have got one */

    /* Private. */
    GPtrArray *scans;
} Quarantine;

/* NULL without an error if a sweep waits for its bundles. */
Quarantine *quarantine_by_running(const QuarantineOrder *order, Stages *stages, GError **error);
/* From result files, each PATH or TARGET=PATH. Nothing is built or run. */
Quarantine *quarantine_by_results(const QuarantineOrder *order, char *const *sources, GError **error);
void quarantine_free(Quarantine *quarantine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Quarantine, quarantine_free)
