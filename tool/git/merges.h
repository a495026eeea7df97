/* A merge brings in the work of others. This finds the commits on the merged branches that wrote it. */
#pragma once
#include "tool/git/stays.h"

/* Sets `written_in` of phases that all began with one version, which a merge brought. */
void merges_look_behind(const PastReader *reader, const GPtrArray *phases);
