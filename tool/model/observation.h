/* An observation: what happened when a job was done. It states facts and no verdict. Its texts are interned. */
#pragma once
#include "tool/model/job.h"

/* How one test fared in one process. The names in `outcome_names` are stored, so they never change. */
typedef enum {
    OUTCOME_PASSED, /* by the runner's report; it counts only if the process then ended well */
    OUTCOME_ABSENT,
    OUTCOME_SKIPPED,
    OUTCOME_UNKNOWN, /* the process ended before it told */
    OUTCOME_UNCLEAR, /* the process ended well without showing that the test did */
    OUTCOME_FAILED,
} Outcome;

typedef struct {
    const char *name;
    const char *instance_of; /* in a whole run, its test; a test with several instances has a result of its own too */
    Outcome outcome;
    gboolean died; /* the process crashed, hung or ended in it */
    guint cases;
    double seconds;
    const char *detail;
    GPtrArray *labels;        /* tool/model/labels.h; NULL if there are none */
    const char *failed;       /* the instances that did, one on each line; NULL if the runner named none */
    const char *backend_down; /* what shows that its backend did not do the work, or NULL */
} TestResult;

/* The names of a check's results that are no tests. The second has `died` if it hung or could not be started. */
#define CHECK_BUILD "the build"
#define CHECK_COMMAND "the command"

/* An instance that a program lists, and where its test is declared. */
typedef struct {
    const char *test, *instance, *file;
    guint line;
} Listed;

typedef enum {
    REMARK_ERROR,   /* a compiler's, at `line` of the file `subject` as it is committed */
    REMARK_REFUSAL, /* this and the rest are about the finding `subject` */
    REMARK_NOTE,
    REMARK_FLAKY, /* an earlier sweep saw its own test both pass and fail */
    REMARK_DOUBT, /* an earlier sweep saw a failure that may be its doing */
    REMARK_WROTE, /* its test wrote to the tracked file `text` */
} RemarkKind;

typedef struct {
    RemarkKind kind;
    const char *subject;
    guint line;
    const char *text;
} Remark;

/* Where an observation comes from. Only this sweep's own can prove anything; the others can raise a doubt. */
typedef enum {
    FROM_THIS_SWEEP,
    FROM_INTERRUPTED_SWEEP,
    FROM_FINISHED_SWEEP, /* which has explained what it could */
} ResultOrigin;

typedef struct {
    Job *job;
    ResultOrigin origin;
    const char *failure; /* why the build failed, or nothing could be run */
    gboolean reached;    /* that failure is the suite's: the target is not down */
    const char *ending;  /* how the process ended, unless it ended well */
    gboolean abrupt;     /* failed tests do not explain that ending; or the sources, a build's failure */
    gboolean hung;
    gboolean labels_cut;
    guint cut_off; /* earlier tries in which the device was lost while they ran */
    guint runs;    /* that went just the same way, and whose seconds are summed; of a check, all that it took */
    double seconds;
    const char *stamp; /* of the tree that was built */
    const char *sdk;
    GArray *results;   /* TestResult */
    GPtrArray *labels; /* the table, and what was hit outside any test */
    GArray *listed;    /* Listed */
    GArray *remarks;   /* Remark */
} Observation;

Observation *observation_new(Job *job);
void observation_free(Observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)

void observation_remark(Observation *observation, RemarkKind kind, const char *subject, guint line, const char *text);

/* Maps names to the observation's TestResults. */
GHashTable *observation_results(const Observation *observation);

/* Whether the process ended well, and every test in it passed. */
gboolean observation_passed(const Observation *observation);

json_t *observation_to_json(const Observation *observation);
Observation *observation_from_json(const json_t *json);

extern const char *const outcome_names[]; /* by Outcome, ended by NULL */
