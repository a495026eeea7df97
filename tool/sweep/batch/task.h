/* A task is a piece of work that a device does without asking back, and a bundle holds those of one cloud job.
 *
 * A task for a finding makes the runs that the planner is going to ask for. That is a guess, and a wrong one costs
 * only time: each run becomes an ordinary observation, and the planner asks for whatever is still lacking. */
#pragma once
#include "hw/batch.h"
#include "tool/sweep/execute/execute.h"

typedef enum {
    TASK_BUILD,   /* nothing but to tell how an exported build went */
    TASK_LOOK,    /* the survey, and the whole program as it stands */
    TASK_FINDING, /* its trials: the search, the repeats and the runs alone */
    TASK_JOB,     /* one job, as the planner asked for it */
} TaskKind;

typedef struct {
    TaskKind kind;
    const Cell *cell;
    const Change *change;   /* of TASK_FINDING */
    gboolean with_disabled; /* its tests keep their disabled names */
    Job *job;               /* of TASK_JOB; the task holds a reference */
    gboolean whole;         /* a look includes the whole program */
    gboolean can_wait;      /* for the next round trip that is made anyway */
    guint starts;           /* in bundles that ended before it did */
    guint setbacks;         /* bundles in a row that held it and brought nothing */
} Task;

typedef struct {
    const char *name;
    const char *stamp; /* no two bundles have the same */
    const HwTarget *target;
    GPtrArray *tasks;
} Bundle;

GPtrArray *tasks_new(void);
void tasks_add(GPtrArray *tasks, Task task); /* a copy */

GPtrArray *bundles_new(void);
Bundle *bundles_add(GPtrArray *bundles, const char *name, const char *stamp, const HwTarget *target);

/* The letter with which the name of a plan's command begins. */
#define LETTER_CONTROL "k"
#define LETTER_TRIAL "t"
#define LETTER_SAME_INPUTS "s" /* a step of a search, which draws the same inputs in each run */
#define FIRST_COMMAND LETTER_TRIAL "0"

/* The tests that the source names for the task's finding. The device finds the others. */
GPtrArray *task_tests(const Task *task);

/* A run of one test for the task's finding. `value` counts for a tolerance only. */
Job *task_trial(const Task *task, Purpose purpose, const char *test, const char *value, gboolean same_inputs);

/* The survey of a cell, and its whole program as it stands, less the tests in `left_out`, which may be NULL. */
Job *task_survey(const Cell *cell);
Job *task_whole(const Cell *cell, const char *const *left_out);

/* The job's command. With `exact`, each of its tests is taken for one instance's whole name. */
HwWords task_words(const Executor *executor, Job *job, gboolean exact);

const char *task_title(const Task *task);

/* The target's build, if that is made by whoever runs the bundle; else NULL. */
const Build *exported_build_of(const Executor *executor, const HwTarget *target);
