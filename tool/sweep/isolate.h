/* Finds the few findings that spoil a build or a run, so that they cost only themselves. Private to tool/verify. */
#pragma once
#include "tool/sweep/sweep.h"

typedef gboolean (*Acceptance)(const GPtrArray *items, gpointer data);

/* Given that all of `items` together are not accepted, returns those to leave out so that the rest is. */
GPtrArray *isolate_culprits(const GPtrArray *items, Acceptance accepts, gpointer data);

typedef struct {
    const char *purpose;                                            /* as in "building host with probes" */
    GHashTable *(*render)(Sweep *sweep, const GPtrArray *findings); /* the files with just these findings edited */
    gboolean keeps_lines;
    const char *excuse; /* the reason given to a finding that does not compile */
} BuildPlan;

/* Builds every configuration with the findings edited in. Those that break it become unproven and leave the array.
 * Fails if the commit does not build as it stands. */
gboolean isolate_build(Sweep *sweep, const BuildPlan *plan, GPtrArray *findings, GError **error);
