/* One sweep over a commit: scan, then plan and execute until no job is left, then judge.
 *
 * Calling sequence: sweep_new, sweep_run, sweep_record, sweep_free. A target that fails does not make these fail: its
 * findings become unproven, and `degraded` is set. */
#pragma once
#include "tool/model/trend.h"
#include "tool/scan/scan.h"
#include "tool/sweep/batch/exchange.h"
#include "tool/sweep/look/look.h"

typedef struct {
    const GPtrArray *paths; /* relative to the root */
    gboolean fresh, annotate;
    gboolean confirm;     /* build and run the cleanup itself */
    GHashTable *declined; /* id -> why it is not to be proposed again, or NULL */
    Exchange exchange;
    const char *test;      /* in place of the findings under `paths`: a test to run as it stands. Or NULL. */
    GHashTable *resting;   /* ids that are probed and not run, or NULL */
    Trend **trend;         /* gets the trend under `paths`, or is NULL */
    const LookOrder *look; /* in place of the findings: a look at the tests under `paths`. Or NULL. */
    GHashTable *only;      /* the ids of the findings that are tried, whatever holds them; NULL for all */
    gboolean measures;     /* only what those tolerances need on these targets is of interest */
    guint trips;           /* that earlier sweeps of this process have made or taken in; with any, none is resumed */
    double max_minutes;    /* of device time; 0 is no limit */
} SweepOptions;

typedef struct {
    Workspace *workspace;
    SweepInput *input;
    GPtrArray *decisions; /* one for each finding under the paths, sorted; NULL while an exported sweep waits */
    GPtrArray *edits;     /* FileEdit */
    GArray *seen;         /* SeenTest: the enabled tests that fail; of a look, all that it ran */
    gboolean degraded;
    gboolean unbuilt; /* sweep_run has failed because the commit does not build */
    Ledger *ledger;

    /* Private. */
    gboolean fresh;
    Exchange exchange;
    Look look;
    Scan *scan;
    Probes *probes;
    Record *record;
    Executor *executor;
} Sweep;

/* The workspace has to have its commit set, and outlives the sweep. What the build systems tell is added to `config`.
 */
Sweep *sweep_new(Config *config, Workspace *workspace, const SweepOptions *options, GError **error);
gboolean sweep_run(Sweep *sweep, GError **error);

/* In its place: takes the observations of the same sweep from an earlier process, which has ended it. */
gboolean sweep_replay(Sweep *sweep, const json_t *snapshot, GError **error);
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
