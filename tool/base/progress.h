/* Shows on standard error that long work goes on: one live line on a terminal, and a line every half minute in a log.
 * There is one stage at a time. */
#pragma once
#include <glib.h>

void progress_begin(const char *stage);
/* With `unit` the line counts, as in "3 of 40 runs"; without, it gives a percentage. */
void progress_update(guint done, guint total, const char *unit);
void progress_end(void);

/* Writes a line of its own to standard error, above the live one. */
void progress_write(const char *line);
