/* The body of the bot's pull request: a box to untick for each change, with its evidence and where it came from. */
#pragma once
#include "tool/report/report.h"

typedef struct {
    const char *start; /* the line up to its text, as tool/forge/answers.h reads it */
    const Finding *finding;
    const Decision *decision; /* NULL for a change that a reviewer has taken out */
    const char *note;         /* that reviewer's words, or NULL */
} Box;

typedef struct {
    const GArray *boxes;      /* Box */
    const GPtrArray *unclear; /* commands in comments that name no one finding */
    const char *unpushed;     /* the diff of what the forge would not take, or NULL */
    const char *branch;       /* if commands have to be told it, or NULL */
} PullBody;

void pull_body_write(GString *out, const Report *report, const PullBody *body);

/* Only the boxes that reviewers have unticked, for a pull request that is withdrawn. */
void pull_body_taken_out(GString *out, const Report *report, const PullBody *body);
