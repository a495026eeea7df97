/* Finds a repository's build system by its files: at the root, or else in one directory right below. */
#pragma once
#include "tool/project/project.h"

typedef struct {
    const BuildSystem *system;
    char *directory; /* from the root; NULL for the root itself */
} Detected;

/* All that are there, the likeliest first. */
GPtrArray *detect_all(const char *root);

/* The one to take without asking. If there is none, or a real choice, the error has the lines to write. `preset` leaves
 * only the systems that have presets. */
const Detected *detect_choose(const GPtrArray *detected, gboolean preset, GError **error);

/* The lines of CONFIG_NAME that ask for this build, each after `indent`. `options` and `preset` may be NULL. */
char *detect_lines(const Detected *detected, const char *name, const GPtrArray *options, const char *preset,
                   const char *indent);

#define DEFAULT_BUILD "host"
