/* The observations of a sweep, sorted for looking up. They are only ever added. Results are counted by cell, by how the
 * test was set up, and by test. Their origin decides what they count as, and what the counts mean is left to assess.h.
 */
#pragma once
#include "tool/base/text.h"
#include "tool/model/observation.h"

#define BACKEND_DOWN "its backend did not do the work: "
#define BACKEND_HELP "check the target's library path, and that its SDK has this backend"

/* Something went wrong in a process that several trials shared, and it did not show whose doing it was. */
typedef struct {
    const char *detail;
    gboolean needs_death; /* only a trial that ends a process can explain it */
    gboolean explained;   /* one of them has since failed by itself */
} SharedFailure;

/* All runs of one test for one Attempt. */
typedef struct {
    guint runs;
    guint passes;                  /* in processes that ended well */
    guint soft_passes;             /* in processes that other tests' failures spoiled */
    guint failures, lone_failures; /* that were its own; those in a process of its own */
    guint recalled_failures;       /* of an interrupted sweep, that this one has not come to yet */
    guint cut_off;                 /* runs during which the device was lost */
    guint most_times;              /* that one job was to run it */
    const char *settled_failure;   /* its own, in a sweep that finished; counted nowhere else */
    gboolean died, hung;
    gboolean missed; /* some run did not reach the change */
    const char *failure;
    const char *failed; /* as in the TestResult of that failure */
    Outcome other;      /* OUTCOME_PASSED, unless a run neither passed nor failed */
    const char *other_detail;
    const char *backend_down; /* as in a TestResult; such a run is counted as skipped */
    guint cases;
    double seconds;
    GPtrArray *labels; /* of its passes; may be NULL */
    /* After a shared failure: the most tests in its next process, and changes set in its test. 0 is no limit. */
    guint largest_batch, largest_crowd;
    GPtrArray *shared_failures; /* may be NULL */
} Tally;

/* One way in which a change was tried on one cell. */
typedef struct {
    Purpose purpose;
    const char *value;
    gboolean with_disabled;
    GHashTable *tallies; /* by test */
} Attempt;

typedef struct {
    guint passed, failed;
} Score;

/* What is known of one cell. All keys are interned. */
typedef struct {
    const char *failure; /* why nothing can be run, or NULL */
    gboolean reached;    /* as in an Observation */
    const char *sdk;
    gboolean surveyed;
    double slowest; /* the longest that a test, or all else in a process, has taken */

    /* What the probe build says of itself. */
    gboolean stamped, stale; /* it gave the right stamp; it gave another */
    gboolean answered;       /* it gave a table at all */
    GHashTable *labels;      /* of the table, and all that any run hit */
    GHashTable *defaults;    /* label -> double */
    GPtrArray *facts;
    const char *compiler; /* the label that a program gave as it listed its tests, or NULL */

    /* What it lists. */
    GPtrArray *listed;     /* Listed */
    GHashTable *instances; /* test -> Listed */
    GHashTable *at_line;   /* line -> Listed */
    GHashTable *by_ending; /* a name that an instance ends with -> Listed */
    GHashTable *suites;
    const Observation *selection; /* the survey of what the suite's own filter takes, or NULL */
    GHashTable *selected;         /* the tests and instances in that */

    /* The code as it stands. */
    const Observation *whole; /* the run of the whole program that got to its end, or NULL */
    GPtrArray *died_in;       /* instances that ended earlier ones */
    GPtrArray *failing;       /* instances that failed */
    gboolean control_spoiled; /* a run of chosen tests ended abruptly */
    GHashTable *control;      /* test or instance -> TestResult */
    GHashTable *hitters;      /* label -> TestResult */
    GHashTable *outside;      /* labels hit outside any test */
    GHashTable *scores;       /* a suite, a file, or "" for the program -> Score */

    GHashTable *attempts; /* change -> Attempt */
    GHashTable *tried;    /* changes that have run in this sweep */
    GHashTable *recalled; /* change -> Remark */
} CellRecord;

typedef struct {
    GPtrArray *observations;
    GHashTable *cells;
    GHashTable *by_key;    /* a job's key -> its latest Observation */
    GPtrArray *gatherings; /* the Observations of builds, rewrites, checks and runs together, less those that isolate */
    const Observation *built;   /* the latest build */
    const char *in_place;       /* the key of the build whose programs the workspace has, or NULL */
    const Observation *probed;  /* the latest probe build that worked */
    GHashTable *probed_changes; /* its members */
    const Observation *rewritten;
    GHashTable *checks; /* by name, the latest Observation of each on a whole cleanup */
    GHashTable *hung;   /* changes of which a test has hung, and tests that have as the code stands */
    GHashTable *flaky;  /* changes of which one test both passed and failed in one Attempt */
    GPtrArray *shared_failures;
} Record;

Record *record_new(void);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Takes the observation over. A probe build with other members than the last makes all cells start afresh. */
void record_add(Record *record, Observation *observation);

/* Never NULL. */
const CellRecord *record_cell(const Record *record, const char *cell);

/* NULL if there is none. */
const Observation *record_find(const Record *record, const char *key);
const Attempt *record_attempt(const CellRecord *cell, const char *id, Purpose purpose, const char *value,
                              gboolean with_disabled);

/* An empty one if the test has not run. `attempt` may be NULL. */
const Tally *attempt_tally(const Attempt *attempt, const char *test);

/* The part of a test's name that it shares with its suite's other tests. */
const char *suite_of(const char *test);

/* tallies.c: counts the trials of one process. */
void tallies_add(Record *record, CellRecord *cell, const Observation *observation);
void attempt_free(Attempt *attempt);
