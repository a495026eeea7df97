/* Tests of a framework that unskip does not know. A scan says so, since silence would read as "no workarounds". */
#pragma once
#include <glib.h>

/* The warning for a source that uses one, interned; or NULL. */
const char *other_frameworks_hint(const char *path, const char *text, gsize length);

/* A copy of sorted warnings with only the first for each such framework, which counts the others. */
GPtrArray *other_frameworks_fold(const GPtrArray *hints);
