/* What people have answered to the bot's pull requests: boxes that they unticked, commands in comments, and closing or
 * merging.
 *
 * A box is a line `- [x] <!-- unskip: HOLD -->...`, with the text of the Hold that unticking it makes. Forges let only
 * those who may push edit the body. A comment `unskip: keep ID reason` or `unskip: retry [ID]` counts if its author may
 * push. Once the bot has turned a comment into a box, its marker lists it as heard, and the box has the last word. */
#pragma once
#include "tool/forge/proposal.h"
#include "tool/git/holds.h"

typedef struct {
    GPtrArray *heard;   /* interned, of the open pull request: what stands for each command */
    GPtrArray *unclear; /* interned: its commands that name no one finding */
} Answers;

/* Adds to `holds`, and lifts some. `pinned` is the SDK of today, or NULL. */
Answers *answers_read(const Proposal *proposal, const char *pinned, GHashTable *holds, GError **error);
void answers_free(Answers *answers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answers, answers_free)

/* What a box for this hold begins with. */
const char *answers_box(const Hold *hold, gboolean ticked);

/* The reason of a hold that a reviewer has put on one change. */
const char *answers_rejection(gint64 pull);
