/* Folds: the bodies of tests in which no rule has anything to look at. They are most of a test source, and a scan that
 * only lists its findings saves lexing them. A folded body reads as an empty one.
 *
 * Folding guesses from the bytes. Whoever looks into a body says so with folds_need, and if that body was folded, or a
 * guess was wrong, Source.is_misread is set: the source then has to be read again without folds. */
#pragma once
#include "tool/syntax/source.h"

/* Before lexing: folds the body of each test that holds none of the offsets (guint, in any order). */
void folds_choose(Source *source, const Rules *rules, GArray *offsets);

/* After outline_build: checks that each fold was a test's body, in a source without a flaw. */
void folds_check(Source *source);

/* The tokens and comments within a span are needed. */
void folds_need(Source *source, Span span);

/* Every mention of a token's name within a span is needed. */
void folds_need_name(Source *source, int name, Span span);
