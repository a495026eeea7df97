/* The text of `unskip verify --plan`: the builds, programs and runs that a sweep would take. */
#pragma once
#include "tool/sweep/costs.h"

void report_plan(GString *out, const SweepInput *input, const Costs *costs);
