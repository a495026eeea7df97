/* From a result file's bytes to text. */
#pragma once
#include <glib.h>

/* Valid UTF-8, without a byte order mark and with a space for each NUL. A character that is cut at the end is left out.
 * NULL if the bytes are not in the encoding that their mark or XML declaration names. */
char *hw_results_decode(const char *bytes, gsize length, GError **error);
