/* What a script or a CI job does around a command that has a filter. */
#pragma once
#include "tool/syntax/source.h"

/* The start of the command around an offset, which may go on over several lines. */
guint script_command_start(const Source *source, guint offset);

/* The variable or wrapper with which the command around an offset runs, beyond its filter; interned, or NULL. */
const char *script_own_setting(const Source *source, guint offset);
