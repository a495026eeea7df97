/* Shares tasks among bundles, so that each is likely to fit into one of its target's jobs. */
#pragma once
#include "tool/sweep/batch/task.h"

/* Moves the queue's tasks into new bundles, whose names begin with the trip's number. A task that can wait stays
 * behind where a bundle will tell its answer anyway. */
void split(const Executor *executor, GPtrArray *queue, guint trip, GPtrArray *bundles);
