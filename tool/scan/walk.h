/* Scans the files under a directory with several threads. Symbolic links and nested repositories are not entered. */
#pragma once
#include "tool/scan/cache.h"

typedef struct {
    const char *root;
    const GPtrArray *paths; /* relative to the root; "" is the root itself */
    char *const *exclude;   /* globs */
    guint threads;
    /* Whether git ignores a path (a directory's ends in `/`), or NULL. Never called by two threads at once. */
    gboolean (*is_ignored)(const char *path, gpointer data);
    gpointer data;
    gboolean shallow;       /* do not enter subdirectories */
    Cache *cache;           /* or NULL */
    gboolean without_sites; /* the findings need none, so the cache can give them, and no tokens are kept */
} Walk;

Scan *walk_scan(const Rules *rules, const Walk *walk, GError **error);

/* As many of the wanted threads as fit under the limits on this process's memory, and at least one. */
guint walk_threads(guint wanted);
