/* The only place that gives a verdict, and that picks what is committed: pure functions of what was observed. */
#pragma once
#include "tool/sweep/proof/review.h"

/* The Members of the cleanup: the changes whose own runs allow it. They are committed once confirm.h has no job left.
 */
GArray *judge_pick(const Review *review);

/* A Decision for each change. One cleans exactly if it is picked, and the cleanup has been confirmed. A change that
 * edits no file is `stale` if its tests pass, and `needed` if they fail. */
GPtrArray *judge(const Review *review);
