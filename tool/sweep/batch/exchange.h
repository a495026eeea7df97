/* The two ends of a process that does one stretch of an exported sweep. The directory holds the bundles that are out,
 * and `bundles.json`, which lists them for a CI matrix. Nothing else in it is ever changed. */
#pragma once
#include "tool/sweep/batch/batch.h"

typedef struct {
    const char *directory; /* NULL for a sweep that is not exported */
    gboolean imports;      /* it holds results */
} Exchange;

/* Goes on from the saved state, if there is one of this sweep, and takes in any results. To import, there has to be. */
gboolean exchange_resume(const Exchange *exchange, Executor *executor, const GPtrArray *paths, gboolean *resumed,
                         GError **error);

/* Saves the saved state, and brings the directory up to date. */
gboolean exchange_suspend(const Exchange *exchange, Executor *executor, const GPtrArray *paths, GError **error);

/* After the sweep has ended: deletes the saved state and the bundles, and leaves an empty list. */
gboolean exchange_finish(const Exchange *exchange, const Repo *repo, GError **error);
