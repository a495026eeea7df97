/* CMake's preset files: the project's, the user's own, and all that those include. */
#pragma once
#include "tool/project/build_info.h"

#define USER_PRESETS "CMakeUserPresets.json"

typedef struct {
    const char *text;
    const Json *root; /* NULL if the text is no JSON, which CMake reports */
    gboolean own;     /* only the user's file leads to it */
} PresetFile;

typedef void (*PresetVisitor)(const PresetFile *file, gpointer data);

/* Visits each once. `source` is the directory of the top CMakeLists.txt. */
void preset_files_visit(const char *source, PresetVisitor visit, gpointer data);
