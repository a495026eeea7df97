/* A superbuild is a CMake project that only builds others, with ExternalProject: dependencies, and then the real one.
 */
#pragma once
#include "tool/project/project.h"

/* Whether the configured project would build one of the repository's own that has files with findings. */
gboolean superbuild_has_inner(const Project *outer);

/* Builds what that project depends on, and makes `build` stand for it, with the options that the superbuild passes. */
gboolean superbuild_follow(const Project *outer, Build *build, GError **error);
