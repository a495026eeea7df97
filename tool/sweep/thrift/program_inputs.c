#include "tool/sweep/thrift/program_inputs.h"

#include "tool/project/project.h"
#include "tool/scan/scan.h"
#include <string.h>

#define ABOUT_THE_PROJECT "README|CHANGE(?:S|LOG)|NEWS|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTING|CODEOWNERS"
#define PROSE_ENDINGS "md|markdown|rst|adoc|txt|png|jpe?g|svg|gif|pdf"
#define MENTION "(?<name>[\\w.+-]*\\.(?:" PROSE_ENDINGS ")|\\b(?:" ABOUT_THE_PROJECT ")[\\w.]*|\\.github)"

typedef struct {
    const char *path; /* interned */
    git_oid id;
    git_filemode_t mode;
} Entry;

static int add_entry(const char *directory, const git_tree_entry *entry, void *entries)
{
    if (git_tree_entry_type(entry) != GIT_OBJECT_TREE)
        g_array_append_vals(entries,
                            &(Entry){interned("%s%s", directory, git_tree_entry_name(entry)), *git_tree_entry_id(entry),
                                     git_tree_entry_filemode(entry)},
                            1);
    return 0;
}

static gboolean builds(const char *path)
{
    return pattern_in(PATTERN("\\A(?:CMakeLists\\.txt|meson(?:\\.build|_options\\.txt)|BUILD|(?:GNUm|[Mm])akefile|"
                              ".*\\.(?:cmake|bazel|bzl|mk|in|sh|ps1|bat))\\z"),
                      text_base_name(path));
}

static gboolean is_about_the_project(const char *path)
{
    return pattern_in(PATTERN("\\A(?:" ABOUT_THE_PROJECT ")(?:\\.(?:" PROSE_ENDINGS "))?\\z"), text_base_name(path));
}

/* Elsewhere, a file with such an ending may well be a test's data. */
static gboolean is_for_people(const char *path)
{
    return is_about_the_project(path) ||
           pattern_in(PATTERN("\\A(?:(?:docs?/.*|[^/]*)\\.(?:" PROSE_ENDINGS ")|\\.github/.*|\\.gitlab-ci\\.yml|"
                              "\\.gitignore|\\.mailmap)\\z"),
                      path);
}

/* In C++ a name has to end a string. One that is made at run time, as by "%s.txt", leaves its bare ending. */
static void add_mentions(const char *text, gsize length, gboolean is_cxx, GHashTable *names)
{
    const Pattern *pattern =
        is_cxx ? PATTERN("(?J)(?<![\\w.+-])(?:" MENTION "|(?<name>docs?)/?)\"|%\\w+(?<name>\\.\\w+)\"")
               : PATTERN("(?<![\\w.+-])" MENTION "\\b");
    Match match;

    for (guint at = 0; length && pattern_find(pattern, text, length, at, &match); at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");

        g_hash_table_add(names, (gpointer)intern(name));
    }
}

static GHashTable *mentions_in(const Workspace *workspace, const Config *config, const GArray *entries)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    g_autofree char *settings = NULL;

    if (config->file && g_file_get_contents(config->file, &settings, NULL, NULL))
        add_mentions(settings, strlen(settings), FALSE, names);
    EACH_IN (const Entry, entry, entries) {
        const gboolean is_cxx = scan_is_cxx(entry->path);
        g_autoptr(GBytes) bytes = is_cxx || builds(entry->path) ? repo_blob(workspace->repo, &entry->id) : NULL;

        if (bytes)
            add_mentions(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), is_cxx, names);
    }
    return names;
}

static gboolean is_mentioned(const char *path, GHashTable *names)
{
    const char *ending = strrchr(text_base_name(path), '.');

    return g_hash_table_contains(names, intern(text_base_name(path))) ||
           (!is_about_the_project(path) &&
            (g_hash_table_contains(names, interned("%.*s", (int)strcspn(path, "/"), path)) ||
             (ending && g_hash_table_contains(names, intern(ending)))));
}

static gboolean is_data(const Config *config, const char *path)
{
    EACH (const HwSuite, suite, config->suites)
        for (char **pattern = suite->data; *pattern; pattern++)
            if (g_str_equal(*pattern, ".") ||
                text_matches_glob((char *[]){*pattern, (char *)interned("%s/*", *pattern), NULL}, path))
                return TRUE;
    return FALSE;
}

