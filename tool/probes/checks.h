/* A guess, from names alone, at which statements of test code can assert.
 *
 * It only chooses where the program is asked. Whether an assertion ran is the program's to say. */
#pragma once
#include "tool/probes/corpus.h"
#include "tool/syntax/flow.h"

typedef struct Checks Checks;

/* Finds the functions, lambdas and macros of the test code that assert, themselves or through others. */
Checks *checks_new(const Rules *rules, Corpus *corpus);
void checks_free(Checks *checks);

/* What a word means, by the file's framework and the packs' `words.assertion`. */
Check checks_of_word(const Checks *checks, const Source *source, Span word);

gboolean checks_within(const Checks *checks, const Source *source, Range range);

/* For a word that only reports a failure: the first token of the statement that decides whether it does, or NONE. */
int checks_deciding_statement(const Source *source, int failure);

/* The last statement of a block that can assert; `first` is NONE if there is none. */
Range checks_last_statement(const Checks *checks, const Source *source, const GArray *statements);
