/* Ties the lines of a cleanup's diff to the findings that caused them. */
#pragma once
#include "tool/base/json.h"

/* For each file of `diff`: {"file", "lines"}. A line is [sign, number, text, ids]. The sign is ' ', '-' or '+'; the
 * number is the line's before the change, and for an added line that of the line it follows; ids name its findings. */
json_t *pieces_of_diff(const char *diff, const GPtrArray *decisions);
