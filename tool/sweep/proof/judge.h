/* The only place that gives a verdict: a pure function of a finding and what was observed. */
#pragma once
#include "tool/sweep/proof/review.h"

/* A Decision for each change. Nothing is `stale` or `loose` while plan.h has jobs for it. */
GPtrArray *judge(const Review *review);
