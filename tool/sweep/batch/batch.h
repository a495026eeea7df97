/* The jobs of targets without a live connection. They wait as tasks, and go out together in a round trip.
 *
 * In a sweep's loop: batch_send; then plan; then, unless batch_hold_up, execute, which calls batch_divert and
 * batch_expect_builds. Tasks that a bundle did not get to go out again. A target whose bundles bring nothing twice in
 * a row is down. */
#pragma once
#include "tool/sweep/batch/task.h"

struct Batch {
    GPtrArray *queue; /* Task */
    GPtrArray *out;   /* Bundle, whose results have yet to come */
    guint trips;
    gboolean exports; /* bundles are not submitted, but stay `out` for another process */
};

Batch *batch_new(void);
void batch_free(Batch *batch);

/* Fails if a target could not be reached in the way that the sweep is run. */
gboolean batch_check(const Executor *executor, GError **error);

/* Queues the jobs of batch targets, and gives the others. */
GPtrArray *batch_divert(Executor *executor, const GPtrArray *jobs);

/* Queues the trials of a change that the first look at the cell left out. It does nothing before that, or on a live
 * target. */
void batch_foresee(const Executor *executor, const Change *change, const Cell *cell);

/* An exported build is taken to have worked, until a bundle says otherwise. This makes sure that one is asked. */
void batch_expect_builds(Executor *executor, const Job *build);

/* Whether such an answer has to come before these jobs, or before the sweep ends for lack of any. */
gboolean batch_hold_up(const Executor *executor, const GPtrArray *jobs);

/* Makes round trips until no task is due, or with `exports` until bundles are out. */
gboolean batch_send(Executor *executor, GError **error);

/* Takes in what lies under the directory for the bundles that are out. Those without sound results stay out, and the
 * error names them. */
gboolean batch_import(Executor *executor, const char *directory, GError **error);
