/* A workaround that is to be added, as edits to bytes. Each kind's add.c makes its own; tool/cleanup/additions.h
 * applies them. Texts are interned, and "\n" in them stands for the file's line break. */
#pragma once
#include "tool/frameworks/framework.h"
#include "tool/model/finding.h"
#include "tool/model/note.h"
#include "tool/probes/corpus.h"

typedef struct {
    Span span;
    const char *text;
} Splice;

enum { MOST_SPLICES = 2 };

typedef struct {
    Span lines;                   /* whole lines that hold the splices; empty where it only adds lines */
    Splice splices[MOST_SPLICES]; /* the note and the code; those that are not used have no text */
    const char *condition;        /* if it is not NULL, the edited lines go under it, and the others under its #else */
} Addition;

/* A test, and all that is known around it. */
typedef struct {
    const Rules *rules;
    Corpus *corpus;
    Source *source;
    const Test *test;
    const GPtrArray *findings; /* of the source */
} Subject;

/* The note above the line of one offset, and an edit that lies between there and the end of another's line. */
Addition addition_in_lines(const Source *source, Span reach, const Note *note, Splice edit);
/* The note and a line of code, before the line of `offset`, and indented like the line of `model`. */
Addition addition_of_line(const Source *source, guint offset, guint model, const Note *note, const char *code);
/* The white space that the line of an offset begins with. */
const char *addition_indent(const Source *source, guint offset);

/* Each of these gives FALSE if the test's shape does not allow it. */

/* disabled/add.c: a prefix on its name or its macro. */
gboolean disabled_add(const Subject *subject, const Note *note, Addition *addition);
/* marker/add.c: the framework's tag or decorator. */
gboolean marker_add(const Subject *subject, const Framework *framework, const Note *note, Addition *addition);
/* skip/add.c: a statement at the start of its body. */
gboolean skip_add(const Subject *subject, const char *statement, const Note *note, Addition *addition);
/* entry/add.c: an entry beside another, which is its model. */
gboolean entry_add(const Finding *sibling, const char *name, const char *reason, const Note *note, Addition *addition);

/* tolerance/add.c: a tolerance of one test that could be raised. `before`, the new value and `after` replace `span`. */
typedef struct {
    int token; /* of the number, or of the call's `)` */
    Span span;
    const char *before, *after;
    const char *value; /* the present one, as a literal */
    guint written_out;
    gboolean integer;
} Leeway;

/* The test's own tolerances, and each default argument in its calls that may be one. */
GArray *tolerance_leeways(const Subject *subject);
/* The note gives the new value. */
Addition tolerance_add(const Source *source, const Leeway *leeway, const Note *note);
