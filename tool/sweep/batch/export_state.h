/* An exported sweep between two processes: its observations so far, the tasks that wait, and the bundles that are
 * out. It is one file beside the ledger. Since planning is pure, that is all that it takes to go on. */
#pragma once
#include "tool/sweep/batch/batch.h"

typedef struct {
    const char *commit;
    GPtrArray *paths; /* interned */
    gboolean annotate, narrow;
    json_t *json;
} ExportState;

/* Returns NULL and sets no error if the directory holds none. */
ExportState *export_state_load(const char *directory, GError **error);
void export_state_free(ExportState *saved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExportState, export_state_free)

/* Whether it is of the sweep that the executor was made for: the same commit, configuration, findings and unskip. */
gboolean export_state_fits(const ExportState *saved, const Executor *executor);

/* Brings an executor that it fits to where the saved one was. */
gboolean export_state_restore(const ExportState *saved, Executor *executor, GError **error);

gboolean export_state_save(const char *directory, const Executor *executor, const GPtrArray *paths, GError **error);
void export_state_remove(const char *directory);
