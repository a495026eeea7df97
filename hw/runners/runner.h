/* A runner knows one test program: how to make it run chosen tests, and how to read what it says. */
#pragma once
#include "hw/batch.h"
#include "hw/transports/transport.h"
#include "tool/base/pattern.h"

/* As hw_word_role. */
typedef HwWordRole (*HwRoleOf)(const char *word, const char *previous);

typedef struct {
    const char *name;
    const char *const *unset;     /* inherited variables that would change a run */
    const char *heartbeat;        /* output that shows that the next test began */
    const char *const *test_ends; /* output that shows that it ended */
    const char *const *marks;     /* lines with one of these are kept for read_results, however much is dropped */
    const char *rank_script;      /* sh starts each rank of MPI through this, with the command as its arguments */
    const char *flag_file;        /* the flag that names a file of flags, one on each line */
    const char *seed_flag;        /* fixes inputs that the program would draw anew */
    const char *failure_pattern;  /* finds the `name` of a failed test in what the program prints when nobody asks */
    const HwNaming *naming;       /* lets a bundle's script find tests by itself */
    gboolean lists_on_output;     /* so all lines of a listing are kept */
    /* Adds to `words`, which hold the program and the user's arguments. */
    void (*add_arguments)(const HwJob *job, const char *report, GPtrArray *words);
    /* With this, the program also runs whole, and runs many chosen tests in one process. */
    void (*read_listing)(HwJob *job, const char *report);
    /* Whether the answer shows a version that has to be asked for its list again, as the job's `second_try`. */
    gboolean (*lists_otherwise)(const HwJob *job);
    /* Concludes what it can; the rest stays HW_UNKNOWN. */
    void (*read_results)(HwJob *job, const char *report);
    /* The test that an instance belongs to. */
    char *(*test_of)(const char *instance);
    /* The filter by which the user bounds a whole run, or NULL. */
    const char *(*own_filter)(const HwTarget *target, const HwSuite *suite);
    HwRoleOf role_of;
    /* As hw_variable_role. */
    HwWordRole (*role_of_variable)(const char *pair, const char **word);
    const char *all_cases; /* as hw_suite_all_cases gives it */
} HwRunner;

/* Ended by NULL. The Makefile makes this table from the files of this folder. */
extern const HwRunner *const hw_runners[];
const HwRunner *hw_runner(const HwSuite *suite);

/* Adds an empty result. */
HwResult *hw_job_expect(HwJob *job, const char *name);
/* Gives a result, unless `name` is NULL, the output of the test that began at this count of heartbeats. */
void hw_job_take_section(HwJob *job, const char *name, guint index);
void hw_job_conclude(HwJob *job, const char *test, HwOutcome outcome, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* For a process that did not end cleanly: a failure, unless it never got to start. `line` is what it last said. */
void hw_job_conclude_failure(HwJob *job, const char *test, const char *line);
