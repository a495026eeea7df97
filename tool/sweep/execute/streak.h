/* Runs of one job that go just the same way, kept as one Observation. A thousand repeats then take no more room in the
 * record and the ledger than one. Private to tool/sweep/execute. */
#pragma once
#include "tool/model/observation.h"

/* Adds a run to the streak and returns TRUE, unless it differs in more than its times. */
gboolean streak_extend(Observation *streak, const Observation *run);
