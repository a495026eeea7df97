/* The names of the tests that a build file excludes, which may hold variables. */
#pragma once
#include "tool/model/finding.h"

#define NAME_IS_COMPUTED "its name is computed, so it is reported but not rewritten"

/* Makes its name that of a test of the build system. */
void names_set_launch(Finding *finding);
