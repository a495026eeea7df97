/* The text of `unskip verify --plan`: the builds, programs and runs that a sweep would take. */
#pragma once
#include "tool/sweep/inquiry.h"

void report_outlook(GString *out, const Inquiry *inquiry);
