/* Picks, from the many bounds that are their authors' design, the few that history may show to have been raised.
 *
 * To scan every version of every file with an EXPECT_NEAR would take too long, so lines are compared first. */
#pragma once
#include "tool/git/history.h"
#include "tool/model/finding.h"

/* Takes the bounds with `is_design` out of sorted findings, but for those whose line once had other numbers; these lose
 * their hold. `history` may be NULL. */
void raised_keep_suspects(const Repo *repo, History *history, GPtrArray *findings);

/* Takes out the rest of them too, unless they have got `earlier_values`. */
void raised_keep_proven(GPtrArray *findings);
