/* What the log of a failed build says. */
#pragma once
#include <glib.h>

/* The first line of a log that speaks of an error, interned. A linker names no place, so this has to do. */
const char *build_log_first_complaint(const char *log);
/* The first header that a compiler did not find, interned; or NULL. */
const char *build_log_missing_header(const char *log);
/* Whether a log says that the machine gave out, as with a full disk. That is no evidence against the sources. */
gboolean build_log_blames_machine(const char *log);

/* Its last lines, less those that only tell of progress. Interned. */
const char *build_log_end(const char *log);
/* The next step, where the cause is a common one; else NULL. Interned. */
const char *build_log_advice(const char *log);
