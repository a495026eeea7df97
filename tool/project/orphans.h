/* Files with findings that no suite answers for: says why, and what would help. */
#pragma once
#include "tool/project/project.h"

/* Notes that the build does not configure with the settings that would take the file in. The log has the cause. */
void orphans_note_refusal(const Project *project, const char *file, const GPtrArray *settings);

/* Once the suites are there, fills in the workspace's `orphans` by its first project, and names them. */
void orphans_explain(Workspace *workspace, const Config *config, const GPtrArray *files, const GPtrArray *exclusions);
