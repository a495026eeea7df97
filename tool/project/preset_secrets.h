/* What CMake's presets hand to a build that is not in the repository: all that the user's own presets set in their
 * `environment`, and each variable that a preset takes from this process. */
#pragma once
#include "tool/model/config.h"

/* Registers those in the working tree `root` as SECRET_LOCAL. CMake prints them, so this comes before it runs. */
void preset_secrets_add(const Config *config, const char *root);
