#include "tool/project/leftovers.h"

#include "hw/process.h"
#include <string.h>
#include <unistd.h>

/* Returns whether to go into a directory. */
typedef gboolean (*Visitor)(const char *path, gpointer data);

typedef struct {
    GHashTable *marked;
    gboolean any;
} Removal;

static void walk(const char *directory, Visitor visit, gpointer data)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);

        if (!g_str_equal(name, ".git") && visit(path, data) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            walk(path, visit, data);
    }
}

static void walk_all(const Workspace *workspace, Visitor visit, gpointer data)
{
    walk(workspace->directories.source, visit, data);
    walk(workspace->directories.builds, visit, data);
}

static char *mark_file(const Workspace *workspace)
{
    return g_build_filename(workspace->repo->state, "built-files", NULL);
}

static gboolean note(const char *path, gpointer list)
{
    g_string_append_len(list, path, (gssize)strlen(path) + 1);
    return TRUE;
}

gboolean leftovers_mark(const Workspace *workspace, GError **error)
{
    g_autofree char *file = mark_file(workspace);
    g_autoptr(GString) list = g_string_new(NULL);

    note(workspace->repo->state, list);
    walk_all(workspace, note, list);
    return g_file_set_contents_full(file, list->str, (gssize)list->len, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static gboolean remove_unmarked(const char *path, gpointer data)
{
    Removal *removal = data;

    if (g_hash_table_contains(removal->marked, path))
        return TRUE;
    hw_remove_tree(path);
    removal->any = TRUE;
    return FALSE;
}

gboolean leftovers_remove(const Workspace *workspace)
{
    g_autofree char *file = mark_file(workspace);
    g_autofree char *list = NULL;
    g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);
    Removal removal = {marked, FALSE};
    gsize length = 0;

    /* In a repository that was moved, the mark says nothing. */
    if (!g_file_get_contents(file, &list, &length, NULL) || !g_str_equal(list, workspace->repo->state))
        return FALSE;
    for (char *path = list; path < list + length; path += strlen(path) + 1)
        g_hash_table_add(marked, path);
    walk_all(workspace, remove_unmarked, &removal);
    return removal.any;
}

void leftovers_forget(const Workspace *workspace)
{
    g_autofree char *file = mark_file(workspace);

    unlink(file);
}
