/* The steps of a cleanup. Private to tool/cleanup. */
#pragma once
#include "tool/kinds/kind.h"

/* Like cleanup_apply, but an edit of ACTION_NARROW has to be the only one. */
GBytes *pass_apply(const Rules *rules, Source *source, const GPtrArray *findings, const GPtrArray *site_edits);

/* Takes out what the edits left without purpose: empty blocks and conditionals, equal twins, unused variables. */
void tidy_up(Rewrite *rewrite);
