/* What some comments say of a failure: in which places it shows, whether it comes and goes, and whether there is one at
 * all. */
#pragma once
#include "tool/comments/sentences.h"

/* All zero is empty. */
typedef struct {
    GPtrArray *places;   /* strings, or NULL */
    GPtrArray *marked;   /* likewise: those of `unskip: on`, which override the others */
    const char *warning; /* interned words that tell against running the test, or NULL */
    const char *purpose; /* likewise, that give a reason other than a fault */
    gboolean flaky;
} FailureHints;

void failure_hints_clear(FailureHints *hints);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FailureHints, failure_hints_clear)

gboolean failure_hints_is_empty(const FailureHints *hints);

/* Adds `other`, which may be NULL. */
void failure_hints_add(FailureHints *hints, const FailureHints *other);

/* Adds what a text says that is known to explain a workaround, such as a reason string. */
void failure_hints_read_reason(FailureHints *hints, const Rules *rules, const char *text);

/* Adds what a workaround's own comment says. */
void failure_hints_read_own(FailureHints *hints, const Source *source, const Rules *rules, Comment comment);

/* Adds what comments near a workaround say, where they state a failure. */
void failure_hints_read_nearby(FailureHints *hints, const Source *source, const Rules *rules, Comment comment);
