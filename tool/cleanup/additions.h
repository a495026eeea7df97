/* Puts new workarounds into a source, and takes them out again. Pure functions of bytes. */
#pragma once
#include "tool/kinds/addition.h"
#include "tool/scan/scan.h"

/* The source with the Additions, or NULL if two of them clash. Those under one condition may share lines. */
GBytes *additions_apply(const Source *source, const GArray *additions);

typedef enum {
    FIT_NONE,  /* a scan would not find each again */
    FIT_FOUND, /* it would, but their removal leaves other bytes */
    FIT_EXACT,
} Fit;

/* Tries them out. `findings` are the source's own. */
Fit additions_fit(const Rules *rules, const Source *source, const GPtrArray *findings, const GArray *additions);
/* The findings under a note that `before` lacks, borrowed from `after`. */
GPtrArray *additions_found(const GPtrArray *before, const GPtrArray *after);
/* The source without some of the findings that stand under notes. `all` are its findings. */
GBytes *additions_undo(const Rules *rules, const GPtrArray *all, const GPtrArray *noted);
