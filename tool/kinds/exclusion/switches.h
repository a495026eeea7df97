/* An exclusion that a project offers on purpose: it depends on an option, or on a feature that may be missing. */
#pragma once
#include "tool/kinds/exclusion/exclusion.h"
#include "tool/syntax/cmake/conditions.h"

/* Holds the finding if this condition around it is such a switch. */
void switches_read_cmake(const Matching *matching, Finding *finding, const CmakeCondition *condition);

/* The same for the `if` around it in a Meson file, or the `select` in a Bazel file. */
void switches_read_build_file(const Matching *matching, Finding *finding);
