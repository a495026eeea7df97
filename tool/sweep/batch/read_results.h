/* Turns the runs of a bundle into observations, each of the job that a live target would have been given. */
#pragma once
#include "tool/sweep/batch/results_file.h"
#include "tool/sweep/batch/task.h"

/* How far a bundle got. Its tasks run in order. */
typedef struct {
    gboolean built; /* it told how its exported build went */
    guint finished;
    gboolean began_next; /* the task after those has runs too */
    guint observed;      /* observations that were added */
} Headway;

Headway read_results(Executor *executor, const Bundle *bundle, const Results *results);

/* Records that the cell cannot answer a job, or with a NULL job that no cell of the target can answer any. */
void fail_cells(Executor *executor, const HwTarget *target, Job *job, const char *failure);
