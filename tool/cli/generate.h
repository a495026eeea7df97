/* `unskip --generate=man|bash|zsh`, by which `make install` gets the man page and the completions. Each is an embedded
 * template, with what the commands and flags say in place of one marked line. */
#pragma once
#include "tool/cli/cli.h"

#define GENERATE_FLAG "--generate="

/* Prints it. `commands` is ended by NULL. */
Status generate(const char *what, const Command *const *commands);
