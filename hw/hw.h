/* Runs tests on targets and says what happened. It knows nothing of findings or git.
 *
 * Calling sequence: hw_watchdog_start; hw_lab_new; then hw_lab_submit and hw_lab_next in any mix, with hw_lab_refresh
 * after each build; hw_lab_free; hw_watchdog_stop. A job that could not be run comes back with `failure` set, and that
 * is never a test result. */
#pragma once
#include "hw/watchdog.h"
#include "tool/base/text.h"

typedef struct {
    char *name, *build, *transport;
    char **tags, **env, **wrapper;
    char **writable; /* paths outside the sandbox to which its tests on this machine may write */
    char **devices;
    guint slots;
    char *identify, *reset;
    char **libraries;        /* that its tests have to load: "NAME", "NAME|OTHER", or either with " for TESTS" */
    char **backend_down;     /* texts by which a test's output says that a backend did not start */
    char *guard, *skip_with; /* how source code can tell it from other targets; hw/ does not read them */
    gboolean is_added;       /* by unskip, and not written in a configuration; likewise */
    const char *release;     /* of the SDK, if it stands for one; likewise */
    const char *condition;   /* the platform of a comment that it was added for, or NULL; likewise */
    char *os, *dir;
    char **deploy, **options;
    char *partition, *constraint, *gres;
    guint start_timeout;
    char *submit;
    double max_minutes;
} HwTarget;

/* A command that sets up or cleans up a fixture. It runs on the device, as the tests do. */
typedef struct {
    char *name, *workdir;
    char **emulator, **command, **env;
} HwStep;

typedef struct {
    char *name, *runner;
    char **files;
    char *provider;
    char **command, **args;
    char **subcommand; /* the words by which a program is told to run its tests; its framework never sees them */
    char *ran;
    char **cases; /* names, or globs of files that are named for them; may be NULL. hw/ does not read them. */
    char **targets;
    char *workdir;
    char **deploy, **data;
    char **env, **launcher;
    double timeout; /* for one test, in place of the job's; or 0 */

    /* Only a build system gives these. Each may be NULL, and the lists are ended by NULL. */
    char *program;         /* its name in the build system */
    gboolean unregistered; /* the build system starts no test of that program */
    char *launch; /* the test that the build system leaves out or forgives, if the suite stands for that alone */
    char *obstacle, *help; /* why it proves nothing, as when a script starts its program, and what would help */
    char **emulator;       /* runs the program on this machine, unless the target has a wrapper */
    HwStep **set_up, **clean_up;
} HwSuite;

/* Whether the word names a program that starts another once for each rank, as mpiexec does. */
gboolean hw_starts_ranks(const char *word);

/* What is wrong with the settings, and at which key; NULL if nothing is. */
char *hw_target_check(const HwTarget *target, const char **key);
char *hw_suite_check(const HwSuite *suite, const char **key);

gboolean hw_suite_runs_on(const HwSuite *suite, const HwTarget *target);

/* Whether the suite's program lists its tests, runs them all when none is chosen, and names them in hits. */
gboolean hw_suite_lists(const HwSuite *suite);

/* The name under which a runner that lists nothing runs all of its cases, and names the `failed`; NULL if it cannot. */
const char *hw_suite_all_cases(const HwSuite *suite);
/* Whether its tests draw their inputs from a seed that is new in each run, unless a job has `same_inputs`. */
gboolean hw_suite_draws_inputs(const HwSuite *suite);

/* The filter by which the suite's own command bounds a whole run, or NULL. */
const char *hw_suite_filter(const HwSuite *suite, const HwTarget *target);

typedef enum { HW_WORD_OTHER, HW_WORD_CHOOSES, HW_WORD_REPORTS } HwWordRole;

/* Whether an argument of a runner's program chooses tests, or only says how they are reported or repeated. `previous`
 * is the argument before it, or "". */
HwWordRole hw_word_role(const char *runner, const char *word, const char *previous);
/* The same for NAME=value. If that chooses tests, `*word` is the argument that does so too, interned. */
HwWordRole hw_variable_role(const char *runner, const char *pair, const char **word);

/* The line in which CTest says how a test ended. It has passed unless `skipped` or `failed` takes part. */
#define HW_CTEST_RESULT                                                                                                \
    "^ *\\d+/\\d+ Test +#\\d+: (?<name>.+?) \\.+(?: +Passed|\\*\\*\\*(?:(?<skipped>Skipped|Not Run \\(Disabled\\))|"   \
    "(?<failed>\\S.*?(?= +\\d+\\.\\d+ sec|$)))).*"
/* Adds the tests that any runner's framework names as failed in its usual output, as interned texts. */
void hw_add_failed_tests(const char *output, GPtrArray *tests);
/* Whether its tests run on this machine, and are started as they would be without unskip. */
gboolean hw_target_is_local(const HwTarget *target);

/* How many bytes of test names one process takes; 0 if it runs one test only. */
gsize hw_batch_bytes(const HwTarget *target, const HwSuite *suite);

typedef enum {
    HW_UNKNOWN, /* the process ended without telling */
    HW_PASSED,  /* every instance passed, by the report; the exit status is the job's */
    HW_FAILED,
    HW_SKIPPED,
    HW_ABSENT,   /* the program ran no test of this name */
    HW_VANISHED, /* the process exited with 0 but did not show that the test ran to its end */
} HwOutcome;

/* The detail of a case that failed for want of an operator. Its runner goes on after that, and ends well. */
#define HW_NOT_IMPLEMENTED "Not implemented"

