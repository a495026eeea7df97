/* Turns a scan's findings into the candidates of an Inquiry, and collects the probes that they need. */
#pragma once
#include "tool/git/repo.h"
#include "tool/kinds/probes.h"
#include "tool/sweep/inquiry.h"
#include "tool/sweep/ledger.h"

typedef struct {
    const Repo *repo;
    const git_oid *commit;
    const GPtrArray *all, *chosen; /* findings: of the whole commit, and those that are swept */
    GHashTable *declined;          /* id -> why it is not to be proposed again, or NULL */
    Ledger *ledger;
} Preparation;

gboolean prepare(const Preparation *preparation, Inquiry *inquiry, Probes *probes, GError **error);
