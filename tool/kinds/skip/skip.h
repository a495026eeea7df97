/* Skips that depend on nothing but the platform, and statements compiled out with an excuse in their place. */
#pragma once
#include "tool/kinds/kind.h"

gboolean skip_may_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset);
void skip_match(Matching *matching, const Rule *rule, guint offset);
