/* `unskip: keep <reason>`: which findings a mark holds.
 *
 * A mark that is passed over lets a wanted workaround be removed, so it reaches further than other comments do. */
#pragma once
#include "tool/syntax/source.h"

/* Holds those of one source's findings that a mark covers. They are sorted, and have their comments. A mark
 * that covers none adds a warning to `hints`. */
void keep_apply(Source *source, const GPtrArray *findings, GPtrArray *hints);
