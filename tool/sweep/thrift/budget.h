/* `--max-minutes`: which changes a sweep takes up, so that its tests' time on all devices stays within a limit.
 *
 * All changes begin at rest. They are taken up in waves, each as large as the costs on record let the rest of the time
 * hold, beside what is set aside to confirm the cleanup. When the time is spent all the same, what is unfinished goes
 * back to rest. Without a limit, these functions do nothing. */
#pragma once
#include "tool/sweep/execute/execute.h"

void budget_begin(Executor *executor);

/* Takes up the next wave, and tells whether there was one. */
gboolean budget_take_up(Executor *executor);

/* For the jobs that the planner asks for: takes up more before a cleanup is confirmed, or stops trials. Tells whether
 * that has changed anything, so that they have to be planned anew. */
gboolean budget_steer(Executor *executor, const GPtrArray *jobs);

/* Tells the user what is left for the next sweep. */
void budget_end(const Executor *executor);
