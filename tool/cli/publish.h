/* The end of a run of the bot: the branch, the pull request, and the evidence for reviewers' clones. */
#pragma once
#include "tool/cli/sweeping.h"
#include "tool/forge/answers.h"
#include "tool/git/command.h"

/* What the forge and the remote have, for one commit of the base. */
typedef struct {
    Proposal *proposal;
    Answers *answers;
    GHashTable *holds;
    Scan *scan;           /* of that commit; NULL if there is no hold */
    GHashTable *declined; /* id -> why, for its findings that are held */
    const char *pinned;
    git_oid tip;     /* of the branch; zero if there is none */
    git_oid foreign; /* a person's commit on it, or zero */
} Published;

/* Pushes and proposes the sweep's cleanup, or withdraws the pull request if there is none. */
gboolean publish(const Cli *cli, const Remote *remote, const Published *published, const Sweep *sweep, GError **error);
