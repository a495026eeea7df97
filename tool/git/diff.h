/* Differences between versions of one file. */
#pragma once
#include <glib.h>

/* Appends a patch that `git apply` takes. */
void diff_append(GString *out, const char *path, GBytes *before, GBytes *after);

/* The numbers (guint) of the lines that `after` adds or changes. */
GArray *diff_changed_lines(GBytes *before, GBytes *after);

/* The line of `before` that a line of `after` is, or stands in place of. */
guint diff_old_line(GBytes *before, GBytes *after, guint new_line);

/* Applies to `ours` what turned `base` into `theirs`, by lines or else by words; NULL if they conflict even so. */
GBytes *diff_merge(GBytes *base, GBytes *ours, GBytes *theirs);
