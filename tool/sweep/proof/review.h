/* All observations weighed at once: what plan.h and judge.h both read. All of it is pure.
 *
 * A change's own runs are its Assessment. What goes wrong in a job for many of them, a build or a run of the whole
 * program, is laid at single doors as Blames. */
#pragma once
#include "tool/sweep/proof/assess.h"

typedef struct {
    Claim claim;
    const char *cell;   /* on which it showed, or NULL */
    const char *detail; /* the failure itself */
    gboolean flaky, lasting;
} Blame;

typedef struct {
    const SweepInput *input;
    const Record *record;

    GHashTable *blames;   /* change -> its first Blame */
    GHashTable *unprobed; /* changes that the probe build has to go without */
    GPtrArray *plain;     /* files that compile only as they are */
    GPtrArray *isolating; /* Jobs that have to be done before a failure can be blamed */
    const char *fatal;    /* why the tree does not build as it stands, or on this machine; or NULL */

    GPtrArray *assessments; /* one for each change */
} Review;

Review *review_new(const SweepInput *input, const Record *record);
void review_free(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_free)

/* The rest is private to tool/sweep. blame.c: */

void review_blame(Review *review, const char *change, Blame blame);
const Assessment *review_assessment(const Review *review, const char *change);

/* A build or rewrite of these members, with the key that tells it from all others. */
Job *review_job(Purpose purpose, gboolean cleaned, const GArray *members, const GPtrArray *plain);

/* The observation of a job that isolates a failure. If there is none yet, it is asked for. Takes the job over. */
const Observation *review_isolate(Review *review, Job *job);

/* The same for a run that needs a build of its own. If that build has failed, its observation is given. */
const Observation *review_isolate_on(Review *review, Job *build, Job *run);
/* The least of 0 to `count` for which `is_bad` holds, given that it does for `count`; -1 if a job is lacking.
 * `is_bad` answers likewise with -1. */
int review_bisect(guint count, int (*is_bad)(guint step, gpointer data), gpointer data);

/* Each has a file of its name. `index` tells the observation from others of the same job. */
void blame_builds(Review *review);
void blame_brought_in(Review *review);
void blame_all_cases(Review *review, const Observation *observation);
void blame_run(Review *review, const Observation *observation, guint index);
