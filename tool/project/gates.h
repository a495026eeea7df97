/* The conditions under which a project's build files take a source in, as far as their text tells. */
#pragma once
#include "tool/project/project.h"

typedef struct {
    const char *place;     /* file:line, interned */
    const char *condition; /* as its build system would spell it, interned */
} Gate;

/* Keeps the build files that it has read. */
typedef struct Gates Gates;

Gates *gates_new(const Project *project);
void gates_free(Gates *gates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gates, gates_free)

/* The Gates over a file of the repository that the project's switches do not show to be open, the nearest first. */
GArray *gates_over(Gates *gates, const char *file);

/* Adds the words that flip the switches which keep those shut, less those that the project's options set. */
void gates_add_settings(Gates *gates, const char *file, GPtrArray *settings);
