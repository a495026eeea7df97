/* A decision: the verdict on one finding, with its proof. tool/docs/verifying.md explains the eight obligations.
 *
 * Its texts are interned. A finding that was only scanned has a decision with VERDICT_NONE, so that reports read one
 * type. */
#pragma once
#include "tool/model/finding.h"

typedef enum {
    VERDICT_NONE,
    VERDICT_STALE,
    VERDICT_LOOSE,
    VERDICT_NEEDED,
    VERDICT_FLAKY,
    VERDICT_UNPROVEN,
    VERDICT_HELD,
    VERDICT_COUNT,
} Verdict;

typedef enum {
    OBLIGATION_COVERED,
    OBLIGATION_CONTROL,
    OBLIGATION_FRESH,
    OBLIGATION_CHECKED,
    OBLIGATION_ALONE,
    OBLIGATION_REPEATED,
    OBLIGATION_SAME_EDIT,
    OBLIGATION_GREEN,
    OBLIGATION_COUNT,
} Obligation;

typedef enum { STATE_OPEN, STATE_MET, STATE_FAILED } State;

/* Where one obligation stands. */
typedef struct {
    Obligation obligation;
    State state;
    const char *reason; /* NULL until it is looked at */
    const char *next;   /* what would meet it, or NULL */
} Claim;

/* What one target showed without the workaround. */
typedef enum { RESULT_PASSED, RESULT_FAILED, RESULT_FLAKY, RESULT_INCONCLUSIVE, RESULT_NOT_APPLICABLE } Result;

typedef struct {
    const char *target, *suite;
    const char *sdk; /* what the target's `identify` command printed, or NULL */
    Result result;
    guint runs, passes;
    double need;     /* the least tolerance seen to pass; NAN if none was searched for */
    double headroom; /* the share of the final tolerance that this leaves unused; NAN likewise */
    const char *detail;
    gboolean need_measured; /* a smaller one failed; otherwise `need` is only where the search ended */
    gboolean lasting;       /* a failure beside passes, which later sweeps of this tree have to know of */
} Evidence;

typedef struct {
    const Finding *finding;
    Verdict verdict;
    const char *reason, *help;
    const char *proposed;  /* the tightened value as it will be written */
    const char *narrow_to; /* the condition or skip that could limit it to the targets that need it, or NULL */
    const char *narrowing; /* if the cleanup does so, the Narrowing as text */
    const char *mended_in; /* the SDK release from which on it is not needed, if that is known */
    const char *passes_on; /* if all that it lacks is another target: those on which it passed. Else NULL. */
    /* Of a workaround that `quarantine` has added; else NULL. */
    const char *addition; /* what it did, such as "Switch off Gemm.Bias" */
    const char *cause;    /* the same for all whose tests fail alike */
    GPtrArray *tests;     /* the instances that it is for */
    gboolean restores;    /* it has put back what a cleanup took out */
    Claim proof[OBLIGATION_COUNT];
    GArray *evidence; /* Evidence */
    GPtrArray *notes; /* strings for the reviewer */
} Decision;

Decision *decision_new(const Finding *finding);
void decision_free(Decision *decision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decision, decision_free)
GPtrArray *decisions_new(void);
/* A decision without a verdict for each finding. */
GPtrArray *decisions_for(const GPtrArray *findings);

guint decisions_count(const GPtrArray *decisions, Verdict verdict);

/* Whether `fix` removes, tightens or narrows the finding. */
gboolean decision_cleans(const Decision *decision);

gboolean headroom_is_thin(double headroom);

/* The failure rate that this many passes in a row rule out at 95% confidence. */
double failure_rate_bound(guint passes);
/* The same in percent, rounded up: "26%", or "0.1%". Interned. */
const char *failure_rate_text(guint passes);

extern const char *const verdict_names[]; /* by Verdict, ended by NULL */
extern const char *const result_names[], *const obligation_names[], *const state_names[];
