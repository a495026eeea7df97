/* Runs experiments with as few processes as they allow. Private to tool/verify.
 *
 * An experiment is some tests on one cell under one setting; a trial is one of those tests. A trial repeats until it
 * has passed often enough or anything else happens. A pass counts only from a process that then exited with 0. */
#pragma once
#include "tool/sweep/plan.h"

typedef struct Experiment Experiment;

typedef struct {
    Experiment *experiment;
    char *test, *key;
    guint runs, passes, cases;
    Outcome outcome; /* of its last run */
    gboolean over, failed_shared;
    char *detail, *labels;
} Trial;

struct Experiment {
    Cell *cell;
    Candidate *candidate; /* NULL when tests are only observed */
    Check *check;
    char *setting; /* "id=value", or NULL for the code as it stands */
    char *label;   /* the probe that a pass has to reach, or NULL */
    double value;  /* the tolerance that `setting` gives */
    guint repeats;
    gboolean *refuted; /* if not NULL, a failure sets it, and so has to be the test's own */
    GPtrArray *trials;
};

GPtrArray *experiments_new(void);

/* Adds an experiment on the check's tests. `value` is NULL for a disabled test, which needs no setting. */
Experiment *experiments_add(GPtrArray *experiments, Candidate *candidate, Check *check, const char *value,
                            guint repeats);

/* Adds one run of each test, with nothing switched. */
Experiment *experiments_observe(GPtrArray *experiments, Cell *cell, const GPtrArray *tests);

/* `phase` is announced unless it is NULL. */
gboolean trials_run(Sweep *sweep, const char *phase, const GPtrArray *experiments, GError **error);

#define OUTSIDE_TESTS "@" /* before a label that was reached while no test ran */
gboolean trial_reached(const Trial *trial, const char *label);

/* The label that shows a finding's place to be in use, or NULL if it has no probe. */
char *trials_label(const Finding *finding);

/* Sums an experiment up into its check's evidence, and returns the result. It does not close the check. */
Result experiment_conclude(const Experiment *experiment, Evidence *evidence);

/* What a job says of one of its tests, by results and hits. FALSE if the process's ending leaves that open. */
typedef struct JobReading JobReading;
JobReading *job_reading_new(const HwJob *job);
void job_reading_free(JobReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobReading, job_reading_free)
gboolean job_reading_run(JobReading *reading, const char *test, const char *label, Run *run);
