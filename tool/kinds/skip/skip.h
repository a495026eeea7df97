/* Skips that depend on nothing but the platform or that name a fault, and statements compiled out with an excuse in
 * their place. */
#pragma once
#include "tool/kinds/kind.h"

gboolean skip_may_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset);
void skip_match(Matching *matching, const Rule *rule, guint offset);

/* An `if` whose body is a skip, or another such `if`. `statement` is without any `else` part. */
typedef struct {
    Range statement, condition;
    gboolean has_else;
} EnclosingIf;

/* The outermost one; `statement.first` is NONE if there is none. */
EnclosingIf skip_enclosing_if(const Source *source, Range skip);

/* The first argument of a macro such as SKIP_IF, unless that is its reason; else `first` is NONE. */
Range skip_own_condition(const Source *source, Range skip);

/* Deletes the `if`, and keeps what its `else` runs. */
void skip_drop_if(Rewrite *rewrite, EnclosingIf enclosing);
