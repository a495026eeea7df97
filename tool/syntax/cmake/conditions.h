/* The conditions under which a command of a CMake file runs. */
#pragma once
#include "tool/syntax/cmake/commands.h"

typedef struct {
    const CmakeCommand *command; /* an if or elseif */
    gboolean negated;            /* the command stands in a later branch */
} CmakeCondition;

/* Outermost first. They point into `commands`. */
GArray *cmake_conditions(const Source *source, const GArray *commands, int index);

/* On one line, as CMake would take it. */
char *cmake_condition_text(const Source *source, const CmakeCondition *condition);

/* Whether it can hold in more than one way: it has an OR, or an AND that is negated. */
gboolean cmake_has_alternatives(const Source *source, const CmakeCondition *condition);
