/* Tokenises sources with libclang, which is loaded only when the first source needs it. */
#pragma once
#include "tool/scan/source.h"

/* Loads libclang ahead of time; a failure is reported by lexer_read. */
void lexer_load(void);

/* Fills in the tokens and structure of every Source in the array. Several threads may call it at once. */
gboolean lexer_read(const GPtrArray *sources, GError **error);
