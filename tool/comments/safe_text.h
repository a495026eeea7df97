/* Users' text on its way into a comment. Private to tool/comments. */
#pragma once
#include "tool/syntax/source.h"

/* Valid UTF-8, made safe for a `//` comment of this source. */
char *safe_text_for(const Source *source, const char *text);
