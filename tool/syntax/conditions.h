/* Takes apart the condition under which an #if branch is compiled: its own, and those before it negated. */
#pragma once
#include "tool/syntax/source.h"

/* One of several ways in which the condition can hold. */
typedef struct {
    const char *shown; /* as a person would write it; both texts are interned */
    const char *test;  /* for an #if of its own, which draws no warning about undefined macros */
} Disjunct;

/* A name in the condition, and whether it stands under an odd number of negations. */
typedef struct {
    Span name;
    gboolean negated;
} ConditionName;

/* Adds to both arrays. A condition that can hold in only one way has no disjuncts. */
void conditions_split(const Source *source, int branch, GArray *disjuncts, GArray *names);

/* The same for the condition under which a conditional's first branch is left out. Returns that as a test. */
const char *conditions_split_absence(const Source *source, int head, GArray *disjuncts, GArray *names);

/* The condition of the directive that opens a branch; NULL for an #else. Interned. */
const char *condition_of_branch(const Source *source, int branch);
