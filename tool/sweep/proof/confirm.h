/* The jobs that a cleanup has to pass as a whole. It is rewritten, for `fix` built, and then each program runs all of
 * its tests with all of it in force. For `fix`, the project's own tests follow. Private to tool/sweep, and pure. */
#pragma once
#include "tool/sweep/proof/review.h"

/* The next Jobs for a cleanup of these Members; none once it has passed them all. */
GPtrArray *confirm_jobs(const Review *review, const GArray *cleanup);
