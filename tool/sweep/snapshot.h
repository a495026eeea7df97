/* A sweep's observations as JSON. Since planning is pure, they are all that it takes to go on from where it was: in the
 * next stretch of an export, or in a later sweep of the same inputs. */
#pragma once
#include "tool/sweep/execute/execute.h"

/* Stands for this unskip and all that the sweep is asked: the configuration, the flags and the changes. Not the tree.
 */
const char *snapshot_key(const Executor *executor);

json_t *snapshot_take(const Executor *executor);

/* Whether the change rested in that sweep. */
gboolean snapshot_left_out(const json_t *snapshot, const Change *change);

/* Replaces the record of an executor with the same key. A change that had been taken up no longer rests. */
gboolean snapshot_restore(const json_t *snapshot, Executor *executor, GError **error);
