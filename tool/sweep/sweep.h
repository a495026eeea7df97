/* One sweep over a commit: scan, then plan and execute until no job is left, then judge.
 *
 * Calling sequence: sweep_new, sweep_run, sweep_record, sweep_free. A target that fails does not make these fail: its
 * findings become unproven, and `degraded` is set. */
#pragma once
#include "tool/model/trend.h"
#include "tool/scan/scan.h"
#include "tool/sweep/batch/exchange.h"

typedef struct {
    const GPtrArray *paths; /* relative to the root */
    gboolean fresh, annotate;
    gboolean confirm;     /* build and run the cleanup itself */
    GHashTable *declined; /* id -> why it is not to be proposed again, or NULL */
    Exchange exchange;
    const char *test;    /* in place of the findings under `paths`: a test to run as it stands. Or NULL. */
    GHashTable *resting; /* ids that are probed and not run, or NULL */
    Trend **trend;       /* gets the trend under `paths`, or is NULL */
    double max_minutes;  /* of device time; 0 is no limit */
} SweepOptions;

typedef struct {
    Workspace *workspace;
    SweepInput *input;
    GPtrArray *decisions; /* one for each finding under the paths, sorted; NULL while an exported sweep waits */
    GPtrArray *edits;     /* FileEdit */
    gboolean degraded;
    Ledger *ledger;

    /* Private. */
    gboolean fresh;
    Exchange exchange;
    Scan *scan;
    Probes *probes;
    Record *record;
    Executor *executor;
} Sweep;

/* The workspace has to have its commit set, and outlives the sweep. What the build systems tell is added to `config`.
 */
Sweep *sweep_new(Config *config, Workspace *workspace, const SweepOptions *options, GError **error);
gboolean sweep_run(Sweep *sweep, GError **error);

/* Stores the verdicts, each as the JSON text that `describe` gives, and ends the sweep unless a target failed.
 * Without `describe`, only the failures that later sweeps have to know of are stored. */
gboolean sweep_record(Sweep *sweep, char *(*describe)(const Decision *), GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Whether the finding was left for the next sweep, so that its decision says nothing of it. */
gboolean sweep_left_out(const Sweep *sweep, const char *id);

/* The decisions on the findings that an edit changes. */
GPtrArray *sweep_decisions_of(const Sweep *sweep, const FileEdit *edit);

/* Scans the files of a commit, less those that the configuration excludes. */
Scan *sweep_scan_commit(const Config *config, const Repo *repo, const git_oid *commit, GError **error);
