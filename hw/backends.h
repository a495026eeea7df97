/* Whether a backend did a test's work. A runtime whose backend does not start computes on the CPU, and its tests pass.
 * Two things give that away: a sign in the output, and a library that the process never loaded. Private to hw/.
 *
 * A program is told in UNSKIP_LIBRARIES which names to watch for, each followed by a colon. It answers among its hits.
 */
#pragma once
#include "hw/hw.h"

/* What is wrong with an item of a target's `libraries`, or NULL. */
char *hw_libraries_check(const HwTarget *target);

/* UNSKIP_LIBRARIES=..., or NULL if the target names none. */
char *hw_libraries_variable(const HwTarget *target);

/* Once the job's results and hits are read: sets `backend_down` where only the whole process tells. */
void hw_backends_read(HwJob *job);
