/* What a sentence says of a fault: with which SDK version it began, and on which platforms it shows. */
#pragma once
#include "tool/model/rules.h"

/* The SDK version with which the trouble began, or NULL. */
char *wording_version(const Rules *rules, const char *text);

/* Adds the platforms on which the text reports trouble; neighbouring tags such as "Windows x64" make one. */
void wording_add_platforms(const Rules *rules, const char *text, GPtrArray *platforms);
