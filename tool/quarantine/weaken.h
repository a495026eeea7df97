/* A weaker workaround for a stronger one: a disabled test that is still needed may pass with a looser tolerance. */
#pragma once
#include "tool/quarantine/stages.h"

/* Tries that for the needed tests of a sweep that has ended, and notes it on their decisions. Without `thorough` it
 * tries only those whose failure names a figure within reach, since that costs a build. With `applies`, the sweep's
 * edits also raise those tolerances and enable the tests, once that has met every obligation. */
gboolean weaken(Sweep *sweep, const GPtrArray *paths, Stages *stages, gboolean thorough, gboolean applies,
                GError **error);
