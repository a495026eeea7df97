/* Which files the patch of an exported build changes. A build here counts assertions in all test code of the tree; a
 * patch does so only where the swept programs may have it from. */
#pragma once
#include "tool/sweep/execute/execute.h"

/* The overlay of the latest build, less the files of other programs. */
GHashTable *patch_files(Executor *executor, GError **error);
