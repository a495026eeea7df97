/* Other configurations of a build that has a `system`: with another preset, compiler, sanitizer or build type. */
#pragma once
#include "tool/project/project.h"

/* A copy of the project's build, named like `host+asan`, with these further options. The configuration's document owns
 * it, and it is in no list. */
Build *variant_new(const Project *project, const char *suffix, BuildRole role, const GPtrArray *options);

/* Whether the project's test programs are compiled as a tag says: for a compiler, a sanitizer, `debug` or `release`,
 * `optimised` or `unoptimised`. FALSE for any other tag. */
gboolean variant_has(const Project *project, const char *tag);
