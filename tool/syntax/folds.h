/* Folds: the bodies of tests and functions in which no rule has anything to look at. They are most of a test source,
 * and a scan that only lists its findings saves lexing them. A folded body reads as an empty one.
 *
 * Folding guesses from the bytes. Whoever looks into a body says so with folds_need, and if that body was folded, or a
 * guess was wrong, Source.is_misread is set: the source then has to be read again without folds. The fuzz target
 * fuzz_listing checks that a scan finds the same either way. */
#pragma once
#include "tool/syntax/source.h"

/* Before lexing: folds each body that has none of the offsets (guint, in any order) in it or in its header. */
void folds_choose(Source *source, const Rules *rules, GArray *offsets);

/* After outline_build: checks that each fold was a test's or a function's body, in a source without a flaw. */
void folds_check(Source *source);

/* The tokens and comments within a span are needed. */
void folds_need(Source *source, Span span);

/* Every mention of a token's name within a span is needed. */
void folds_need_name(Source *source, int name, Span span);
