/* The files of the two builds. Private to tool/verify. `findings` are sorted. */
#pragma once
#include "tool/sweep/sweep.h"

GHashTable *render_probes(Sweep *sweep, const GPtrArray *findings);

/* Removes the stale findings, tightens the loose and annotates the needed. One that cannot be rewritten safely becomes
 * unproven. Also sets sweep->edits. */
GHashTable *render_cleanup(Sweep *sweep, const GPtrArray *findings);

/* The findings that the cleanup acts on. */
GPtrArray *render_choose(const Sweep *sweep);
