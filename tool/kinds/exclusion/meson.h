/* A keyword of Meson's test(), such as `should_fail: true`. */
#pragma once
#include "tool/kinds/kind.h"

gboolean meson_is_named(const char *path);

/* The source has its comments. */
void meson_match(Matching *matching, const Rule *rule);

/* Deletes the keyword with its value, and one comma. */
void meson_drop_keyword(Rewrite *rewrite, Span keyword);