/* Less those that no program reads. */
static GArray *entries_of(const Workspace *workspace, const SweepInput *input)
{
    g_autoptr(git_tree) tree = repo_tree(workspace->repo->git, &workspace->commit);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GHashTable) edited = g_hash_table_new(NULL, NULL);
    GArray *read = g_array_new(FALSE, FALSE, sizeof(Entry));

    git_tree_walk(tree, GIT_TREEWALK_PRE, add_entry, all);
    EACH (const Change, change, input->changes)
        g_hash_table_add(edited, (gpointer)intern(change->file));

    g_autoptr(GHashTable) names = mentions_in(workspace, input->config, all);
    EACH_IN (const Entry, entry, all)
        if (!is_for_people(entry->path) || builds(entry->path) || g_hash_table_contains(edited, entry->path) ||
            is_mentioned(entry->path, names) || is_data(input->config, entry->path))
            g_array_append_vals(read, entry, 1);
    return read;
}

static gboolean is_program_of(const Unit *unit, const Cell *cell)
{
    return unit->file && g_str_equal(text_base_name(unit->file), text_base_name(*cell->suite->command));
}

/* Adds the sources of the build system's test programs to `others`, and all that the cells' programs hold to `own`. */
static void sort_units(const Workspace *workspace, const Project *project, const GPtrArray *cells, GHashTable *own,
                       GHashTable *others)
{
    EACH (const Unit, unit, project->units) {
        gboolean is_own = FALSE;
        g_autoptr(GList) held = unit->holds ? g_hash_table_get_keys(unit->holds) : NULL;

        EACH (const Cell, cell, cells)
            is_own |= is_program_of(unit, cell);
        for (const GList *path = held; path && (is_own || !unit->runner); path = path->next)
            g_hash_table_add(own, (gpointer)intern(path->data));
        EACH (const char, source, unit->sources) {
            const char *path = path_below(workspace->directories.source, source);

            if (path && scan_is_cxx(path))
                g_hash_table_add(unit->runner && !is_own ? others : own, (gpointer)intern(path));
        }
    }
}

/* The sources that only other test programs than the cells' have. Nothing is known where a `command` builds one. */
static GHashTable *sources_of_others(const Workspace *workspace, const GPtrArray *cells)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    GHashTable *others = g_hash_table_new(NULL, NULL);

    EACH (const Cell, cell, cells) {
        const Project *project = project_find(workspace, cell->target->build);
        gboolean is_made = FALSE;

        for (guint i = 0; project && i < project->units->len; i++)
            is_made |= is_program_of(project->units->pdata[i], cell);
        if (!is_made)
            return others;
    }
    EACH (const Project, project, workspace->projects)
        sort_units(workspace, project, cells, own, others);

    g_autoptr(GList) paths = g_hash_table_get_keys(own);
    for (const GList *path = paths; path; path = path->next)
        g_hash_table_remove(others, path->data);
    return others;
}

/* A guess, which is good enough to leave a workaround where it is: another suite answers for this source alone. */
static gboolean is_another_suites(const Config *config, const HwSuite *own, const char *path)
{
    if (!*own->files || text_matches_glob(own->files, path) || !pattern_in(PATTERN("\\.c(?:c|pp|xx)\\z"), path))
        return FALSE;
    EACH (const HwSuite, suite, config->suites)
        if (text_matches_glob(suite->files, path))
            return TRUE;
    return FALSE;
}

/* `only` is the one cell among `cells`, or NULL. */
static const char *digest_for(const Workspace *workspace, const Config *config, const GArray *entries,
                              const GPtrArray *cells, const Cell *only)
{
    g_autoptr(GHashTable) others = sources_of_others(workspace, cells);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    const gboolean guesses = only && !project_find(workspace, only->target->build);

    EACH_IN (const Entry, entry, entries) {
        if (g_hash_table_contains(others, entry->path) ||
            (guesses && is_another_suites(config, only->suite, entry->path)))
            continue;
        g_checksum_update(sum, (const guchar *)entry->path, (gssize)strlen(entry->path) + 1);
        g_checksum_update(sum, entry->id.id, GIT_OID_RAWSZ);
        g_checksum_update(sum, (const guchar *)&entry->mode, sizeof entry->mode);
    }
    return intern(g_checksum_get_string(sum));
}

GHashTable *program_inputs(const Workspace *workspace, const SweepInput *input)
{
    g_autoptr(GArray) entries = entries_of(workspace, input);
    g_autoptr(GPtrArray) cells = sweep_input_tried_cells(input);
    GHashTable *digests = g_hash_table_new(NULL, NULL);

    g_hash_table_insert(digests, NULL, (gpointer)digest_for(workspace, input->config, entries, cells, NULL));
    EACH (Cell, cell, cells) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();

        g_ptr_array_add(alone, cell);
        g_hash_table_insert(digests, (gpointer)cell->name,
                            (gpointer)digest_for(workspace, input->config, entries, alone, cell));
    }
    return digests;
}
