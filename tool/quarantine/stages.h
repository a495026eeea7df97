/* A command that is made of several sweeps, one after another, each with a configuration of its own.
 *
 * An exported sweep waits in one of them. What the earlier ones saw is saved with it, and the next process takes that
 * in their place, so it comes to the same drafts and the same waiting sweep. */
#pragma once
#include "tool/sweep/sweep.h"

typedef struct {
    Workspace *workspace;
    Config *(*load_config)(gconstpointer data, GError **error);
    gconstpointer data;
    gboolean fresh;
    Exchange exchange;
    json_t *finished; /* an array with a snapshot of each stage that has ended; borrowed. NULL unless it is exported. */

    /* Of the latest stage. The next one frees them. */
    Config *config;
    Sweep *sweep;
    gboolean waits;   /* for its bundles */
    gboolean unbuilt; /* it has failed because its commit does not build */

    /* Private. */
    guint count, trips;
} Stages;

#define USUAL_RELEASE G_MAXUINT

/* Sweeps a commit, with one of `sdk.releases` by its index. FALSE without an error if the sweep waits. */
gboolean stages_run(Stages *stages, const git_oid *commit, guint release, SweepOptions options, GError **error);
/* Makes nothing but a warning of the error of a stage that did not build, and tells whether that was the case. */
gboolean stages_forgive(const Stages *stages, GError **fault, const char *what);
void stages_clear(Stages *stages);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stages, stages_clear)
