/* The search for the SDK release with which something changed: a workaround was mended, or a test broke. It is pure.
 *
 * The newest release comes first, then the span is halved, and last the release after the answer is tried. That takes
 * at most ceil(log2 n) + 2 releases, beside those that give no answer. */
#pragma once
#include "tool/model/finding.h"

enum { NO_RELEASE = -1 };

typedef enum {
    RELEASE_UNTRIED,
    RELEASE_BEFORE, /* as before the change: the workaround is needed, or the test passes */
    RELEASE_AFTER,
    RELEASE_UNCLEAR,
    RELEASE_UNBUILT,
} ReleaseOutcome;

typedef struct {
    const char *version;
    ReleaseOutcome outcome;
    const char *detail; /* both texts are interned */
} ReleaseResult;

typedef struct {
    const Finding *finding; /* or NULL */
    const char *test;       /* or NULL */
    GArray *releases;       /* ReleaseResult, from the oldest on */
} Bisection;

/* Indices of releases, each of which may be NO_RELEASE. */
typedef struct {
    int newest;   /* that builds */
    int first;    /* on which the change is seen, if it is seen on the newest */
    int previous; /* the last one before that on which it is not */
    int relapse;  /* the first one after it on which it is not */
    int next;     /* to be tried; NO_RELEASE once the search is over */
} Bearing;

/* `versions` are interned. */
Bisection *bisection_new(const Finding *finding, const char *test, const GPtrArray *versions);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)

ReleaseResult *bisection_at(const Bisection *bisection, int release);
Bearing bisection_bearing(const Bisection *bisection);

/* The version that made the change for good, if it and the release right before it were both tried; else NULL. */
const char *bisection_answer(const Bisection *bisection);
