/* What earlier sweeps spare this one, if the programs' inputs are the same and each target identifies as it did:
 * - all of a sweep that was asked the same, its confirming runs included;
 * - failing that, the runs of each finding that was needed.
 *
 * Calling sequence: reuse_foresee as a new sweep begins. Once the probes are built, execute reuse_surveys until there
 * are none, and call reuse_settle. When the sweep has ended, reuse_remember. Between the first and the third, the
 * executor's `known` has the changes that may be spared, and no bundle tries them. */
#pragma once
#include "tool/sweep/execute/execute.h"

void reuse_foresee(Executor *executor);
GPtrArray *reuse_surveys(const Executor *executor);
gboolean reuse_settle(Executor *executor, GError **error);

/* `decisions` are in the order of the changes. */
void reuse_remember(Executor *executor, const GPtrArray *decisions);
