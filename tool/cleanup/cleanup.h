/* Makes edits to one source: it removes, tightens, narrows or annotates workarounds, and puts in given text. A pure
 * function of bytes and findings. formatter.h formats the result. */
#pragma once
#include "tool/sites/rewrite.h"

GPtrArray *site_edits_new(void);
SiteEdit *site_edits_add(GPtrArray *site_edits, const Finding *finding, Action action, const char *text);
/* An edit without a finding: `text` replaces the span, which is empty for an insertion. */
SiteEdit *site_edits_add_text(GPtrArray *site_edits, Span span, const char *text);

/* Makes every edit that is not refused. `findings` are all those of the source. If there are none, the source need not
 * be lexed: source_new is enough. */
GBytes *cleanup_apply(const Rules *rules, Source *source, const GPtrArray *findings, const GPtrArray *site_edits);
