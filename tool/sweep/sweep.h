/* One sweep over a commit: scan, probe build, trials, verdicts, and for `fix` the confirming build.
 *
 * Calling sequence: sweep_new, sweep_verify, optionally sweep_confirm, sweep_record, sweep_free. A target that fails
 * does not make these fail: its findings become unproven, and `degraded` is set. */
#pragma once
#include "tool/project/workspace.h"
#include "tool/scan/scan.h"
#include "tool/sweep/ledger.h"

typedef struct {
    const GPtrArray *paths; /* relative to the root */
    gboolean fresh, annotate;
    GHashTable *declined; /* id -> why it is not to be proposed again, or NULL */
} SweepOptions;

/* One file of the cleanup. */
typedef struct {
    const char *path;
    GBytes *before, *after;
    GPtrArray *findings; /* those that were removed, tightened or annotated */
} FileEdit;

typedef struct {
    const Config *config;
    SweepOptions options;
    Workspace *workspace;
    Ledger *ledger;
    HwLab *lab;
    Scan *scan;
    GPtrArray *findings; /* those under the paths, sorted */
    GPtrArray *edits;    /* FileEdit, after sweep_confirm */
    gboolean degraded;
    char *pinned;          /* the SDK version that the commit pins, or NULL */
    GPtrArray *cells;      /* Cell */
    GPtrArray *candidates; /* Candidate */
    GPtrArray *builds;     /* the Builds that the cells need */
} Sweep;

/* The workspace has to have its commit set, and outlives the sweep. */
Sweep *sweep_new(const Config *config, Workspace *workspace, const SweepOptions *options, GError **error);
gboolean sweep_verify(Sweep *sweep, GError **error);
gboolean sweep_confirm(Sweep *sweep, GError **error);

/* Stores the verdicts, each as the JSON text that `describe` gives, and ends the sweep unless a target failed. */
gboolean sweep_record(Sweep *sweep, char *(*describe)(const Finding *), GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Scans the files of a commit, less those that the configuration excludes. */
Scan *sweep_scan_commit(const Config *config, const Repo *repo, const git_oid *commit, GError **error);
