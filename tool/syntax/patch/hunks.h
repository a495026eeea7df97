/* The hunks of a unified diff. Private to patch.c and carry_back.c. */
#pragma once
#include "tool/syntax/source.h"

/* Each hunk of a view stands between these lines; its number follows the first. */
#define VIEW_HUNK_START "#pragma unskip_hunk "
#define VIEW_HUNK_END "#pragma unskip_end\n"

typedef struct {
    Span section; /* the lines that name its file, if it is the file's first hunk; else empty */
    Span file, header, heading, body;
    guint line; /* of its header */
    guint old_start, old_count, new_start, new_count;
} Hunk;

GArray *hunks_read(const char *text, guint length);

/* The lines of one side, without their marks. `mark` is `-` or `+`. `lines`, unless it is NULL, gets for each the line
 * of the patch if it has the mark, and 0 if it is context. */
GString *hunk_side(const char *text, const Hunk *hunk, char mark, GArray *lines);
