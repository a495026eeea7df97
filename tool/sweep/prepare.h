/* Turns a scan's findings into the changes of an SweepInput, and collects the probes that they need. */
#pragma once
#include "tool/git/repo.h"
#include "tool/probes/probes.h"
#include "tool/project/workspace.h"
#include "tool/sweep/input.h"
#include "tool/sweep/ledger.h"

typedef struct {
    const Repo *repo;
    const git_oid *commit;
    const GPtrArray *all, *chosen; /* findings: of the whole commit, and those that are swept */
    GHashTable *declined;          /* id -> why it is not to be proposed again, or NULL */
    Ledger *ledger;
    GHashTable *orphans; /* as in a Workspace */
} Preparation;

gboolean prepare(const Preparation *preparation, SweepInput *input, Probes *probes, GError **error);
