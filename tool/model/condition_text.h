/* Preprocessor conditions as text on one line: those of a source, those that users give, and those that a narrowing
 * writes. Results are interned. */
#pragma once
#include "tool/base/text.h"

/* Whether the text is one condition on one line, and can be nothing else: no comment, string, directive or `\`. */
gboolean guard_is_expression(const char *text);

/* The same for a statement: its brackets and quotes are closed, and it has no comment or directive. */
gboolean guard_is_statement(const char *text);

/* The same condition, in a form that draws no warning about undefined macros. */
const char *guard_test(const char *guard);

/* What has to hold before it can be evaluated at all: that the macros which it calls exist. NULL if it calls none. */
const char *guard_needs(const char *guard);

/* The macros that it names. */
GPtrArray *guard_names(const char *guard);

/* The operands of its outermost `||`, or else the guard itself. */
GPtrArray *guard_alternatives(const char *guard);

/* One of several ways in which a condition can hold. */
typedef struct {
    const char *shown; /* as a person would write it */
    const char *test;  /* for an #if of its own, which draws no warning about undefined macros */
} Disjunct;

/* A name in a condition, and whether it stands under an odd number of negations. */
typedef struct {
    const char *name;
    gboolean negated;
} ConditionName;

/* Takes the guard or its negation apart, at any depth, and adds to both arrays. One that can hold in only one way has
 * no disjuncts. */
void guard_split(const char *guard, gboolean negated, GArray *disjuncts, GArray *names);

const char *guard_not(const char *guard);
const char *guard_and(const char *first, const char *second);
/* `first` may be NULL. */
const char *guard_or(const char *first, const char *second);

/* The condition under which both hold. It is `condition` itself if that is made of alternatives of `guard`. */
const char *guard_within(const char *guard, const char *condition);
