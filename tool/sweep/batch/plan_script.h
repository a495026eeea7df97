/* Writes a bundle's `plan.sh` or `plan.ps1`: its tasks, as calls of the functions in run.sh and run.ps1. */
#pragma once
#include "tool/sweep/batch/script.h"
#include "tool/sweep/batch/task.h"

/* The share of `max_minutes` after which a bundle begins no further run. */
#define USABLE_SHARE 0.9

/* `programs` are the bundle's files that have to be executable. */
void plan_script_write(const Script *script, const Executor *executor, const Bundle *bundle, const GPtrArray *programs);

/* Whether the device can try the finding by itself. If not, the planner leads it from step to step. */
gboolean plan_script_covers(const Cell *cell, const Change *change);
