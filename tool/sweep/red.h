/* The enabled tests that fail as the code stands, as far as an ordinary sweep has run them. */
#pragma once
#include "tool/model/seen_test.h"
#include "tool/sweep/input.h"
#include "tool/sweep/record.h"

void red_tests_add(const SweepInput *input, const Record *record, GArray *seen);
/* Makes each `file` a path from the root of the tree that was built in `source`, or NULL if it is not in there. */
void red_tests_place(GArray *seen, const char *source);
