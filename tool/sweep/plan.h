/* What a sweep does next: a pure function of what it is asked and what it has seen. */
#pragma once
#include "tool/sweep/review.h"

/* Jobs that can be done at the same time; a build or a rewrite comes alone. None when the sweep is done. */
GPtrArray *plan(const Review *review);

/* The rest is private to tool/sweep. */

/* plan.c: the same, with each stage after the one before it. overlap.c changes that order where it saves time. */
GPtrArray *plan_in_turn(const Review *review);

/* pack.c: adds the fewest processes that serve the Requests. */
void pack(const GPtrArray *requests, GPtrArray *jobs);
