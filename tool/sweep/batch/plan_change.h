/* The steps by which a device tries one change: finding its tests, the trials or the search, the repeats, and the runs
 * alone. They foresee what tool/sweep/proof/ is going to ask for, and take their numbers from the same place. */
#pragma once
#include "tool/sweep/batch/steps.h"

/* Whether the device can try the change by itself. If not, the planner leads it from step to step. */
gboolean plan_change_covers(const Cell *cell, const Change *change);

void plan_change_write(Steps *steps);
