/* Tokenises sources with libclang, which is loaded only when the first source needs it. */
#pragma once
#include "tool/syntax/source.h"

/* Starts to load libclang in the background, for a caller that is about to need it. */
void lexer_preload(void);

/* Waits for that. It has to come before exit(), which would run the destructors of a library that is half loaded. */
void lexer_await_preload(void);

/* Fills in the tokens and structure of every Source in the array. Several threads may call it at once. */
gboolean lexer_read(const GPtrArray *sources, GError **error);
