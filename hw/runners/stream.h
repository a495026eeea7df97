/* Follows a program that reports on its standard output, from test to test. A runner tells it what each kept line
 * means, and it fills in the job's results. The exit status and the framework's own verdict are not trusted for a pass,
 * since both forgive a test that is expected to fail. */
#pragma once
#include "hw/runners/runner.h"
#include "tool/base/pattern.h"

typedef struct {
    HwJob *job;
    gboolean in_test;
    const char *name;      /* of the running test's result; NULL if the job did not ask for it */
    const char *heartbeat; /* the line with which the running test began */
    gboolean finished;     /* the runner has seen the end of the report */
    GString *path;         /* for the runner's own use */
    GPtrArray *needed;     /* the tests and suites that the framework runs for the sake of the chosen ones */
} HwStream;

/* A test begins at each line with `heartbeat`. */
void hw_stream_read(HwJob *job, const char *heartbeat, void (*read_line)(HwStream *stream, const char *line));

void hw_stream_begin(HwStream *stream, const char *test);
/* Of several conclusions the first failure stands. */
void hw_stream_conclude(const HwStream *stream, HwOutcome outcome, const char *detail);
/* The framework caught a signal in the running test, and gives up. */
void hw_stream_die(const HwStream *stream, const char *detail);
/* A test that was not concluded otherwise has passed. */
void hw_stream_end(HwStream *stream, double seconds);

/* Each instance is a test of its own. */
char *hw_stream_test_of(const char *instance);

void hw_stream_list(HwJob *job, const char *test, const char *file, const char *line);

/* Takes out of a command what asks for a report, and unless the whole program is to run, what chooses tests. Tells
 * whether a choice stays. */
gboolean hw_stream_take_over(const HwJob *job, HwRoleOf role_of, GPtrArray *words);
/* Whether the job is to shuffle its tests, and no word that matches `own` has a say in that already. */
gboolean hw_stream_shuffles(const HwJob *job, const GPtrArray *words, const Pattern *own);
