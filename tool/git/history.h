/* The past versions of some files, from one walk down the first parents. Renames are followed. */
#pragma once
#include "tool/git/repo.h"

typedef struct {
    git_oid commit; /* the commit that brought this version */
    git_oid blob;
    guint depth; /* how many commits back that is */
} FileVersion;

typedef struct {
    GArray *versions; /* FileVersion, newest first */
    gboolean whole;   /* FALSE if the clone's history ends before the file's does */
} FileHistory;

/* Maps each of `paths` to its FileHistory. */
GHashTable *history_read(const Repo *repo, const git_oid *start, const GPtrArray *paths);
