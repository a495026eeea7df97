/* Tells a bound that a file or project uses alike everywhere from one that was loosened for a test. */
#pragma once
#include "tool/model/finding.h"

/* Of the findings of rules with `except_usual`, drops those that have no excuse and are no looser than the usual value.
 * The findings are sorted, and are all that were scanned. */
void usual_drop(GPtrArray *findings);
