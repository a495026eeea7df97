/* The tests that a source declares. */
#pragma once
#include "tool/syntax/source.h"

void outline_build(Source *source, const Rules *rules);

const Test *test_at(const Source *source, guint index);

/* The test whose header or body holds a token, or NULL. Of twin headers over one body it gives the last. */
const Test *outline_test_of(const Source *source, int token);

/* Adds every name under which a runner may know the test: its twins' too, with macros such as MAYBE_X expanded. */
void outline_add_keys(const Source *source, const Test *test, GPtrArray *keys);

/* Whether a token spells `name`, or is a macro that can expand to it. */
gboolean outline_may_spell(const Source *source, int token, const char *name);
