/* What a sweep does next: a pure function of what it is asked and what it has seen. */
#pragma once
#include "tool/sweep/proof/review.h"

/* Jobs that can be done at the same time; a build, a rewrite or a check comes alone. None when the sweep is done. */
GPtrArray *plan(const Review *review);

/* The rest is private to tool/sweep. */

/* pack.c: adds the fewest processes that serve the Requests. */
void pack(const GPtrArray *requests, GPtrArray *jobs);
