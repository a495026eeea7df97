/* An errand is a piece of work that a device does without asking back, and a bundle holds those of one cloud job.
 *
 * An errand for a finding makes the runs that the planner is going to ask for. That is a guess, and a wrong one costs
 * only time: each run becomes an ordinary observation, and the planner asks for whatever is still lacking. */
#pragma once
#include "hw/batch.h"
#include "tool/sweep/execute/execute.h"

typedef enum {
    ERRAND_BUILD,   /* nothing but to tell how an exported build went */
    ERRAND_LOOK,    /* the survey, and the whole program as it stands */
    ERRAND_FINDING, /* its trials: the search, the repeats and the runs alone */
    ERRAND_JOB,     /* one job, as the planner asked for it */
} ErrandKind;

typedef struct {
    ErrandKind kind;
    const Cell *cell;
    const Change *change;   /* of ERRAND_FINDING */
    gboolean with_disabled; /* its tests keep their disabled names */
    Job *job;               /* of ERRAND_JOB; the errand holds a reference */
    gboolean whole;         /* a look includes the whole program */
    gboolean can_wait;      /* for the next round trip that is made anyway */
    guint starts;           /* in bundles that ended before it did */
    guint setbacks;         /* bundles in a row that held it and brought nothing */
} Errand;

typedef struct {
    const char *name;
    const char *stamp; /* no two bundles have the same */
    const HwTarget *target;
    GPtrArray *errands;
} Bundle;

GPtrArray *errands_new(void);
void errands_add(GPtrArray *errands, Errand errand); /* a copy */

GPtrArray *bundles_new(void);
Bundle *bundles_add(GPtrArray *bundles, const char *name, const char *stamp, const HwTarget *target);

/* In the commands of a plan, these stand for what the device chooses. */
#define CHOSEN_TEST "unskip0chosen0test"
#define CHOSEN_VALUE "unskip0chosen0value"

/* The letter with which the commands for an errand's own tests begin. A step of a search has the same inputs in each
 * run. */
typedef enum { GIVEN_CONTROL = 'k', GIVEN_TRIAL = 't', GIVEN_STEP = 's' } Given;

/* The tests that the source names for the errand's finding. The device finds the others. */
GPtrArray *errand_tests(const Errand *errand);

/* A run of one test for the errand's finding. `value` counts for a tolerance only. */
Job *errand_trial(const Errand *errand, Purpose purpose, const char *test, const char *value, gboolean same_inputs);

/* The survey of a cell, and its whole program as it stands, less the tests in `left_out`, which may be NULL. */
Job *errand_survey(const Cell *cell);
Job *errand_whole(const Cell *cell, const char *const *left_out);

/* The job's command. With `exact`, each of its tests is taken for one instance's whole name. */
HwWords errand_words(const Executor *executor, Job *job, gboolean exact);

const char *errand_title(const Errand *errand);

/* The target's build, if that is made by whoever runs the bundle; else NULL. */
const Build *exported_build_of(const Executor *executor, const HwTarget *target);
