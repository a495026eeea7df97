/* Which comments stand with a piece of code, and what each of their sentences is there for. */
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

typedef enum {
    ROLE_DESCRIPTION, /* what the test does */
    ROLE_OTHER,       /* not recognised, before any excuse */
    ROLE_EXCUSE,
    ROLE_LOG,        /* pasted output */
    ROLE_DOUBT,      /* may belong to the excuse */
    ROLE_ANNOTATION, /* a line that `fix --annotate` keeps current */
    ROLE_CODE,       /* commented out, a directive to some tool, or a retry mark */
} Role;

typedef struct {
    char *text;
    Role role;
    guint paragraph; /* rises with each empty line */
    GArray *pieces;  /* Span: its part of each line, without comment markers */
} Sentence;

/* The comments on their own lines right above `offset`, which has to start its line. */
Comment comment_above(const Source *source, guint offset, Bond bond);

/* Where a line can be put above `offset`: nothing may come between a directive for the next line and that line. */
guint comment_above_directives(const Source *source, guint offset);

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

/* In sentences.c. */
GPtrArray *comment_sentences(const Source *source, const Rules *rules, Comment comment);
gboolean comment_has_excuse(const Source *source, const Rules *rules, Comment comment);

/* How many findings the comment says it covers ("These next 3"): G_MAXUINT for "the following tests", else 0. */
guint comment_group_size(const char *text);

/* Whether every line is about one finding alone: `unskip: keep`, `unskip: retry`, or an annotation. */
gboolean comment_is_personal(const char *text);

/* Patterns for what steers a tool: on one line, and over a range. */
#define LINE_DIRECTIVE "(?:NOLINT(?:NEXTLINE)?\\b(?:\\([^)]*\\))?|NOSONAR\\b|LCOV_EXCL_LINE\\b|cppcheck-suppress \\w+)"
#define RANGE_DIRECTIVE "(?:NOLINT(?:BEGIN|END)\\b(?:\\([^)]*\\))?|clang-format o(?:n|ff)\\b|LCOV_EXCL_ST(?:ART|OP)\\b)"
#define KEEP_MARK "(?i:\\bunskip:\\s*keep\\b)" /* a pattern */
#define RETRY_MARK "(?i:\\bunskip:\\s*retry\\b)"
#define ANNOTATION_OPENING "Still fails on "
#define ANNOTATION_TARGET "the target " /* follows the opening where there is no SDK to name */
#define NARROWING_NOTE ANNOTATION_OPENING "(?:this target|these targets) only: " /* a pattern */
