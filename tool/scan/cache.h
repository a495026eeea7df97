/* What earlier scans of a working tree found, by file. It is kept in the user's cache directory.
 *
 * Calling sequence: cache_new; then from any thread cache_recall for each file, cache_note_source or cache_note_header
 * before a file is read, and cache_keep for each file that had to be scanned; then cache_close and cache_save.
 * Nothing here can fail: a cache that is damaged, or was made by another unskip or with other rules, is an empty one.
 */
#pragma once
#include "tool/scan/scan.h"
#include <sys/stat.h>

typedef struct Cache Cache;

/* `settings` is a hash of the configuration and the rule packs. */
Cache *cache_new(const char *root, const Rules *rules, guint64 settings);
void cache_free(Cache *cache);

/* Reads the cache, unless that has been done, and tells whether it holds anything. cache_recall does so by itself. */
gboolean cache_load(Cache *cache);

/* Adds what was found in the file to `into`, if that still holds. Findings come without their sites, so a caller
 * may ask for only the files that have none. */
gboolean cache_recall(Cache *cache, const char *path, gboolean with_findings, Scan *into);

void cache_note_source(Cache *cache, const char *path, const struct stat *status);
/* Tells whether a file is there. */
gboolean cache_note_header(Cache *cache, const char *path);
/* A header that is there could not be read, so the next scan takes it for changed. */
void cache_note_unread(Cache *cache, const char *path);
void cache_keep(Cache *cache, const char *path, const Scan *found);

/* Forgets the files under `walked` that were not asked for, and takes the headers. */
void cache_close(Cache *cache, Headers *headers, const GPtrArray *walked);
/* Writes it, if it has changed. */
void cache_save(const Cache *cache);