typedef struct {
    HwOutcome outcome;
    guint cases;    /* instances that ran */
    double seconds; /* 0 if the runner does not tell */
    char *detail;
    char *test;         /* in a whole run, the test of which this is an instance */
    GPtrArray *failed;  /* else its instances that failed, if it has any under other names; may be NULL */
    GString *output;    /* the beginning and end of its own, if the runner tells tests apart; or NULL */
    char *backend_down; /* what shows that its backend did not do the work, so that `outcome` says nothing; or NULL */
} HwResult;

/* A line of the hits file. Without a name from the program, `test` and `instance` are empty. */
typedef struct {
    char *label, *test, *instance;
} HwHit;

/* The labels by which a program says that it watches for the target's `libraries`, and that it has loaded one. */
#define HW_LABEL_WATCHING "loads-watched"
#define HW_LABEL_LOADED "loaded:"

typedef enum {
    HW_JOB_TESTS,
    HW_JOB_WHOLE, /* all that the suite's command runs, less `tests` */
    HW_JOB_LIST,
    HW_JOB_IDENTIFY,
} HwJobKind;

/* A listing maps each test to a GPtrArray of its instances' names. */
GHashTable *hw_listing_new(void);
void hw_listing_add(GHashTable *listing, const char *test, const char *instance);

typedef struct {
    HwJobKind kind;
    const HwTarget *target;
    const HwSuite *suite;   /* NULL to identify */
    GPtrArray *tests;       /* names without instance parts, such as Suite.Name */
    GPtrArray *env;         /* NAME=value */
    gboolean with_disabled; /* run tests whose name disables them */
    gboolean same_inputs;   /* as in every other job that has this set */
    guint shuffle;          /* a seed for the order of the tests and for their inputs; 0 leaves both as they are */
    gboolean loaded;        /* the device's processors are kept busy meanwhile */
    gboolean keeps_choice;  /* a listing has only what the suite's own filter would run, if nothing were disabled */
    int device;             /* the only device to run on, or -1 */
    double timeout;         /* seconds for one test */
    GHashTable *listing;    /* made by a list job, and used by others if given */
    gboolean second_try;    /* of a list job; hw/ sets it */
    gpointer data;
    /* Called from another thread as each test begins, and with a NULL name as the process ends. May be NULL. */
    void (*on_test)(gconstpointer job, const char *name);

    char *failure;
    gboolean reached; /* the device answered, so a failure is the suite's */
    gboolean timed_out;
    int status;        /* 128 plus the number for a signal */
    char *output;      /* its beginning and end */
    char *device_name; /* where it ran */
    char *command;     /* a shell command that runs it again on that device */
    double seconds;
    char *kept_lines;       /* hw/kept_lines.h */
    GPtrArray *sections;    /* likewise */
    char *sanitizer_report; /* one that belongs to no test */
    char *stray_sign;       /* a line outside any test that says that a backend did not start */
    GHashTable *results;    /* name -> HwResult: for every one of `tests`, or for each instance of a whole run */
    const char *ended_in;   /* the result of the test in which the process died, or NULL */
    guint begun;            /* how many tests `on_test` was told of */
    guint strays;           /* instances that ran without being asked for */
    GHashTable *origins;    /* from a list job: test -> "file:line" */
    GPtrArray *hits;        /* HwHit */
    gboolean hits_cut;      /* there were too many to read */
    guint cut_off;          /* earlier tries in which the device was lost while it ran */
    guint devices_lost;
} HwJob;

HwJob *hw_job_new(HwJobKind kind, const HwTarget *target, const HwSuite *suite, double timeout);
void hw_job_free(HwJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HwJob, hw_job_free)

/* Whether the process ran to its end and exited with 0, with no sanitizer's report outside its tests. */
gboolean hw_job_is_clean(const HwJob *job);
/* Whether a signal or the timeout ended it. */
gboolean hw_job_was_killed(const HwJob *job);
/* How the process ended, such as "was killed by signal 11". */
char *hw_job_ending(const HwJob *job);
/* The names among the target's `libraries` that the process loaded; NULL if its program cannot tell. */
GPtrArray *hw_job_loaded(const HwJob *job);
/* Calls `on_test`. */
void hw_job_begin_test(HwJob *job, const char *name);

/* A copy of a log without a terminal's colour codes. */
char *hw_without_colours(const char *text);

typedef struct HwLab HwLab;

typedef struct {
    const char *source;  /* the tree that was built */
    const char *builds;  /* holds one directory for each build */
    const char *scratch; /* for reports on their way back */
    const char *sandbox; /* hw/sandbox.h */
} HwDirectories;

HwLab *hw_lab_new(const GPtrArray *targets, const GPtrArray *suites, const HwDirectories *directories);
void hw_lab_free(HwLab *lab);

/* Makes every device take the build's files again before its next job. */
void hw_lab_refresh(HwLab *lab);

/* Deletes what tests left in the sandbox and among the files that were sent to devices, and tells whether there was
 * any. No job may run. */
gboolean hw_lab_clean(HwLab *lab);

void hw_lab_submit(HwLab *lab, HwJob *job);
/* Waits for a job to end and hands it over; NULL when none is left. */
HwJob *hw_lab_next(HwLab *lab);

guint hw_target_devices(const HwTarget *target);
/* How many jobs the target's remaining devices run at once. */
guint hw_lab_capacity(HwLab *lab, const HwTarget *target);
/* Takes one message about a lost device, or NULL. */
char *hw_lab_take_notice(HwLab *lab);

/* A text that changes with the suite's program and the libraries that are deployed with it. */
char *hw_program_manifest(const HwTarget *target, const HwSuite *suite, const HwDirectories *directories);

/* A hash of all that decides a run: the settings and, unless `lab` is NULL, the program, the libraries deployed with
 * it, and how its backend is checked. The ledger finds failures by the hash of the settings, so that must not change.
 */
char *hw_lab_fingerprint(const HwLab *lab, const HwTarget *target, const HwSuite *suite);
