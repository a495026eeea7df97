/* What a test source is taught by the headers that it includes: the project's own macros and helpers.
 *
 * The build's search path is unknown, so a header is looked for beside its includer and in each directory above that.
 * Only those are read that lie beside it, or whose path speaks of tests, helpers or macros. Any thread may ask. */
#pragma once
#include "tool/model/learned_rules.h"

typedef struct Headers Headers;

/* A file's bytes by its path from the root, or NULL. Never called by two threads at once. */
typedef GBytes *(*HeaderReader)(const char *path, gpointer data);

/* Reads from the directory whose path is `root`. */
GBytes *headers_read_file(const char *path, gpointer root);

Headers *headers_new(const Rules *rules, HeaderReader read, gpointer data);
void headers_free(Headers *headers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, headers_free)

/* The lessons of all that a source includes. `headers` may be NULL. */
LearnedRules *headers_teach(Headers *headers, const char *path, const char *text, gsize length);

/* The paths at which a source's or header's own includes were looked for, whether or not a file is there; NULL if they
 * were not followed. Ask it once no thread scans any more. */
const GPtrArray *headers_consulted(const Headers *headers, const char *path);
