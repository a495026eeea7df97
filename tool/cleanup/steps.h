/* The steps of a cleanup that come before and after the kinds' own rewrites. Private to tool/cleanup. */
#pragma once
#include "tool/kinds/kind.h"

/* Takes out the excuses of what goes, and adds annotations. Runs before any code is edited. */
void excuses_rewrite(Rewrite *rewrite);

void annotation_write(Rewrite *rewrite, const SiteEdit *edit);

/* Takes out what the edits left without purpose: empty blocks and conditionals, equal twins, unused variables. */
void tidy_up(Rewrite *rewrite);
