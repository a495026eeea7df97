/* What `fix --annotate` is to say of a workaround that is still needed. Private to tool/sweep, and pure. */
#pragma once
#include "tool/sweep/proof/assessment.h"

/* It tells of the failure on the newest SDK, or else on the first target. Its `text` is NULL if none has failed. */
Member annotation_of(const SweepInput *input, const Assessment *assessment);
