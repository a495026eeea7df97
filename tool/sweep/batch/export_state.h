/* An exported sweep between two processes: its observations so far, the tasks that wait, and the bundles that are
 * out. It is one file beside the ledger. Since planning is pure, that is all that it takes to go on. */
#pragma once
#include "tool/sweep/batch/batch.h"

/* What a sweep was begun with. Its texts are interned. */
typedef struct {
    json_t *command;   /* for tool/cli, which goes on from it */
    const char *terms; /* stands for the part of that which decides the sweep */
    const char *holds; /* stands for what reviewers have declined, or NULL */
} Beginning;

typedef struct {
    const char *commit;
    Beginning beginning; /* without its `terms` */
    json_t *json;
} ExportState;

/* Returns NULL and sets no error if the directory holds none. */
ExportState *export_state_load(const char *directory, GError **error);
void export_state_free(ExportState *saved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExportState, export_state_free)

/* Whether it is of the executor's sweep: the same commit, beginning, configuration, findings and unskip. */
gboolean export_state_fits(const ExportState *saved, const Executor *executor, const Beginning *beginning);

/* Brings an executor that it fits to where the saved one was. */
gboolean export_state_restore(const ExportState *saved, Executor *executor, GError **error);

gboolean export_state_save(const Executor *executor, const Beginning *beginning, GError **error);
void export_state_remove(const char *directory);
