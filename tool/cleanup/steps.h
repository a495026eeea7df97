/* The steps of a cleanup. Private to tool/cleanup. */
#pragma once
#include "tool/kinds/kind.h"

/* Like cleanup_apply, but an edit of ACTION_NARROW has to be the only one. */
GBytes *pass_apply(const Rules *rules, Source *source, const GPtrArray *findings, const GPtrArray *site_edits);

/* Takes out the excuses of what goes, and adds annotations. Runs before any code is edited. */
void excuses_rewrite(Rewrite *rewrite);

void annotation_write(Rewrite *rewrite, const SiteEdit *edit);

/* Takes out what the edits left without purpose: empty blocks and conditionals, equal twins, unused variables. */
void tidy_up(Rewrite *rewrite);
