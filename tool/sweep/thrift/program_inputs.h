/* Digests of the files that the swept programs may depend on, by which a sweep knows another commit's runs for its own.
 *
 * A test may read any file, so every file counts unless it is known not to: prose and CI settings that no source,
 * build file or setting names, and the sources of other test programs. */
#pragma once
#include "tool/project/workspace.h"
#include "tool/sweep/input.h"

/* Maps NULL to the digest for all swept programs, and each cell's name to that for its own. All are interned. */
GHashTable *program_inputs(const Workspace *workspace, const SweepInput *input);
