/* The prefilter: where each of several patterns first matches in a text.
 *
 * PCRE2 would read the whole text once for each pattern. For those that begin with literal text, vector look-ups pass
 * over the blocks that hold no such beginning, which is nearly all of them, in one reading. */
#pragma once
#include "tool/base/pattern.h"

typedef struct Sieve Sieve;
typedef struct Sifting Sifting;

/* The patterns have to outlive the sieve. */
Sieve *sieve_new(const GPtrArray *patterns);
void sieve_free(Sieve *sieve);

/* NULL if no pattern matches. Free it with g_free. */
Sifting *sieve_sift(const Sieve *sieve, const char *text, gsize length);

/* The offset from which to search for a pattern: not after its first match, and past the text's end if it has none. It
 * is 0 for a pattern that the sieve does not have, and without a sifting. */
guint sifting_start(const Sifting *sifting, const Pattern *pattern);
