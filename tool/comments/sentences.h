/* The sentences of a comment, and what the files of this folder ask of one. Private to tool/comments. */
#pragma once
#include "tool/comments/comments.h"
#include "tool/comments/places.h"

typedef enum {
    ROLE_DESCRIPTION, /* what the test does */
    ROLE_OTHER,       /* not recognised, before any excuse */
    ROLE_EXCUSE,
    ROLE_LOG,        /* pasted output */
    ROLE_DOUBT,      /* may belong to the excuse */
    ROLE_ANNOTATION, /* a line that `fix --annotate` keeps current */
    ROLE_CODE,       /* commented out, a directive to some tool, or a mark other than `keep` */
} Role;

typedef struct {
    char *text;
    Role role;
    guint paragraph; /* rises with each empty line */
    GArray *pieces;  /* Span: its part of each line, without comment markers */
} Sentence;

GPtrArray *comment_sentences(const Source *source, const Rules *rules, Comment comment);

/* Whether the text says that something goes wrong. */
gboolean wording_states_failure(const Rules *rules, const char *text);

/* Adds the places in which a sentence reports a failure, and none where it works. */
void wording_add_places(const Rules *rules, const char *text, Reach reach, GPtrArray *places);

/* Adds a place unless it is there already. A very long list ends in `many-places`, which stands for the rest. */
void wording_add_place(GPtrArray *places, const char *place);

/* Patterns: for what steers a tool on one line and over a range, for unskip's marks, and for how a test that is
 * commented out begins in most frameworks. */
#define LINE_DIRECTIVE "(?:NOLINT(?:NEXTLINE)?\\b(?:\\([^)]*\\))?|NOSONAR\\b|LCOV_EXCL_LINE\\b|cppcheck-suppress \\w+)"
#define RANGE_DIRECTIVE "(?:NOLINT(?:BEGIN|END)\\b(?:\\([^)]*\\))?|clang-format o(?:n|ff)\\b|LCOV_EXCL_ST(?:ART|OP)\\b)"
#define KEEP_MARK "(?i:\\bunskip:\\s*keep\\b)"
#define RETRY_MARK "(?i:\\bunskip:\\s*retry\\b)"
#define ON_MARK "(?i:\\bunskip:\\s*on\\b)"
#define NOTE_OPENING "unskip: fails"
#define NARROWING_NOTE ANNOTATION_OPENING "(?:this target|these targets) only: "
#define TEST_OPENING "TEST\\w*\\("
