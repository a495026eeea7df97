/* Rules and test macros that no pack holds: they are learned from a project's own macros and helpers.
 *
 * What is made here lives as long as the Rules, and is made once however many sources teach it. Any thread may ask. */
#pragma once
#include "tool/model/rules.h"

/* What some sources teach. */
typedef struct {
    GPtrArray *tests; /* TestMacros, each with one macro */
    GPtrArray *rules; /* Rule */
} Lessons;

Lessons *lessons_new(void);
void lessons_free(Lessons *lessons);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lessons, lessons_free)

/* Each tells whether the lesson was new. A model's texts are interned. */
gboolean lessons_add_macro(Lessons *lessons, const Rules *rules, const char *macro, TestMacros model);
/* The rule matches the name `model.learned`. */
gboolean lessons_add_rule(Lessons *lessons, const Rules *rules, Rule model);

void lessons_add_all(Lessons *lessons, const Lessons *more);

/* For Rules.learned. */
GHashTable *learned_new(void);
