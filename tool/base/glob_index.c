#include "tool/base/glob_index.h"

#include "tool/base/text.h"
#include <string.h>

typedef struct {
    guint position;
    char *const *globs;
    gconstpointer item;
} Entry;

struct GlobIndex {
    GPtrArray *entries;
    GHashTable *by_path; /* an interned path -> the Entries that spell it */
    GPtrArray *others;   /* those that have to be tried */
};

GlobIndex *glob_index_new(void)
{
    GlobIndex *index = g_new0(GlobIndex, 1);

    *index = (GlobIndex){g_ptr_array_new_with_free_func(g_free), lists_new(), g_ptr_array_new()};
    return index;
}

void glob_index_free(GlobIndex *index)
{
    g_ptr_array_unref(index->entries);
    g_hash_table_unref(index->by_path);
    g_ptr_array_unref(index->others);
    g_free(index);
}

void glob_index_add(GlobIndex *index, char *const *globs, gconstpointer item)
{
    Entry *entry = g_memdup2(&(Entry){index->entries->len, globs, item}, sizeof *entry);
    gboolean is_plain = *globs != NULL;

    g_ptr_array_add(index->entries, entry);
    for (char *const *glob = globs; *glob; glob++)
        is_plain &= !strpbrk(*glob, "*?[\\");
    if (!is_plain)
        g_ptr_array_add(index->others, entry);
    for (char *const *glob = globs; is_plain && *glob; glob++)
        lists_add(index->by_path, intern(*glob), entry);
}

static int compare_positions(gconstpointer a, gconstpointer b)
{
    return (int)(*(const Entry *const *)a)->position - (int)(*(const Entry *const *)b)->position;
}

GPtrArray *glob_index_find(const GlobIndex *index, const char *path)
{
    const GPtrArray *spelling = lists_get(index->by_path, intern(path));
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    GPtrArray *items = g_ptr_array_new();

    EACH (Entry, entry, spelling)
        g_ptr_array_add(found, entry);
    EACH (Entry, entry, index->others)
        if (!*entry->globs || text_matches_glob(entry->globs, path))
            g_ptr_array_add(found, entry);
    g_ptr_array_sort(found, compare_positions);
    EACH (const Entry, entry, found)
        if (!entry_index || entry != found->pdata[entry_index - 1])
            g_ptr_array_add(items, (gpointer)entry->item);
    return items;
}
