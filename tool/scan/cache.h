/* What earlier scans of a working tree found, by file. It is kept in the user's cache directory.
 *
 * Calling sequence: cache_new, cache_await; then from any thread cache_recall for each file, cache_note_header before a
 * header is read, and cache_keep for each file that had to be scanned; then cache_save. Nothing here can fail: a cache
 * that is damaged, or was made by another unskip or with other rules, is an empty one. */
#pragma once
#include "tool/scan/scan.h"

typedef struct Cache Cache;

/* Whether a scan of the tree has left a cache, however good. */
gboolean cache_exists(const char *root);

/* `settings` is a hash of the configuration and the rule packs. With `needs_sites`, no finding is recalled, which
 * still spares all the files that have none. */
Cache *cache_new(const char *root, const Rules *rules, guint64 settings, gboolean needs_sites);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

/* The cache is read in the background, until this returns. */
void cache_await(Cache *cache);

/* Adds what was found in the file to `into`, if that still holds. */
gboolean cache_recall(Cache *cache, const char *path, Scan *into);

void cache_note_header(Cache *cache, const char *path);

/* A ScanListener. */
void cache_keep(const char *path, const Scan *found, gpointer cache);

/* Forgets the files under `walked` that were not asked for, and writes the cache if it has changed. */
void cache_save(Cache *cache, const Headers *headers, const GPtrArray *walked);
