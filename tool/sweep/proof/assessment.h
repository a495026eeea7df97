/* What the observations show about one change, and which runs are still lacking. Private to tool/sweep.
 *
 * The judge reads the first half and the planner the second, so the two cannot disagree. All of it is pure. */
#pragma once
#include "tool/sweep/input.h"
#include "tool/sweep/record.h"

enum { LONGEST_DETAIL = 200 };

#define HELP_ON_RECORD "mend what makes it fail; after a new commit, or with --fresh, it is tried anew"
#define HELP_SWALLOWED "make the build's command fail when a step of it does"

/* One change on one cell. */
typedef struct {
    const Cell *cell;
    const CellRecord *record;
    GPtrArray *tests;
    gboolean open;          /* it is in force here, and nothing keeps it from being tried */
    gboolean with_disabled; /* its tests cannot be renamed here, and run under their disabled names */
    const char *value;      /* its setting for what the cleanup would do */
    gboolean needs_it;      /* it fails here without the workaround */
    const char *failing;    /* which of its tests do so, if it has several */
    Evidence evidence;
} TargetState;

/* Runs of one kind may share a process. */
typedef enum { AIM_SWITCH, AIM_INSTANCES, AIM_VALUE, AIM_IMPOSSIBLE, AIM_HUGE, AIM_OBSERVE } Aim;

typedef struct {
    const Change *change;
    const TargetState *state;
    Purpose purpose;
    Aim aim;
    const char *value;
    GPtrArray *tests;
    guint times;
    gboolean same_inputs;               /* as in a Job */
    guint largest_batch, largest_crowd; /* as in a Tally */
} Request;

typedef struct Assessment {
    const SweepInput *input;
    const Record *record;
    const Change *change;
    gboolean suspect; /* there is cause to think it flaky */

    GArray *states;   /* TargetState, one for each of the change's cells */
    GArray *requests; /* Request */
    gboolean waits;   /* for a build, a survey or a run of the whole program */
    Claim proof[OBLIGATION_COUNT];
    const Claim *first_doubt; /* in `proof`, or NULL */
    gboolean lacks_target;    /* some doubt is one that another target would lift */
    gboolean lacks_more;      /* and some is not */
    const char *needed;       /* why it is needed, or NULL */
    const char *proposed;     /* a tolerance's tightened value */
    Fallback fallback;
    gboolean sampled; /* only some of its tests ran alone */

    /* narrowing.h */
    Narrowing narrowing;           /* that would keep it to the targets that need it */
    const char *narrowing_help;    /* why there is none, or NULL */
    struct Assessment *narrowed;   /* of the other targets alone, if it is to be narrowed */
    const struct Assessment *wide; /* in that one, the assessment of all */
} Assessment;

Assessment *assessment_new(const SweepInput *input, const Record *record, const Change *change, gboolean suspect);
void assessment_free(Assessment *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assessment, assessment_free)

/* Whether its own runs are all done, and allow the cleanup. */
gboolean assessment_is_ready(const Assessment *assessment);

/* Whether all its doubts are those of `doubt_for_want_of_target`, and it has some. */
gboolean assessment_lacks_only_target(const Assessment *assessment);

/* The first doubt about an obligation stands. One that is doubted is never met. */
void doubt(Assessment *assessment, Claim claim);
/* Leaves `covered` open until there is another target. */
void doubt_for_want_of_target(Assessment *assessment, const char *reason, const char *next);
void meet(Assessment *assessment, Obligation obligation, const char *reason);
/* A doubt that arises on one cell, which then takes no further part. */
void doubt_on(Assessment *assessment, TargetState *state, Obligation obligation, const char *detail, const char *next);
/* The same for a test that ran without its backend. `sign` is a TestResult's `backend_down`. */
void doubt_backend(Assessment *assessment, TargetState *state, const char *sign);
void call_flaky(Assessment *assessment, TargetState *state, const char *detail);

/* The targets whose evidence has this result, separated by commas. */
const char *targets_with(const Assessment *assessment, Result result);
