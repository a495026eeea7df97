/* Rules and test macros that no pack holds: they are learned from a project's own macros and helpers.
 *
 * What is made here lives as long as the Rules, and is made once however many sources teach it. Any thread may ask. */
#pragma once
#include "tool/model/rules.h"

/* What some sources teach. */
typedef struct {
    GPtrArray *tests; /* TestMacros, each with one macro */
    GPtrArray *rules; /* Rule */
} LearnedRules;

LearnedRules *learned_rules_new(void);
void learned_rules_free(LearnedRules *learned);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LearnedRules, learned_rules_free)

/* Each tells whether it was new. A model's texts are interned. */
gboolean learned_rules_add_macro(LearnedRules *learned, const Rules *rules, const char *macro, TestMacros model);
/* The rule matches the name `model.learned`. */
gboolean learned_rules_add_rule(LearnedRules *learned, const Rules *rules, Rule model);

void learned_rules_add_all(LearnedRules *learned, const LearnedRules *more);

/* For Rules.learned. */
GHashTable *learned_store_new(void);

/* The offsets of the members in which a learned rule may differ from its pack's, each list ended by 0: texts, and
 * numbers of the size of a guint. They tell learned rules apart, and the scan's cache stores them. */
extern const gsize learned_texts[], learned_numbers[];
