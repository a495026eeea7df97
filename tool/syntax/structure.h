/* Turns a flat run of tokens into code, comments, directives, branches and matched brackets. */
#pragma once
#include "tool/syntax/source.h"

/* Expects all of the file's tokens in source->tokens, and leaves only the code there. */
void structure_build(Source *source);
