/* A bundle as a directory: the scripts, and either the programs and their data or what it takes to build them. */
#pragma once
#include "tool/sweep/batch/task.h"

/* `directory` must not be there yet, and is there afterwards only if it is whole. */
gboolean bundle_write(Executor *executor, const Bundle *bundle, const char *directory, GError **error);

/* The stamp of the bundle in a directory, interned; NULL if that is no bundle. */
const char *bundle_stamp_in(const char *directory);
