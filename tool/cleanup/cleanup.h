/* Rewrites one source without some of its workarounds. A pure function of bytes and findings. */
#pragma once
#include "tool/model/rules.h"

typedef enum { ACTION_REMOVE, ACTION_TIGHTEN, ACTION_ANNOTATE } Action;

typedef struct {
    Finding *finding;
    Action action;
    char *text;    /* the value as it is to be written; for an annotation, the SDK and its version */
    char *detail;  /* an annotation's failure line, or NULL */
    char *refusal; /* set by cleanup_apply if the change cannot be made safely */
} Change;

GPtrArray *changes_new(void);
Change *changes_add(GPtrArray *changes, Finding *finding, Action action, const char *text);

/* Makes every change that is not refused. `findings` are all those of the changes' file. Comments kept in doubt are
 * added to the findings' notes. */
GBytes *cleanup_apply(const Rules *rules, const GPtrArray *findings, const GPtrArray *changes);

/* `value` in the notation and with the suffix of `literal`. */
char *literal_format(const char *literal, double value, gboolean integer);
