/* For the hook: whether a new or loosened workaround says why it is there, and where. */
#pragma once
#include "tool/model/finding.h"
#include "tool/model/rules.h"

/* A finding, and what stood before the commit. */
typedef struct {
    const Rules *rules;
    const GPtrArray *findings; /* sorted */
    guint index;
    const char *old_text;    /* words that stood there already are no new reason; may be NULL */
    const char *old_comment; /* the finding's own, if it was there and had one */
    gboolean loosened;       /* only a new reason will do */
} NewFinding;

/* The text that gives the reason: the finding's own comment and reason string, or a comment that speaks for it from
 * further away. NULL if there is none. */
char *reason_find(const NewFinding *added);
