/* The obligation `green`: the project's own test command passes on the cleanup, in each ProjectCheck that this bears
 * on. Private to tool/sweep, and pure.
 *
 * What fails there is excused only if it fails on the unchanged commit too, or does not fail again. Otherwise the
 * command runs with fewer and fewer members, to find the one at fault. */
#pragma once
#include "tool/sweep/proof/review.h"

/* Whether a check runs the tests of a cell, in its own configuration or another. */
gboolean green_bears_on(const ProjectCheck *check, const Cell *cell);
/* A check of the members that `build` has. `trials` are their tests on the cells that it bears on. */
Job *green_job(const Review *review, const ProjectCheck *check, const Job *build, const GArray *trials,
               const GPtrArray *cells);
void blame_check(Review *review, const Observation *observation);
/* For a member of a cleanup that has passed all its checks. */
Claim green_claim(const Review *review, const Assessment *assessment);
