/* The past versions of every file, from one walk down the first parents. Only trees are read.
 *
 * A commit is known by its depth: how many commits back it is from where the walk starts. */
#pragma once
#include "tool/git/repo.h"

/* Less than any depth. */
enum { DEPTH_NEVER = -2, DEPTH_UNCOMMITTED = -1 };

typedef struct {
    git_oid commit; /* the commit that brought this version */
    git_oid blob;
    int depth;
    const char *path;
} FileVersion;

/* A file, from the commit that added it to the one that deleted it. */
typedef struct {
    GArray *versions; /* FileVersion, newest first */
    int deleted;      /* a depth, or DEPTH_NEVER */
    gboolean whole;   /* FALSE if the clone's history ends before the file's does */
    gboolean renamed; /* it was deleted by a rename, and history_follow has given its versions to the new name */
} FileHistory;

/* A file that a commit changed or deleted, and what it was before. */
typedef struct {
    FileHistory *file;
    git_oid blob;
    const char *path;
} Replaced;

typedef struct {
    git_oid id;
    gint64 time;
    gboolean is_merge;
    GArray *replaced; /* Replaced */
} PastCommit;

typedef struct {
    GArray *commits;  /* PastCommit, by depth */
    GPtrArray *files; /* FileHistory, with the deleted ones */
    gboolean whole;   /* the walk reached the first commit */

    /* Private. */
    const Repo *repo;
    GStringChunk *paths;
    GHashTable *present;    /* path -> FileHistory */
    GHashTable *deletions;  /* "depth:blob" -> GQueue of the FileHistories that ended so */
    GHashTable *signatures; /* FileHistory -> git_hashsig of its last version */
} History;

History *history_read(const Repo *repo, const git_oid *start);
void history_free(History *history);

/* The history of a file of the starting commit, extended through its renames. It is empty if there is no such file. */
FileHistory *history_follow(History *history, const char *path);

const PastCommit *history_commit(const History *history, int depth);
