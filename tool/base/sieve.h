/* The prefilter: whether any of several patterns matches in a text.
 *
 * PCRE2 would read the whole text once for each pattern. For those that begin with literal text, vector comparisons
 * pass over the blocks that hold no such beginning, which is nearly all of them, in one reading. */
#pragma once
#include "tool/base/pattern.h"

typedef struct Sieve Sieve;

/* The patterns have to outlive the sieve. */
Sieve *sieve_new(const GPtrArray *patterns);
void sieve_free(Sieve *sieve);
gboolean sieve_matches(const Sieve *sieve, const char *text, gsize length);
