/* Tokenises sources with libclang, which is loaded only when the first source needs it. */
#pragma once
#include "tool/syntax/source.h"

/* Loads libclang now, for a caller that has a thread to spare. No thread can be started meanwhile. */
void lexer_load(void);

/* Fills in the tokens and structure of every Source in the array. Several threads may call it at once. */
gboolean lexer_read(const GPtrArray *sources, GError **error);
