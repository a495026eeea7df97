/* The state of one cleanup, shared by the files that each rewrite one kind of workaround. Private to tool/edit. */
#pragma once
#include "tool/cleanup/cleanup.h"
#include "tool/kinds/site.h"
#include "tool/syntax/edits.h"

typedef struct {
    const Rules *rules;
    Source *source;
    const GPtrArray *findings;
    GHashTable *changes; /* Finding -> Change */
    Edits *edits;
    guint8 *token_gone, *comment_gone, *directive_gone;
    GHashTable *spellings; /* token -> the text that replaces it; "" for the rest of a replaced range */
    GHashTable *touched;   /* head branches of the conditionals that were edited in */
    GHashTable *done;      /* tokens of lists, variables and classes that were rewritten as a whole */
    GHashTable *by_anchor; /* token -> Finding */
    GHashTable *headers;   /* test key -> GPtrArray of Test; made on demand */
} Rewrite;

gboolean rewrite_removes(const Rewrite *rewrite, const Finding *finding);
/* The finding whose name or number is this token, or NULL. */
const Finding *rewrite_finding_at(const Rewrite *rewrite, int token);
gboolean rewrite_refuse(Change *change, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Whether this is the first call for the token. */
gboolean rewrite_once(Rewrite *rewrite, int token);

void rewrite_replace(Rewrite *rewrite, Range range, const char *text);
/* Deletes tokens and the comments among them. No directive may stand among them. */
void rewrite_drop(Rewrite *rewrite, Range range);
/* Deletes a statement and its trailing comment, or empties it if it is the body of an `if`. */
void rewrite_drop_statement(Rewrite *rewrite, Range statement);
void rewrite_drop_comment(Rewrite *rewrite, int index);
void rewrite_drop_directive(Rewrite *rewrite, int index);
/* Deletes the last items of a bracket, from `comma` through `last`, and moves the closing brackets up. */
void rewrite_drop_tail(Rewrite *rewrite, int comma, int last);
void rewrite_touch(Rewrite *rewrite, int branch);

/* One for each kind. They return FALSE with the change refused. */
gboolean rewrite_test(Rewrite *rewrite, Change *change);
gboolean rewrite_tolerance(Rewrite *rewrite, Change *change);
gboolean rewrite_entry(Rewrite *rewrite, Change *change);

/* Takes out the excuses of what goes, and adds annotations. Runs before any code is edited. */
void excuses_rewrite(Rewrite *rewrite);

/* Takes out what the edits left without purpose: empty blocks and conditionals, equal twins, unused variables. */
void tidy_up(Rewrite *rewrite);
/* Replaces a conditional by one of its branches. */
void tidy_keep_branch(Rewrite *rewrite, int kept);
