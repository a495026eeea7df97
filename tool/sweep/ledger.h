/* The ledger: every run and verdict, in SQLite under the git directory. tool/docs/ledger.md gives the format. */
#pragma once
#include "hw/hw.h"

typedef struct Ledger Ledger;

/* How one test fared in one process. The names in `outcome_names` are stored, so they never change. */
typedef enum {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_FAILED_SHARED, /* on its first run, in a process with other tests */
    OUTCOME_SKIPPED,
    OUTCOME_ABSENT,
    OUTCOME_UNREACHED, /* it passed without reaching its probe */
    OUTCOME_HOLLOW,    /* it passed without checking anything */
    OUTCOME_UNCLEAR,
    OUTCOME_DOWN, /* the target failed; never stored */
} Outcome;

extern const char *const outcome_names[];

typedef struct {
    const char *trial; /* a hash of everything that decides the outcome */
    const char *finding, *test, *setting;
    Outcome outcome;
    guint cases;
    const char *detail;
    const char *labels; /* of the probes it reached, separated by spaces */
} Run;

Ledger *ledger_open(const char *directory, GError **error);
void ledger_close(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_close)

/* Writes take no error; the first failure is kept, and this reports it. */
gboolean ledger_check(const Ledger *ledger, GError **error);

/* With `fresh`, no earlier run is reused, now or later. */
void ledger_begin_sweep(Ledger *ledger, const char *commit, gboolean fresh);
void ledger_end_sweep(Ledger *ledger);

/* Writes between these two are stored together or not at all. */
void ledger_begin(Ledger *ledger);
void ledger_commit(Ledger *ledger);

/* Stores a process; the runs added after it belong to it. */
void ledger_add_launch(Ledger *ledger, const HwJob *job, const char *sdk);
void ledger_add_run(Ledger *ledger, const Run *run);

/* Visits the trial's reusable runs in order: those of a sweep that was cut short, and with `identified` all. */
void ledger_replay(Ledger *ledger, const char *trial, gboolean identified, void (*visit)(const Run *, gpointer),
                   gpointer data);

void ledger_add_verdict(Ledger *ledger, const char *finding, const char *json, gboolean flaky);
gboolean ledger_was_flaky(Ledger *ledger, const char *finding);

/* The latest verdicts, as JSON texts, of the findings whose id begins with `prefix`. */
GPtrArray *ledger_find_verdicts(Ledger *ledger, const char *prefix);

/* Equal runs of a finding, counted together. */
typedef struct {
    guint sweep, count;
    const char *date, *target, *device, *sdk, *test, *setting, *outcome, *detail, *command, *log;
} RunGroup;

void ledger_each_run(Ledger *ledger, const char *finding, void (*visit)(const RunGroup *, gpointer), gpointer data);
