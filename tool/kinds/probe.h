/* Instruments one source, so that a single build can answer for all of its findings.
 *
 * A probe appends "label<TAB>test" to the file named by UNSKIP_HITS when it is reached. UNSKIP_SET holds "id=value,"
 * pairs: a tolerance takes that value, and an entry or skip is switched off. Lines keep their numbers. */
#pragma once
#include "tool/model/rules.h"

/* Labels besides findings' ids. */
#define PROBE_USE ".use"        /* after an id: the tolerance's variable was read */
#define PROBE_ENTER "enter"     /* a test's body began */
#define PROBE_CHECK "check"     /* it got to one of its own checks */
#define PROBE_DEATH_TRY "death" /* a death test began */
#define PROBE_DEATH_RAN "dying" /* its child process got to the statement */

#define PROBE_SETTINGS "UNSKIP_SET"

/* `findings` are the ones to probe, all of one file. With `name_tests`, hits carry GoogleTest's current test. */
GBytes *probe_apply(const Rules *rules, const GPtrArray *findings, gboolean name_tests);

/* Why no probe can answer for this finding, or NULL. */
const char *probe_obstacle(const Finding *finding);
