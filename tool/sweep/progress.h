/* Progress on standard error: a line for each phase, and on a terminal a count with the time remaining. */
#pragma once
#include <glib.h>

typedef struct {
    const char *phase;
    guint total;
    gint64 started, shown;
} Progress;

Progress progress_begin(const char *phase, guint total);
void progress_update(Progress *progress, guint done, guint remaining);
/* Wipes the line, so that something else can be written. */
void progress_clear(void);
