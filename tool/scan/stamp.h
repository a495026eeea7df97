/* Tells whether a file has changed, mostly without reading it.
 *
 * A write moves a file's status-change time, which no program can set back. But that clock ticks coarsely, and a second
 * write within one tick leaves it as it is. So the stamp of a file that has only just changed also has its hash. */
#pragma once
#include <glib.h>
#include <sys/stat.h>

/* All zero where there is no regular file. */
typedef struct {
    guint64 inode, size;
    gint64 modified, changed; /* in nanoseconds */
    guint64 hash;             /* or 0 */
} Stamp;

/* A file by its path from an open directory. `since` is a time, in microseconds, before it was or will be read. */
Stamp stamp_of(int directory, const char *path, gint64 since);

/* The same for a file whose status has been asked for already. */
Stamp stamp_from(const struct stat *status, int directory, const char *path, gint64 since);

/* Whether the file is still as `stamp` has it. Either way, `stamp` becomes the file's present one. */
gboolean stamp_renew(Stamp *stamp, int directory, const char *path, gint64 since);
