/* The condition under which an #if branch is compiled: its own, and those before it negated. */
#pragma once
#include "tool/model/condition_text.h"
#include "tool/syntax/source.h"

/* Adds each Disjunct and ConditionName, as guard_split does. */
void conditions_split(const Source *source, int branch, GArray *disjuncts, GArray *names);

/* The same for the condition under which a conditional's first branch is left out. Returns that as a test. */
const char *conditions_split_absence(const Source *source, int head, GArray *disjuncts, GArray *names);

/* The condition of the directive that opens a branch; NULL for an #else. Interned. */
const char *condition_of_branch(const Source *source, int branch);
