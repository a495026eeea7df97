/* The commands of a CMake file. */
#pragma once
#include "tool/syntax/source.h"

typedef struct {
    Span span, name;
    GArray *arguments; /* Span, with any quotes */
    int opener;        /* the innermost if, elseif or else around it, or NONE; of an elseif or else, the one before */
    gboolean in_macro; /* or function */
} CmakeCommand;

gboolean cmake_is_named(const char *path);

/* Also fills in the source's comments, unless it has them. */
GArray *cmake_commands(Source *source);

/* Whether the command has one of the names, which are in lower case and separated by spaces. */
gboolean cmake_is(const Source *source, const CmakeCommand *command, const char *names);

/* An argument's text without its quotes; "" past the last. Interned. */
const char *cmake_word(const Source *source, const CmakeCommand *command, guint index);

/* The index of the command around an offset, or NONE. */
int cmake_command_at(const GArray *commands, guint offset);
