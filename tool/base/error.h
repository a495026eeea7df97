/* Errors and warnings. An error's code is the exit status it leads to. */
#pragma once
#include <glib.h>

typedef enum {
    STATUS_DONE = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_OUTSIDE_FAILED = 3, /* a build, target, forge or disk */
    STATUS_INTERRUPTED = 130,
} Status;

/* Sets `error` and returns FALSE. */
gboolean fail(GError **error, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The exit status for an error of any domain. */
Status error_status(const GError *error);

/* Writes one line to standard error, with control characters made harmless. */
void diagnose(const char *format, ...) G_GNUC_PRINTF(1, 2);
