/* A patch file, read as the C++ that it leaves behind.
 *
 * Its view holds the new side of the hunks that add to a list, each made balanced. Matching and editing work on the
 * view as on any source, and edits_apply carries the result back into the patch. */
#pragma once
#include "tool/syntax/source.h"

gboolean patch_is_named(const char *path);

/* Whether it has hunks, and all of them can be read. */
gboolean patch_is_unified(const char *text, gsize length);

/* A source whose `text` is the view, and whose `bytes` are the patch; NULL if no hunk adds to a list. */
Source *patch_view(const char *path, GBytes *bytes, const Rules *rules);

/* The patch's line for a line of the view, if the patch adds it; else 0. */
guint patch_added_line(const Source *source, guint line);

/* Whether the patch also takes out a line with this text, so that it only moves it. */
gboolean patch_removes(const Source *source, const char *text);

/* The patch that leaves the edited view behind. It is empty if nothing is left to change. */
GBytes *patch_carry_back(const Source *source, GBytes *edited);
