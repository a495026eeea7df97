/* No build system can be asked about an exported build. A program is taken to hold the files that its suite answers
 * for, all that those include, and the sources that have the name of one of those headers. */
#include "tool/sweep/batch/patch_files.h"

#include "tool/probes/corpus.h"
#include "tool/scan/scan.h"
#include <string.h>

typedef struct {
    Revision revision;
    Corpus *corpus;
    GHashTable *by_stem; /* interned -> CorpusFiles */
    GPtrArray *paths;    /* interned */
} Tree;

static const char *stem_of(const char *path)
{
    const char *name = text_base_name(path);

    return interned("%.*s", (int)strcspn(name, "."), name);
}

static void add_file(const char *path, const git_oid *blob, gpointer data)
{
    const Tree *tree = data;
    g_autoptr(GBytes) bytes = scan_is_cxx(path) ? repo_blob(tree->revision.repo, blob) : NULL;

    if (!bytes || !g_bytes_get_size(bytes))
        return;
    corpus_add(tree->corpus, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (!corpus_file(tree->corpus, path))
        return;
    lists_add(tree->by_stem, stem_of(path), intern(path));
    interned_append(tree->paths, intern(path));
}

static void hold(const Tree *tree, const char *path, GHashTable *held)
{
    const CorpusFile *file = corpus_file(tree->corpus, path);

    if (!g_hash_table_add(held, (gpointer)path) || !file)
        return;
    EACH (const CorpusFile, header, file->includes) {
        hold(tree, header->path, held);
        EACH (const char, namesake, lists_get(tree->by_stem, stem_of(header->path)))
            if (!corpus_file(tree->corpus, namesake)->includers->len &&
                g_ptr_array_find(corpus_file(tree->corpus, namesake)->includes, header, NULL))
                hold(tree, namesake, held);
    }
}

static GPtrArray *swept_suites(const SweepInput *input)
{
    GPtrArray *suites = g_ptr_array_new();

    EACH (const Change, change, input->changes)
        EACH (const Cell, cell, change->cells)
            if (change_is_tried(change) && !g_ptr_array_find(suites, cell->suite, NULL))
                g_ptr_array_add(suites, (gpointer)cell->suite);
    return suites;
}

static gboolean is_answered(const GPtrArray *suites, const char *path)
{
    EACH (const HwSuite, suite, suites)
        if (*suite->files ? text_matches_glob(suite->files, path) : hw_suite_lists(suite))
            return TRUE;
    return FALSE;
}

/* Whether some change has a part in the file, beyond the probes that all test code gets. */
static gboolean is_edited(const char *path, GHashTable *overlay, GHashTable *common)
{
    return g_hash_table_contains(overlay, path) &&
           (!g_hash_table_contains(common, path) ||
            !g_bytes_equal(g_hash_table_lookup(overlay, path), g_hash_table_lookup(common, path)));
}

GHashTable *patch_files(Executor *executor, GError **error)
{
    const Job *build = executor->record->built->job;
    g_autoptr(GHashTable) overlay = build_overlay(executor, build);
    g_autoptr(GHashTable) common = overlay_new();
    g_autoptr(GHashTable) by_stem = lists_new();
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) suites = swept_suites(executor->input);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    Tree tree = {{executor->workspace->repo, &executor->workspace->commit}, NULL, by_stem, paths};
    g_autoptr(Corpus) corpus = tree.corpus = corpus_new(executor->input->config->rules, repo_read, &tree.revision);
    g_autoptr(GPtrArray) no_changes = g_ptr_array_new();

    if (!repo_each_file(tree.revision.repo, tree.revision.commit, add_file, &tree, error))
        return NULL;
    corpus_link(corpus);
    probes_render(executor->probes, no_changes, build->plain, executor->stamp, common);
    EACH (const char, path, paths)
        if (is_answered(suites, path) || is_edited(path, overlay, common))
            hold(&tree, path, held);
    EACH (const char, path, paths)
        if (!g_hash_table_contains(held, path))
            g_hash_table_remove(overlay, path);
    return g_steal_pointer(&overlay);
}
