/* The two ends of a process that does one stretch of an exported sweep. The directory holds the bundles that are out,
 * and `bundles.json`, which lists them for a CI matrix. Only that list, and bundles that were written from the same
 * `--state`, are ever changed in it. The process may be killed at any point: the next one goes on. */
#pragma once
#include "tool/sweep/batch/export_state.h"

typedef struct {
    const char *directory; /* NULL for a sweep that is not exported */
    gboolean imports;      /* it holds results */
    Beginning beginning;
} Exchange;

/* Goes on from the saved state, if there is one of this sweep, and takes in any results. To import, there has to be. */
gboolean exchange_resume(const Exchange *exchange, Executor *executor, gboolean *resumed, GError **error);

/* Saves the sweep, and brings the directory up to date. */
gboolean exchange_suspend(const Exchange *exchange, Executor *executor, GError **error);

/* After the sweep has ended: leaves an empty list, and deletes the saved state and the bundles. */
gboolean exchange_finish(const Exchange *exchange, const Repo *repo, GError **error);

/* Whether a sweep has ended whose bundles are not all deleted yet. */
gboolean exchange_has_remains(const Repo *repo);
