/* The tests that the probe build runs although the code as it stands does not: it goes without the entries of text
 * lists, and compiles tests that are left out. Their results in the control say nothing about the unchanged code. */
#pragma once
#include "tool/sweep/input.h"
#include "tool/sweep/record.h"

/* The changes that bring tests into a cell, for brought_in_has. */
GArray *brought_in_new(const SweepInput *input, const char *cell);

/* Whether an instance's result in the control is that of such a test. */
gboolean brought_in_has(const GArray *bringers, const CellRecord *cell, const TestResult *result);
