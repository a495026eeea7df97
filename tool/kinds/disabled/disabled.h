/* Disabled tests: a prefix on the test's name, its suite's, its macro's, or on what a MAYBE_ macro stands for. */
#pragma once
#include "tool/kinds/kind.h"

void disabled_match(Matching *matching, const Rule *rule, guint offset);
void disabled_places(const Study *study);
void disabled_probe(const Study *study);
gboolean disabled_rewrite(Rewrite *rewrite, Change *change);

/* How many bytes at the start of a word switch it off: the prefix may stand more than once. */
guint disabled_prefix_length(const Source *source, Span word, const char *prefix);
