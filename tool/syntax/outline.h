/* The tests that a source declares. */
#pragma once
#include "tool/syntax/source.h"

/* `learned` holds the TestMacros of the project's own, or is NULL. */
void outline_build(Source *source, const Rules *rules, const GPtrArray *learned);

/* The TestMacros that have this macro, or NULL. Of several it gives the first. */
const TestMacros *outline_macros_named(const Rules *rules, const GPtrArray *learned, const char *macro);

const Test *test_at(const Source *source, guint index);

/* The test whose header or body holds a token, or NULL. Of twin headers over one body it gives the last. */
const Test *outline_test_of(const Source *source, int token);

/* Adds every name under which a runner may know the test: its twins' too, with macros such as MAYBE_X expanded. */
void outline_add_keys(const Source *source, const Test *test, GPtrArray *keys);
