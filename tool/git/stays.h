/* Scans each version of a file, to learn from when until when each workaround stood in it. */
#pragma once
#include "tool/git/likeness.h"
#include "tool/git/removal.h"

/* A time for which a workaround kept one value. One that is no tolerance has a single phase. */
typedef struct {
    const FileVersion *since;
    double number;
    char *fingerprint;  /* in that version */
    git_oid written_in; /* that version's commit, or the one behind it if that is a merge: see merges.h */
} Phase;

typedef struct Stay Stay;

/* One workaround's time in one file, however it was respelled. */
struct Stay {
    const char *path;       /* the file's last */
    Finding *finding;       /* if it is one of the present findings */
    int began, ended;       /* depths, which may be DEPTH_UNCOMMITTED and DEPTH_NEVER */
    gboolean began_earlier; /* it may have, before the history that the clone holds */
    GArray *phases;         /* newest first */
    /* An entry's text was there before it began, or after it ended: perhaps in a list whose name no rule knows. */
    gboolean spelled_before, spelled_after;
    Likeness *first, *last;
    gboolean is_design; /* a bound that gave no excuse and was never raised, and so no workaround */

    /* Set by lineage.c. */
    const Stay *origin; /* where it was moved or copied from */
    gboolean is_copy, moved_on;
};

/* A file whose versions are read. */
typedef struct {
    const FileHistory *history;
    const GPtrArray *findings; /* its present ones; NULL if none was asked about */
    GPtrArray *stays;          /* NULL until it is read */
    gboolean whole;            /* no version was missing */
} Track;

/* Is shown the versions of a track with findings, from the newest on. `successors` maps the findings of `snapshot` to
 * those of `next`, the version after it. Several threads may call it, each for another track. */
typedef void (*SnapshotVisitor)(const Track *track, const Snapshot *snapshot, const Snapshot *next,
                                GHashTable *successors, gpointer data);

typedef struct {
    const Repo *repo;
    const Rules *rules;
    LearnedRules *taught; /* for files without present findings, whose headers are not read */
    SnapshotVisitor visit;
    gpointer data;
} PastReader;

Track *track_new(const FileHistory *history, const GPtrArray *findings);
void track_read(Track *track, const PastReader *reader);
void track_free(Track *track);

/* NULL if `bytes` is, or if they cannot be lexed. */
Scan *past_scan(const PastReader *reader, const char *path, GBytes *bytes);
