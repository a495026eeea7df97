/* Tells by its name which of a project's options turns its tests on. */
#pragma once
#include "tool/project/build_info.h"

/* Whether the name says so plainly, as FOO_BUILD_TESTS does, and flipping it turns the tests on. */
gboolean switch_is_for_tests(const Switch *option);

/* Whether one of the words sets the option of this name. */
gboolean switch_is_set(const GPtrArray *options, const char *name);

/* The next switch to flip, or NULL. It is none that `options` set and none that was tried. With `guess`, one such as
 * FOO_TEST follows those that say it plainly. */
const Switch *switches_next(const GPtrArray *switches, const GPtrArray *options, const GPtrArray *tried,
                            gboolean guess);
