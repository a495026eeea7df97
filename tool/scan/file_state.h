/* Tells whether a file has changed, mostly without reading it.
 *
 * A write moves a file's status-change time, which no program can set back. But that clock ticks coarsely, and a second
 * write within one tick leaves it as it is. So the state of a file that has only just changed also has its hash. */
#pragma once
#include <glib.h>
#include <sys/stat.h>

/* All zero where there is no regular file. */
typedef struct {
    guint64 inode, size;
    gint64 modified, changed; /* in nanoseconds */
    guint64 hash;             /* or 0 */
} FileState;

/* A file by its path from an open directory. `since` is a time, in microseconds, before it was or will be read. */
FileState file_state_of(int directory, const char *path, gint64 since);

/* The same for a file whose status has been asked for already. */
FileState file_state_from(const struct stat *status, int directory, const char *path, gint64 since);

/* Whether the file is still as `state` has it. Either way, `state` becomes the file's present one. */
gboolean file_state_renew(FileState *state, int directory, const char *path, gint64 since);
