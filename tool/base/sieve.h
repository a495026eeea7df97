/* The prefilter: whether any of several patterns matches in a text.
 *
 * One JIT-compiled alternation decides. But for an alternation PCRE2 looks for the start of a match one byte at a
 * time, so where every pattern begins with literal text, vector comparisons first pass over the blocks that hold no
 * such beginning. That is nearly all of them. */
#pragma once
#include "tool/base/pattern.h"

typedef struct Sieve Sieve;

Sieve *sieve_new(const GPtrArray *patterns, GError **error);
void sieve_free(Sieve *sieve);
gboolean sieve_matches(const Sieve *sieve, const char *text, gsize length);
