/* An exported sweep between two processes: its observations so far, the errands that wait, and the bundles that are
 * out. It is one file beside the ledger. Since planning is pure, that is all that it takes to go on. */
#pragma once
#include "tool/sweep/batch/batch.h"

typedef struct {
    const char *commit;
    GPtrArray *paths; /* interned */
    gboolean annotate, narrow;
    json_t *json;
} Journal;

/* Returns NULL and sets no error if the directory holds none. */
Journal *journal_load(const char *directory, GError **error);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* Whether it is of the sweep that the executor was made for: the same commit, configuration, findings and unskip. */
gboolean journal_fits(const Journal *journal, const Executor *executor);

/* Brings an executor that it fits to where the saved one was. */
gboolean journal_restore(const Journal *journal, Executor *executor, GError **error);

gboolean journal_save(const char *directory, const Executor *executor, const GPtrArray *paths, GError **error);
void journal_remove(const char *directory);
