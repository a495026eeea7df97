/* What the scan, the kinds and the probes ask of GoogleTest alone. */
#pragma once
#include "tool/frameworks/framework.h"

#define GTEST_DISABLED "DISABLED_"
#define GTEST_MAYBE "MAYBE_" /* by custom, a macro that stands for a test's name with or without that prefix */

/* A copy of a name as it is when its test is enabled. */
char *gtest_enabled_name(const char *name);

/* Whether the bytes seem to declare a test of this name, be it enabled, disabled or left to a macro. */
gboolean gtest_is_declared_in(const char *name, const char *text, gsize length);

/* Whether a test's suite is also a class, and whether its name is spelled again where the suite is registered. */
gboolean gtest_suite_is_class(const Source *source, const Test *test);
gboolean gtest_is_registered_by_name(const Source *source, const Test *test);

/* Whether it is an instantiation, or a test that needs one. */
gboolean gtest_is_parameterised(const Source *source, const Test *test);

/* Whether a member function runs for every test of its fixture, and whether it does right before each. */
gboolean gtest_is_fixture_step(const Source *source, int name);
gboolean gtest_is_set_up(const Source *source, int name);

/* Whether a test's name stands in a FRIEND_TEST before it. */
gboolean gtest_is_befriended(Source *source, int name);

/* Whether a macro takes the name of a test or suite without declaring it. */
gboolean gtest_macro_names_a_test(const Source *source, int macro);

/* Whether the bytes show that a file uses it, though they may hold no macro that a pack knows. */
gboolean gtest_is_named_in(const char *text, gsize length);

typedef struct {
    const char *before, *after;
} NameChange;

/* Add the Renames for how other files spell a test, as a friend or in a filter, and the class of a suite. */
void gtest_add_test_renames(GArray *renames, NameChange suite, NameChange name);
void gtest_add_class_renames(GArray *renames, NameChange suite, const char *prefix);
