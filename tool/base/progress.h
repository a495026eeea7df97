/* Shows on standard error that long work goes on: one live line on a terminal, and a line every half minute in a log.
 * There is one stage at a time. */
#pragma once
#include <glib.h>

void progress_begin(const char *stage);
/* Shows a percentage. */
void progress_update(guint done, guint total);
/* Counts tests instead, as in "3 of 40 tests". `total` is 0 where it is unknown. Any thread may begin a test. */
void progress_expect_tests(guint total);
/* `process` stands for one of those that run at once; a NULL name says that it has ended. */
void progress_begin_test(gconstpointer process, const char *name);
void progress_end(void);

/* Writes a line of its own to standard error, above the live one. */
void progress_write(const char *line);
