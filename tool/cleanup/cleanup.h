/* Rewrites one source without some of its workarounds. A pure function of bytes and findings. */
#pragma once
#include "tool/kinds/rewrite.h"

GPtrArray *changes_new(void);
Change *changes_add(GPtrArray *changes, const Finding *finding, Action action, const char *text);

/* Makes every change that is not refused. `findings` are all those of the changes' file. */
GBytes *cleanup_apply(const Rules *rules, const GPtrArray *findings, const GPtrArray *changes);
