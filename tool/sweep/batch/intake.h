/* Turns the runs of a bundle into observations, each of the job that a live target would have been given. */
#pragma once
#include "tool/sweep/batch/errand.h"
#include "tool/sweep/batch/results.h"

/* How far a bundle got. Its errands run in order. */
typedef struct {
    gboolean built; /* it told how its exported build went */
    guint finished;
    gboolean began_next; /* the errand after those has runs too */
    guint observed;      /* observations that were added */
} Headway;

Headway intake(Executor *executor, const Bundle *bundle, const Results *results);

/* Records that the cell cannot answer a job, or with a NULL job that no cell of the target can answer any. */
void intake_failure(Executor *executor, const HwTarget *target, Job *job, const char *failure);
