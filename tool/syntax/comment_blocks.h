/* Which comments stand with a piece of code. What they say is for tool/comments to read. */
#pragma once
#include "tool/syntax/source.h"

/* How much of a comment goes when its finding does. */
typedef enum {
    BOND_NEARBY, /* the code it describes stays: only excuses go */
    BOND_LABEL,  /* it stands on a value that goes: its label goes too */
    BOND_WHOLE,  /* all it speaks of goes */
} Bond;

/* Consecutive comments; `count` is 0 if there are none. */
typedef struct {
    int first, count;
    Bond bond;
    gboolean inherited; /* it stands over an earlier member of the same group */
} Comment;

/* The comments on their own lines right above `offset`, which has to start its line. */
Comment comment_above(const Source *source, guint offset, Bond bond);

/* The comment after `offset` and any closing punctuation on its line, with lines that continue it. */
Comment comment_trailing(const Source *source, guint offset, Bond bond);

/* All comments within a span. */
Comment comment_within(const Source *source, Span span, Bond bond);

/* The comments from `first` on, and before `end`, that follow each other line by line. */
Comment comment_block(const Source *source, int first, int end);

/* The first block from comment `first` on that stands between tests, with an empty line after it. */
Comment comment_next_apart(const Source *source, int first);

/* The lines without their markers, joined by newlines. */
char *comment_text(const Source *source, Comment comment);

/* The text (Span) of each line of one comment token; empty for a line without any. */
GArray *comment_lines(const Source *source, int index);

/* The same for consecutive comments. */
GArray *comment_all_lines(const Source *source, Comment comment);
