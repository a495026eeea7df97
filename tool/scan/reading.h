/* What a finding's comments and reason string say: since when, where, and whether it is off on purpose. */
#pragma once
#include "tool/core/rules.h"

/* Fills in the comment, SDK version, platforms, flakiness and hold. */
void reading_apply(Finding *finding, const Rules *rules);

/* The SDK version with which the trouble began, or NULL. */
char *reading_version(const Rules *rules, const char *text);

/* Adds the platforms on which the text reports trouble; neighbouring tags such as "Windows x64" make one. */
void reading_add_platforms(const Rules *rules, const char *text, GPtrArray *platforms);
