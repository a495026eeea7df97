/* Does jobs, and adds what it saw to the record and the ledger. It decides nothing. */
#pragma once
#include "tool/probes/probes.h"
#include "tool/project/workspace.h"
#include "tool/sweep/input.h"
#include "tool/sweep/ledger.h"
#include "tool/sweep/record.h"

/* One file of the cleanup. */
typedef struct FileEdit {
    const char *path;
    GBytes *before, *after;
    GPtrArray *changes;             /* the ids of those that it makes */
    const struct FileEdit *follows; /* the edit whose renames are all that it has, or NULL */
} FileEdit;

/* An array that owns them. */
GPtrArray *file_edits_new(void);

/* What tells a cell's runs from those of other sweeps. */
typedef struct {
    const char *setup; /* the tree, the cell's settings and its SDK */
    const char *exact; /* and the program itself */
} CellKeys;

/* See thrift/budget.h. Times are in seconds. */
typedef struct {
    double seconds; /* the limit; 0 if there is none */
    double spent, reserve;
    guint waves;
    gboolean closed; /* the cleanup is being confirmed, and no further change is taken up */
} Budget;

typedef struct Batch Batch;

typedef struct {
    const SweepInput *input;
    const Probes *probes;
    Workspace *workspace;
    Ledger *ledger;
    Record *record;

    GPtrArray *edits; /* FileEdit, of the latest rewrite */

    /* Private. */
    HwLab *lab;
    Batch *batch;
    gboolean lacks_build; /* the latest was made by another process, and the workspace may not have it */
    Budget budget;
    GHashTable *known;  /* see thrift/reuse.h */
    GHashTable *inputs; /* program_inputs; made on demand */
    const char *tree, *stamp;
    const char *phase;     /* that the user was last told of */
    GHashTable *keys;      /* cell -> CellKeys */
    GHashTable *rounds;    /* a job's digest -> how often it has run */
    GArray *spellers;      /* NewFile: those that may spell a disabled name; made on demand */
    gboolean leaves_files; /* some test has left a file behind */
} Executor;

Executor *executor_new(const SweepInput *input, const Probes *probes, Workspace *workspace, Ledger *ledger,
                       Record *record);
void executor_free(Executor *executor);

/* Fails only if the sweep cannot go on. A build or a target that fails is an observation. */
gboolean execute(Executor *executor, const GPtrArray *jobs, GError **error);

/* Whether a target has failed. It tells the user of those that it has kept quiet about. */
gboolean executor_conclude(const Executor *executor);
/* NULL for a cell that has not answered. */
const CellKeys *executor_keys(const Executor *executor, const char *cell);

/* The rest is private to tool/sweep. */

/* render.c. The cleanup of some members as FileEdits; its refusals and notes go into the observation. */
GPtrArray *render_cleanup(Executor *executor, const GArray *members, Observation *observation);
/* The files that a build replaces, as an overlay. `edits` is NULL for a probe build. */
GHashTable *render_tree(const Executor *executor, const Job *job, const GPtrArray *edits);

/* build.c */
Observation *build_tree(Executor *executor, Job *job, GError **error);
/* Makes the latest build once more, if `lacks_build`. */
gboolean build_again(Executor *executor, GError **error);
/* The files that a job's build replaces, and what that build showed when it was made elsewhere. */
GHashTable *build_overlay(Executor *executor, const Job *job);
Observation *build_reported(Executor *executor, Job *job, const GString *log, const char *failure);

/* check.c */
Observation *check_run(Executor *executor, Job *job, GError **error);

/* survey.c */
void survey_recall(Executor *executor, const Cell *cell, const char *sdk);
void survey_cells(Executor *executor, const GPtrArray *jobs);

/* launch.c: runs tests. With `one_by_one`, each job starts without what the last one left. */
void launch_jobs(Executor *executor, const GPtrArray *jobs, gboolean one_by_one);

/* observe.c: the process for a job, and what it showed. */
HwJob *observe_begin(const Executor *executor, Job *job, HwJobKind kind);
Observation *observe_end(const HwJob *process, const char *stamp);

/* executor.c: the seconds that the budget has left for trials; infinite without one. */
double executor_time_left(const Executor *executor);
/* Records an observation, and tells the user of a target that failed. */
void executor_add(Executor *executor, Observation *observation);
/* Gives a tracked file that a test had written to, or NULL. */
const char *executor_clear_leftovers(Executor *executor);
