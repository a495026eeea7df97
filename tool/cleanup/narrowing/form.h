/* The form in which an #if can hold a workaround. Private to this folder. */
#pragma once
#include "tool/cleanup/narrowing/narrowing.h"
#include "tool/frameworks/gtest.h"

typedef enum {
    FORM_NONE,
    FORM_GUARD, /* it has an #if to itself, whose condition changes */
    FORM_WRAP,  /* `region` goes under an #if */
    FORM_TWIN,  /* and `plain` under its #else */
    FORM_MAYBE, /* the test's name becomes a macro */
} FormKind;

typedef struct {
    FormKind kind;
    const char *obstacle; /* with FORM_NONE */
    Span region;
    const char *plain; /* the region without the workaround; interned */
    Fallback fallback; /* by which a tolerance gets its default there; FALLBACK_GUESSED if either way can be written */
} Form;

/* `findings` include those of the finding's file. `fallback` is the one that was tried, or FALLBACK_GUESSED. */
Form form_of(const Finding *finding, const GPtrArray *findings, Fallback fallback);

/* Whether a skipping statement can take the finding's place. */
gboolean form_is_skippable(const Finding *finding);
