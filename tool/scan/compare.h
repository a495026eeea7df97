/* The hook's check: which workarounds are new or looser, and lack what the project asks of them. */
#pragma once
#include "tool/model/decision.h"
#include "tool/model/rules.h"

/* Returns a Decision with a `reason` and `help` for each finding of `after` that fails. `require` is `hook.require`.
 * `old_texts` maps paths to their earlier text: a comment that stood there already is a reason only by its words. */
GPtrArray *compare_findings(const GPtrArray *before, const GPtrArray *after, GHashTable *old_texts, const Rules *rules,
                            char *const *require);
