/* What some comments say of a failure: in which places it shows, and whether it comes and goes. */
#pragma once
#include "tool/syntax/comments.h"

/* All zero is empty. */
typedef struct {
    GPtrArray *places; /* strings, or NULL */
    gboolean flaky;
} Trouble;

void trouble_clear(Trouble *trouble);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trouble, trouble_clear)

gboolean trouble_is_empty(const Trouble *trouble);

/* Adds `other`, which may be NULL. */
void trouble_add(Trouble *trouble, const Trouble *other);

/* Adds what a text says that is known to explain a workaround, such as a reason string. */
void trouble_read_reason(Trouble *trouble, const Rules *rules, const char *text);

/* Adds what a workaround's own comment says. */
void trouble_read_own(Trouble *trouble, const Source *source, const Rules *rules, Comment comment);

/* Adds what comments near a workaround say, where they state a failure. */
void trouble_read_nearby(Trouble *trouble, const Source *source, const Rules *rules, Comment comment);
