/* The stages of verification, in the order that they run. Private to tool/verify. */
#pragma once
#include "tool/sweep/trials.h"

/* Runs the code as it stands, to learn which tests reach each tolerance and each skip outside a test. */
gboolean stage_discover(Sweep *sweep, GError **error);

/* Tries disabled tests, list entries and skips without their workaround. */
gboolean stage_switch(Sweep *sweep, GError **error);

/* Tries tolerances at their default, searches for what they need, and tries what is to be proposed. */
gboolean stage_search(Sweep *sweep, GError **error);

/* Gives the verdict that the candidate's evidence supports. */
void verdict_from_evidence(const Sweep *sweep, const Candidate *candidate);

/* Whether a check has already left the candidate without a chance of being cleaned. */
gboolean verdict_is_foregone(const Candidate *candidate);

/* The targets whose evidence has this result, separated by commas. */
char *verdict_targets(const Finding *finding, Result result);
