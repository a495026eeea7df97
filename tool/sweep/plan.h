/* Who answers for what: the suites, targets and tests of each finding. Private to tool/verify. */
#pragma once
#include "tool/kinds/site.h"
#include "tool/sweep/sweep.h"

/* One suite on one target. */
typedef struct {
    const HwTarget *target;
    const HwSuite *suite;
    char *sdk;           /* what `identify` printed, or NULL */
    char *key;           /* a hash of all that decides a run here */
    GHashTable *listing; /* test -> instances; NULL if the runner does not list */
    char *failure;       /* why nothing can run here, or NULL */
} Cell;

/* One finding in one cell. */
typedef struct {
    Cell *cell;
    GPtrArray *tests;
    Evidence *evidence;
    gboolean open;       /* trials will decide its evidence */
    double fails, holds; /* a tolerance's need lies above the first and at or under the second */
} Check;

typedef struct {
    Finding *finding;
    GPtrArray *checks;
    guint repeats;
    gboolean refuted; /* some target failed without it, so the others need not repeat */
} Candidate;

/* Gives a verdict to each finding that needs no run, and makes the rest candidates. */
void plan_candidates(Sweep *sweep);

/* After a build: identifies the targets and lists their tests. */
void plan_survey(Sweep *sweep);

/* Chooses each check's tests, and closes the checks that cannot run. */
void plan_tests(Sweep *sweep);

/* Whether the tests that reach the finding can only be told by running them. */
gboolean plan_needs_discovery(const Finding *finding);

/* The enabled tests of a source, as far as the cell has them. */
GPtrArray *plan_file_tests(const Cell *cell, const Source *source, const Rules *rules);

/* The first platform of the finding that no check stands for (with `ran`, no check that applies), or NULL. */
const char *plan_missing_platform(const Sweep *sweep, const Candidate *candidate, gboolean ran);

void check_close(Check *check, Result result, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Marks a cell as failed, and says so once. */
void cell_fail(Sweep *sweep, Cell *cell, const char *why);
