/* Byte edits to one source, collected in any order and applied in one pass. All other bytes are kept. */
#pragma once
#include "tool/syntax/source.h"

typedef struct Edits Edits;

Edits *edits_new(const Source *source);
void edits_free(Edits *edits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edits, edits_free)

/* Insertions at one offset keep the order they were made in. The same replacement made twice counts once. */
void edits_replace(Edits *edits, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
void edits_insert(Edits *edits, guint offset, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Deletes as a person would: with the spaces it leaves over, its line if nothing else is on it, and a blank line that
 * would then be one too many. Edits inside a deletion are dropped. */
void edits_delete(Edits *edits, Span span);

/* The edited bytes, or NULL if two edits contradict each other. */
GBytes *edits_apply(Edits *edits);
