/* Rewrites one source without some of its workarounds. A pure function of bytes and findings. */
#pragma once
#include "tool/kinds/rewrite.h"

GPtrArray *site_edits_new(void);
SiteEdit *site_edits_add(GPtrArray *site_edits, const Finding *finding, Action action, const char *text);

/* Makes every change that is not refused. `findings` are all those of the changes' file. */
GBytes *cleanup_apply(const Rules *rules, const GPtrArray *findings, const GPtrArray *site_edits);
