/* What a probed program says of itself, such as `gcc` or `arm64`, set against tags. Private to tool/sweep, and pure. */
#pragma once
#include "tool/sweep/proof/assessment.h"

/* What the program reports in place of a tag, or NULL if that may be true. */
const char *facts_contradict(const GPtrArray *facts, const char *tag);
/* Fails, naming the key, if a target's program contradicts one of its `tags`. */
gboolean facts_check_tags(const SweepInput *input, const Record *record, GError **error);
/* If the targets that need a workaround differ from the others in more than one respect, any of which may be the
 * cause, those respects as a text. Else NULL. */
const char *facts_rival_causes(const Assessment *assessment);
