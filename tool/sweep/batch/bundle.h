/* A bundle as a directory: the scripts, and either the programs and their data or what it takes to build them. */
#pragma once
#include "tool/sweep/batch/batch.h"

/* Writes each bundle that is out into `directory`, under its name, unless it is there already. A bundle appears whole
 * or not at all. */
gboolean bundles_write(Executor *executor, const char *directory, GError **error);

/* The stamp of the bundle in a directory, interned; NULL if that is no bundle. */
const char *bundle_stamp_in(const char *directory);

/* Deletes the bundle of this name and stamp. Without `even_if_used`, one stays that has been run or added to. */
void bundle_remove(const char *directory, const char *name, const char *stamp, gboolean even_if_used);
