/* From a result file's bytes to text. */
#pragma once
#include <glib.h>

/* Valid UTF-8 without a byte order mark. The writers copy a test's output as it is, so a stray byte becomes U+FFFD.
 * NULL if the bytes are not in the encoding that their mark or XML declaration names. */
char *hw_results_decode(const char *bytes, gsize length, GError **error);
