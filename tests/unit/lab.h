/* A simulated lab for the tests of tool/sweep/: one GoogleTest program on one or two targets, whose truth is known.
 *
 * lab_sweep() does each job that `plan` asks for by making up the observation that tool/sweep/execute/observe.c,
 * build.c or survey.c would give, and then judges. Every sweep also asserts that it ends, and that nothing is `stale`
 * or `loose` while jobs are left. In all the structs, zero means that all is well. */
#pragma once
#include "tool/sweep/proof/judge.h"

enum { MOST_TARGETS = 2 };

/* Sets of targets. Their names and tags are `first` and `second`. */
enum { ON_FIRST = 1, ON_SECOND = 2, ON_BOTH = ON_FIRST | ON_SECOND };

#define LAB_FLOOR 4.8e-7 /* of a tolerance that is no integer */

typedef enum {
    COMPILES,
    ERROR_AT_ITS_LINE,
    ERROR_ELSEWHERE, /* in its file */
    ERROR_IN_LINKER,
} BuildError;

/* What a tolerance does in its test. */
typedef enum {
    USE_COMPARED,    /* the test passes from `need` upwards */
    USE_NEGATED,     /* it passes under `need` */
    USE_OVERWRITTEN, /* another value takes its place before any assertion */
    USE_EXACT,       /* a helper asserts, but finds the results equal and never looks at it */
} Use;

/* A workaround: a tolerance if it has a `value`, or else a disabled test. */
typedef struct {
    /* What the scan and the ledger say of it. */
    const char *comment, *platform, *held;
    gboolean says_flaky, was_flaky;
    gboolean has_dead_place; /* its guard has a disjunct that no target compiles */
    const char *recalled_flaky, *recalled_doubt;

    /* What happens without it. */
    guint absent_on, fails_on;
    guint fails_in_run; /* its test fails once, in this run on the first target, from 1 */
    gboolean crashes;   /* where its test fails, it takes the process with it */
    gboolean asserts_nothing, needs_company, breaks_neighbour, fails_in_whole_run;
    double seconds; /* that its test takes; a millisecond unless given */
    BuildError probe_error, cleanup_error;
    const char *refusal;

    /* For a tolerance. A default of 0 is none. */
    const char *value;
    const char *test; /* that it shares with others, or NULL for one of its own */
    gboolean integer;
    Use use;
    double need[MOST_TARGETS];
    double rule_default, helper_default;
    gboolean only_returns;
    double real_default; /* what the program reports of the empty constructor, whatever the rule says */
} Plant;

typedef struct {
    gboolean two_targets;
    gboolean verifies; /* the cleanup is not built, as in `unskip verify` */
    guint down, silent, stale;
    guint goes_down;      /* with the first test that runs alone */
    gboolean stale_after; /* the confirming build leaves the probe build's program */
    gboolean setup_broken;
    const char *supported; /* one platform */
} Conditions;

typedef struct {
    GPtrArray *decisions; /* one for each plant */
    GArray *cleanup;      /* the Members that would be committed */
    guint rounds, builds, processes;

    Config *config;
    char *supported[2];
    GPtrArray *findings;
    SweepInput *input;
    Record *record;
} Swept;

Swept *lab_sweep(Conditions conditions, const Plant *plants, guint count);
void swept_free(Swept *swept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Swept, swept_free)

/* Fails the test, with the decision's reason, unless it has this verdict and, if given, these words in its reason. */
void assert_verdict(const Decision *decision, Verdict verdict, const char *words);

/* Adds a test for each row of an array of structs that have a `name`. */
#define ADD_ROWS(prefix, rows, function)                                                                               \
    for (gsize row = 0; row < G_N_ELEMENTS(rows); row++)                                                               \
    g_test_add_data_func(interned("%s/%s", prefix, (rows)[row].name), &(rows)[row], function)
