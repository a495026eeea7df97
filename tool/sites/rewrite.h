/* The state of one source's cleanup, and the edits that the kinds' rewrites are made of. */
#pragma once
#include "tool/model/job.h"
#include "tool/sites/site.h"
#include "tool/syntax/edits.h"

typedef struct {
    const Finding *finding; /* without one, `text` replaces `span`, and the action means nothing */
    Span span;
    Action action;
    Fallback fallback;
    const char *text, *detail; /* interned; as in a Member */
    char *refusal;             /* set if the edit cannot be made safely */
    GPtrArray *notes;          /* strings, on comments that were kept in doubt */
} SiteEdit;

/* What several edits may each ask for, and is done once. */
typedef enum {
    SHARED_LIST,        /* by its opening brace */
    SHARED_DECLARATION, /* a variable or class, by the token of its name */
    SHARED_CONDITIONAL, /* by its first branch */
    SHARED_COMMENT,     /* by its index */
    SHARED_ANNOTATION,  /* by the offset that it stands above */
    SHARED_COUNT,
} SharedEdit;

typedef struct {
    const Rules *rules;
    Source *source;
    const GPtrArray *findings;
    GHashTable *site_edits; /* Finding -> SiteEdit */
    Edits *edits;
    guint8 *token_gone, *comment_gone, *directive_gone;
    GHashTable *spellings; /* token -> the text that replaces it; "" for the rest of a replaced range */
    GHashTable *touched;   /* head branches of the conditionals that were edited in */
    GHashTable *done;      /* shared edits */
    GHashTable *by_anchor; /* token -> Finding */
    GHashTable *headers;   /* test key -> GPtrArray of Test; made on demand */
} Rewrite;

gboolean rewrite_removes(const Rewrite *rewrite, const Finding *finding);
/* The finding whose name or number is this token, or NULL. */
const Finding *rewrite_finding_at(const Rewrite *rewrite, int token);
gboolean rewrite_refuse(SiteEdit *edit, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Whether this is the first call for that edit. */
gboolean rewrite_once(Rewrite *rewrite, SharedEdit edit, int which);
/* Whether the body of some macro names what is declared. */
gboolean rewrite_macro_names(const Source *source, int declaration);

void rewrite_replace(Rewrite *rewrite, Range range, const char *text);
/* Deletes tokens and the comments among them. No directive may stand among them. */
void rewrite_drop(Rewrite *rewrite, Range range);
/* Deletes a statement and its trailing comment, or empties it if it is the body of an `if`. */
void rewrite_drop_statement(Rewrite *rewrite, Range statement);
void rewrite_drop_comment(Rewrite *rewrite, int index);
void rewrite_drop_directive(Rewrite *rewrite, int index);
/* Deletes the last items of a bracket, from `comma` through `last`, and moves the closing brackets up. */
void rewrite_drop_tail(Rewrite *rewrite, int comma, int last);

/* Drops a branch's content. Comments that were read and kept stay, unless the kept branch has them too. */
void rewrite_drop_branch(Rewrite *rewrite, const Branch *branch, const Branch *kept);
/* Drops a conditional, but for the content of `kept`, which may be NULL. */
void rewrite_drop_conditional(Rewrite *rewrite, int head, const Branch *kept);
/* Replaces a conditional by one of its branches. */
void rewrite_keep_branch(Rewrite *rewrite, int kept);
