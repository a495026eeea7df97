#include "tool/project/leftovers.h"

#include "hw/process.h"
#include "tool/project/build_info.h"
#include "tool/project/project.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns whether to go into a directory. `state` changes when a file is written to. */
typedef gboolean (*Visitor)(const char *path, const char *state, gpointer data);

typedef struct {
    const Workspace *workspace;
    GHashTable *marked; /* path -> state, of those that have not been seen again */
    gboolean any;
} Removal;

static void walk(const char *directory, Visitor visit, gpointer data)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        struct stat status;

        if (g_str_equal(name, ".git") || lstat(path, &status) != 0)
            continue;

        g_autofree char *state = S_ISREG(status.st_mode)
                                     ? g_strdup_printf("%jd %jd.%ld", (intmax_t)status.st_size,
                                                       (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec)
                                     : g_strdup("");

        if (visit(path, state, data) && S_ISDIR(status.st_mode))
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
    return g_build_filename(workspace->repo->state, "built-states", NULL);
}

static gboolean note(const char *path, const char *state, gpointer list)
{
    g_string_append_len(list, path, (gssize)strlen(path) + 1);
    g_string_append_len(list, state, (gssize)strlen(state) + 1);
    return TRUE;
}

/* People build in a directory of their checkout, so their tests open paths such as `../tests/data`. */
static void link_beside_builds(const Workspace *workspace, const char *sources)
{
    g_autoptr(GDir) entries = g_dir_open(sources, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(sources, name, NULL);
        g_autofree char *link = g_build_filename(workspace->directories.builds, name, NULL);

        if (symlink(path, link) != 0 && errno != EEXIST)
            return;
    }
}

/* A new build may take the name of one. */
static void remove_links(const Workspace *workspace)
{
    g_autoptr(GDir) entries = g_dir_open(workspace->directories.builds, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *link = g_build_filename(workspace->directories.builds, name, NULL);
        g_autofree char *target = g_file_read_link(link, NULL);

        if (target && strstr(target, "/" WORKSPACE_DIRECTORY "/"))
            unlink(link);
    }
}

gboolean leftovers_mark(const Workspace *workspace, GError **error)
{
    g_autofree char *file = mark_file(workspace);
    g_autoptr(GString) list = g_string_new(NULL);

    EACH (const Project, project, workspace->projects)
        link_beside_builds(workspace, project->source);
    link_beside_builds(workspace, workspace->directories.source);
    note(workspace->repo->state, "", list);
    walk_all(workspace, note, list);
    g_ptr_array_set_size(workspace->written, 0);
    return g_file_set_contents_full(file, list->str, (gssize)list->len, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

/* A test may run the build tool, which keeps records of its own. */
static void note_changed(const Workspace *workspace, const char *path)
{
    const char *in_source = path_below(workspace->directories.source, path);
    const char *in_builds = path_below(workspace->directories.builds, path);

    if (in_source)
        interned_add(workspace->written, intern(in_source));
    else if (in_builds && !pattern_in(PATTERN("/(?:\\.|CMakeFiles/|meson-|Testing/|build\\.ninja)"), in_builds))
        g_hash_table_add(workspace->spoiled, (gpointer)intern(path));
}

static gboolean remove_unmarked(const char *path, const char *state, gpointer data)
{
    Removal *removal = data;
    const char *marked = g_hash_table_lookup(removal->marked, path);

    if (!marked) {
        hw_remove_tree(path);
        removal->any = TRUE;
    } else if (g_str_equal(marked, state)) {
        g_hash_table_remove(removal->marked, path);
    }
    return marked != NULL;
}

gboolean leftovers_remove(const Workspace *workspace)
{
    g_autofree char *file = mark_file(workspace);
    g_autofree char *list = NULL;
    g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);
    Removal removal = {workspace, marked, FALSE};
    gsize length = 0;

    /* In a repository that was moved, the mark says nothing. */
    if (!g_file_get_contents(file, &list, &length, NULL) || !g_str_equal(list, workspace->repo->state))
        return FALSE;
    for (char *path = list; path + strlen(path) < list + length;) {
        char *state = path + strlen(path) + 1;

        g_hash_table_insert(marked, path, state);
        path = MIN(state + strlen(state) + 1, list + length);
    }
    walk_all(workspace, remove_unmarked, &removal);

    g_autoptr(GList) changed = g_list_sort(g_hash_table_get_keys(marked), (GCompareFunc)strcmp);

    for (const GList *path = changed; path; path = path->next)
        note_changed(workspace, path->data);
    return removal.any;
}

void leftovers_forget(const Workspace *workspace)
{
    g_autofree char *file = mark_file(workspace);

    unlink(file);
    remove_links(workspace);
}
