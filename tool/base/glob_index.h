/* Finds the items whose globs match a path, without trying each item. Most globs spell one path out. */
#pragma once
#include <glib.h>

typedef struct GlobIndex GlobIndex;

GlobIndex *glob_index_new(void);
void glob_index_free(GlobIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GlobIndex, glob_index_free)

/* The globs are as for text_matches_glob, and have to outlive the index. An item without any matches every path. */
void glob_index_add(GlobIndex *index, char *const *globs, gconstpointer item);

/* The items, in the order in which they were added. */
GPtrArray *glob_index_find(const GlobIndex *index, const char *path);
