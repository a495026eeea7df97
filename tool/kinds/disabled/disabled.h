/* Disabled tests: a prefix on the test's name, its suite's, its macro's, or on what a MAYBE_ macro stands for. */
#pragma once
#include "tool/frameworks/gtest.h"
#include "tool/kinds/kind.h"

void disabled_match(Matching *matching, const Rule *rule, guint offset);
void disabled_places(const ChangeBuilder *builder);
void disabled_probe(const ChangeBuilder *builder);
void disabled_add_renames(const Finding *finding, const GPtrArray *site_edits, GArray *renames);
gboolean disabled_rewrite(Rewrite *rewrite, SiteEdit *edit);

/* Warns of the names with the rule's prefix that no finding accounts for. Call it when all rules have run. */
void disabled_hint(const Matching *matching, const Rule *rule);

/* How many bytes at the start of a word switch it off: the prefix may stand more than once. */
guint disabled_prefix_length(const Source *source, Span word, const char *prefix);
