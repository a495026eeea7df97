/* Whether test code reads a clock, itself or through its helpers, fixtures, variables and macros.
 *
 * The runs of one sweep follow each other closely, so a seed from the date is the same in all of them. Names are
 * followed through test code only: the code under test may well read a clock for its log. */
#pragma once
#include "tool/probes/corpus.h"
#include "tool/syntax/syntax.h"

typedef struct Clocks Clocks;

Clocks *clocks_new(Corpus *corpus);
void clocks_free(Clocks *clocks);

/* "file:line" of a clock that the code in the range may read, interned; or NULL. */
const char *clocks_read_by(Clocks *clocks, Source *source, Range range);
