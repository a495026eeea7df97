/* What `bisect` found, as text or JSON. */
#pragma once
#include "tool/model/bisection.h"

void report_bisections_text(GString *out, const GPtrArray *bisections);
void report_bisections_json(GString *out, const GPtrArray *bisections);
