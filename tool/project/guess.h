/* Lines for a first configuration, guessed from a repository's files and findings where no build system tells. */
#pragma once
#include <glib.h>

/* Whether the root has a script that builds the project. */
gboolean guess_has_script(const char *root);

const char *guess_build_command(const char *root);

/* Each line of these two begins with a line break. */
const char *guess_target_lines(const char *root);
char *guess_suites(const char *root, const GPtrArray *findings);
