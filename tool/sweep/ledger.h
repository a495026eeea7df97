/* The ledger: every observation and verdict, in SQLite under the git directory. tool/docs/formats.md has its tables.
 */
#pragma once
#include "hw/hw.h"
#include "tool/model/observation.h"

typedef struct Ledger Ledger;

Ledger *ledger_open(const char *directory, GError **error);
void ledger_close(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_close)

/* Writes take no error; the first failure is kept, and this reports it. */
gboolean ledger_check(const Ledger *ledger, GError **error);

/* With `fresh`, no earlier run is reused, now or later. */
void ledger_begin_sweep(Ledger *ledger, const char *commit, gboolean fresh);
/* Also drops the output that nothing can use any more. */
void ledger_end_sweep(Ledger *ledger);

/* The number of the sweep, by which another process can go on with it. No earlier run is replayed there. */
gint64 ledger_sweep(const Ledger *ledger);
void ledger_continue_sweep(Ledger *ledger, gint64 sweep);

/* For a sweep that has taken over the runs of an earlier one, which must not count twice. */
void ledger_stop_replaying(Ledger *ledger);

/* Writes between these two are stored together or not at all. */
void ledger_begin(Ledger *ledger);
void ledger_commit(Ledger *ledger);

/* Stores a process with what it showed. `key` stands for all that decides its outcome, and is NULL if it is never
 * reused. `setup` stands for the tree and the cell. */
void ledger_add_launch(Ledger *ledger, const HwJob *process, const Observation *observation, const char *key,
                       const char *setup);

/* The next run with this key that an earlier sweep made, or NULL. Runs count if their sweep was cut short, and with
 * `identified` always. */
Observation *ledger_replay(Ledger *ledger, const char *key, gboolean identified);

/* Keeps a failure for later sweeps of the same setup. `kind` is REMARK_FLAKY or REMARK_DOUBT. */
void ledger_add_failure(Ledger *ledger, const char *setup, const char *finding, RemarkKind kind, const char *text);

void ledger_forget_failures(Ledger *ledger, const char *finding);

/* Hands over those failures, and the runs that went wrong in sweeps that were cut short. */
void ledger_recall(Ledger *ledger, const char *setup, const char *cell, gboolean identified,
                   void (*take)(Observation *, gpointer), gpointer data);

void ledger_add_verdict(Ledger *ledger, const char *finding, const char *json, gboolean flaky);
/* Makes the runs of a test that stand under one id those of a finding. */
void ledger_give_runs(Ledger *ledger, const char *from, const char *test, const char *finding);
gboolean ledger_was_flaky(Ledger *ledger, const char *finding);

/* The name of its latest verdict, interned, or NULL. */
const char *ledger_verdict(Ledger *ledger, const char *finding);

/* For thrift/reuse.h. Each is found by its key, unless a later sweep was `--fresh`. */
void ledger_add_need(Ledger *ledger, const char *finding, const char *cell, const char *key, const json_t *need);
json_t *ledger_need(Ledger *ledger, const char *finding, const char *cell, const char *key);
void ledger_forget_needs(Ledger *ledger, const char *finding);

/* A snapshot also lapses when a later trial fails, and after three days unless its targets were `identified`. */
void ledger_add_snapshot(Ledger *ledger, const char *key, const json_t *snapshot, gboolean identified);
gboolean ledger_has_snapshot(Ledger *ledger, const char *key);
json_t *ledger_snapshot(Ledger *ledger, const char *key);
void ledger_forget_snapshot(Ledger *ledger, const char *key);

/* What a finding's trials took on a cell, in the last sweep that made any. Its texts are interned. */
typedef struct {
    const char *target, *suite;
    const char *finding; /* "" for the whole program */
    gint64 sweep;
    double seconds;
    guint runs, tests;
} Time;

void ledger_each_time(Ledger *ledger, void (*visit)(const Time *, gpointer), gpointer data);

/* The release that `bisect` found to have mended a finding, interned; NULL where none is known, and to forget it. */
void ledger_set_mended_in(Ledger *ledger, const char *finding, const char *version);
const char *ledger_mended_in(Ledger *ledger, const char *finding);

/* The latest verdicts, as JSON texts, of the findings whose id begins with `prefix`. */
GPtrArray *ledger_find_verdicts(Ledger *ledger, const char *prefix);

/* Equal runs of a finding, counted together. */
typedef struct {
    guint sweep, count;
    const char *date, *target, *device, *sdk, *test, *setting, *purpose, *outcome, *detail, *command, *log;
} RunGroup;

void ledger_each_run(Ledger *ledger, const char *finding, void (*visit)(const RunGroup *, gpointer), gpointer data);
