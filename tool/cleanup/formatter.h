/* Formats the lines that a cleanup changed, where the project has a .clang-format and the program is installed. */
#pragma once
#include <glib.h>

/* `path` is relative to `root`. If the program fails, it warns and returns the bytes as they are. */
GBytes *formatter_apply(const char *root, const char *path, GBytes *before, GBytes *after);

/* The same, but only if the formatter would have left those lines as they were before. So an edit that is later undone
 * gives back the first bytes. */
GBytes *formatter_apply_if_kept(const char *root, const char *path, GBytes *before, GBytes *after);
