/* Writes a bundle's `plan.sh` or `plan.ps1`: its errands, as calls of the functions in run.sh and run.ps1. */
#pragma once
#include "tool/sweep/batch/errand.h"
#include "tool/sweep/batch/script.h"

/* The share of `max_minutes` after which a bundle begins no further run. */
#define USABLE_SHARE 0.9

/* `programs` are the bundle's files that have to be executable. */
void itinerary_write(const Script *script, const Executor *executor, const Bundle *bundle, const GPtrArray *programs);

/* Whether the device can try the finding by itself. If not, the planner leads it from step to step. */
gboolean itinerary_covers(const Cell *cell, const Change *change);
