/* Finds a repository's builds by their files: at the root or else right below it, and around the files with findings.
 */
#pragma once
#include "tool/project/project.h"

typedef struct {
    const BuildSystem *system;
    char *directory; /* from the root; NULL for the root itself */
} Detected;

/* All that are there, the likeliest to build `files` first. */
GPtrArray *detect_all(const char *root, const GPtrArray *files);

/* The first that is installed, and with `preset` has presets; or else the nearest to that. NULL if there is none. */
const Detected *detect_likeliest(const GPtrArray *detected, gboolean preset);

/* Says that there is none, with the lines to write. */
gboolean detect_fail(GError **error);

/* Such as "CMake in test", interned. */
const char *detect_title(const Detected *detected);
guint detect_count_under(const Detected *detected, const GPtrArray *files);

/* The lines of CONFIG_NAME that ask for this build, each after `indent`. `options` and `preset` may be NULL. */
char *detect_lines(const Detected *detected, const char *name, const GPtrArray *options, const char *preset,
                   const char *indent);

#define DEFAULT_BUILD "host"
