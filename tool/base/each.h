/* Typed loops: `EACH (HwJob, job, jobs) { ... }` over a GPtrArray, and EACH_IN over the elements of a GArray, by
 * pointer. Both also declare the position, as `job_index`. `break` and `continue` work as usual. */
#pragma once
#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` form a declaration
#define EACH(type, item, array)                                                                                        \
    for (guint item##_index = 0, item##_go = 1; item##_go && item##_index < (array)->len; item##_index++)              \
        for (type *item = (item##_go = 0, g_ptr_array_index(array, item##_index)); !item##_go; item##_go = 1)
#define EACH_IN(type, item, array)                                                                                     \
    for (guint item##_index = 0, item##_go = 1; item##_go && item##_index < (array)->len; item##_index++)              \
        for (type *item = (item##_go = 0, &g_array_index(array, type, item##_index)); !item##_go; item##_go = 1)
// NOLINTEND(bugprone-macro-parentheses)
