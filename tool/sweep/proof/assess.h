/* Fills in an Assessment, in stages that each weigh some obligations. Private to tool/sweep, and pure. */
#pragma once
#include "tool/sweep/proof/assessment.h"

Assessment *assess(const SweepInput *input, const Record *record, const Change *change, gboolean suspect);
/* The same for the targets that do not need the workaround. */
Assessment *assess_narrowed(const Assessment *wide);

/* runs.c: reading and asking for the runs of one Attempt. */

typedef enum { SUM_PASSED, SUM_UNTRIED, SUM_OTHER, SUM_FLAKY, SUM_FAILED } Sum;

typedef struct {
    Sum sum;            /* of the test that did worst */
    const char *test;   /* that test; of those that passed, the one that did so least often */
    const Tally *tally; /* its tally */
    const char *detail;
    double seconds;   /* of all tests' passes */
    gboolean cut_off; /* a device was lost while one of them ran */
} Summary;

const Attempt *attempt_of(const Assessment *assessment, const TargetState *state, Purpose purpose, const char *value);
Summary summarise(const Attempt *attempt, const GPtrArray *tests);

/* Notes that the workaround is needed here, and by which tests: those that fail in the trials of its `value`. */
void call_needed_on(const Assessment *assessment, TargetState *state);

/* Asks that each of the request's tests get to `passes`. With 0, a pass in a process that others spoiled will do. */
void request_runs(Assessment *assessment, Request request, guint passes);

/* Takes the summary of the state's `value` as its evidence, and asks for the repeats that it lacks. */
void request_repeats(Assessment *assessment, TargetState *state, Aim aim, Summary summary);

/* The stages. */
void scope_assess(Assessment *assessment);       /* fresh and control, and each cell's tests */
void reach_choose_tests(Assessment *assessment); /* those tests, for a change that they have to reach */
void coverage_assess(Assessment *assessment);    /* covered */
void switch_assess(Assessment *assessment);      /* checked and repeated, for what is switched off */
void search_assess(Assessment *assessment);      /* the same, for a tolerance */
void alone_assess(Assessment *assessment);       /* the first half of alone */

/* Whether the state's target has the platform's tags. */
gboolean coverage_is_on(const Assessment *assessment, const TargetState *state, const char *platform);

/* Whether the change waits for the cell's whole program to run as it stands. */
gboolean scope_lacks_whole_run(const Assessment *assessment, const TargetState *state);

/* Likewise, to list what its own filter takes. That matters where a program is started in several ways. */
gboolean selection_is_lacking(const Assessment *assessment, const TargetState *state);
/* Whether only other ways of starting the state's program would run this test. */
gboolean selection_leaves_to_others(const Assessment *assessment, const TargetState *state, const char *test);
Aim switch_aim(const Change *change);

/* Why passes with these labels checked nothing, or NULL. Helpers are asked about only with `with_helpers`. */
const char *why_unchecked(const GPtrArray *labels, gboolean with_helpers);
