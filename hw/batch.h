/* Targets without a live connection. A job is written down as a command, a script runs that elsewhere, and what the
 * script kept is read as if the job had just run. */
#pragma once
#include "hw/hw.h"

/* Stands for the bundle's directory in a command. It holds `build`, `source` and `scratch`. */
#define HW_BUNDLE_ROOT "/unskip0bundle0root"

gboolean hw_target_is_batch(const HwTarget *target);

typedef struct {
    GPtrArray *run;      /* a program that has to exist or "", the directory, NAME=value..., "--", the command */
    GPtrArray *clean_up; /* the same, for what has to run after it; empty if nothing does */
    GString *flags;      /* to be written to the file `flags` in the scratch directory first, unless it is empty */
} HwWords;

/* The job is used up by this. */
HwWords hw_batch_words(HwJob *job);
void hw_words_clear(HwWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HwWords, hw_words_clear)

/* How a runner's names are built, as data by which a script can find tests in a program's answers. */
typedef struct {
    const char *joint;      /* between a suite's name and its test's */
    const char *separators; /* the characters between the fields of an instance's name */
    /* A line for each form of that name: a glob, a space, and its test's name, in which $1 is the first field. */
    const char *forms;
    const char *off_mark; /* begins the name of a disabled test or suite */
    const char *joiner;   /* between the names that a whole run leaves out */
    const char *indent;   /* in a listing, before a name that continues the last line without it */
    const char *remark;   /* in a listing, before what is no part of the name */
} HwNaming;

/* How to watch a suite's program. Each may be NULL, and the lists are ended by NULL. */
typedef struct {
    const char *heartbeat;    /* output that starts the timeout afresh */
    const char *const *marks; /* of the lines to keep from output that is too long */
    const char *const *unset; /* variables not to inherit */
    const HwNaming *naming;
    gboolean lists_twice; /* a list job has to run as its `second_try` too */
} HwManner;

HwManner hw_batch_manner(const HwSuite *suite);

/* The marks that hold for every program on the target: those of sanitizers, and of a backend that did not start. */
GStrv hw_batch_signs(const HwTarget *target);

typedef struct {
    const char *bytes;
    gsize length;
} HwBytes;

/* What a script kept of one run. */
typedef struct {
    gboolean missing, timed_out;
    int status;
    double seconds;
    HwBytes output, report, hits;
    HwBytes marked; /* the marked lines of all output, if `output` lacks its middle */
} HwKept;

/* Fills in the job's results. `second` is a list job's second try, or NULL. */
void hw_batch_read(HwJob *job, const HwKept *first, const HwKept *second);

/* Maps "build/x" and "source/x" to paths on this machine, for all that the target's suites need. */
GHashTable *hw_batch_files(const HwTarget *target, const GPtrArray *suites, const HwDirectories *directories,
                           GError **error);

typedef struct {
    const HwTarget *target;
    char *bundle, *results; /* directories */
    char *trouble;          /* how `submit` ended, unless it ended well */
} HwSubmission;

/* Runs `submit` in `directory` for each HwSubmission, as many of a target at once as it has slots. */
void hw_batch_submit(GArray *submissions, const char *directory);
