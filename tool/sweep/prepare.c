#include "tool/sweep/prepare.h"

#include "tool/base/glob_index.h"
#include "tool/cleanup/narrowing/narrowing.h"
#include "tool/git/commit.h"
#include "tool/scan/scan.h"
#include <string.h>

typedef struct {
    const Preparation *preparation;
    Corpus *corpus;
    GHashTable *blobs; /* path -> git_oid */
} Reader;

/* An entry under `provider == "a" || provider == "b"` needs a suite for each. */
static const char *missing_provider(const Change *change)
{
    EACH (const char, provider, change->finding->providers) {
        gboolean covered = FALSE;

        EACH (const Cell, cell, change->cells)
            covered |= g_strcmp0(cell->suite->provider, provider) == 0;
        if (!covered)
            return provider;
    }
    return NULL;
}

static Change *removal_of(const Preparation *preparation, const GPtrArray *cells, const Finding *finding)
{
    const Orphan *orphan = g_hash_table_lookup(preparation->orphans, intern(finding->file));
    const char *declined = preparation->declined ? g_hash_table_lookup(preparation->declined, finding->id) : NULL;
    Change *change = change_for(finding);

    change->held = intern(finding->hold ? finding->hold : declined);
    if (change->held)
        return change;
    change->was_flaky = ledger_was_flaky(preparation->ledger, finding->id);
    change->mended_in = ledger_mended_in(preparation->ledger, finding->id);
    EACH (Cell, cell, cells)
        if (kind_is_answered_by(finding, cell->suite) &&
            (!cell->target->condition || strings_contain(finding->platforms, cell->target->condition)))
            g_ptr_array_add(change->cells, cell);

    const char *provider = missing_provider(change);
    if (finding->obstacle)
        change_obstruct(change, OBLIGATION_SAME_EDIT, intern(finding->obstacle), "try it and remove it by hand");
    if (orphan && !finding->launch)
        change_obstruct(change, OBLIGATION_COVERED, orphan->reason, orphan->help);
    if (provider)
        change_obstruct(change, OBLIGATION_COVERED,
                        interned("no suite answers for this file's entries of provider %s", provider),
                        interned("add a suite with `provider: %s`", provider));
    EACH (const Cell, cell, change->cells)
        if (cell->suite->obstacle)
            change_obstruct(change, OBLIGATION_COVERED, cell->suite->obstacle, cell->suite->help);
    if (!change->cells->len && finding->launch)
        change_obstruct(
            change, OBLIGATION_COVERED,
            "the build leaves that test out only under a condition that does not hold here, or is not CMake's",
            "add a build in which it is in force, or try it by hand and then `unskip edit` it");
    if (!change->cells->len)
        change_obstruct(change, OBLIGATION_COVERED, "no suite answers for it",
                        kind_of(finding)->listed
                            ? "an unguarded entry needs a suite that has its file in `files`, and no `provider`"
                            : "add its file to a suite's `files`");
    return change;
}

static GBytes *read_file(const char *path, gpointer data)
{
    const Reader *reader = data;
    const git_oid *blob = g_hash_table_lookup(reader->blobs, path);

    return blob ? repo_blob(reader->preparation->repo, blob) : NULL;
}

static void add_file(const char *path, const git_oid *blob, gpointer data)
{
    const Reader *reader = data;
    g_autoptr(GBytes) bytes = scan_is_cxx(path) ? repo_blob(reader->preparation->repo, blob) : NULL;

    if (!bytes || !g_bytes_get_size(bytes))
        return;
    g_hash_table_insert(reader->blobs, g_strdup(path), g_memdup2(blob, sizeof *blob));
    corpus_add(reader->corpus, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void adopt_sources(const Preparation *preparation, const SweepInput *input, Corpus *corpus)
{
    EACH (const Finding, finding, preparation->all) {
        const Change *change = sweep_input_change(input, finding->id);
        const Cell *cell = change && change->cells->len ? change->cells->pdata[0] : NULL;

        if (scan_is_cxx(finding->file))
            corpus_adopt(corpus, finding->site->source, cell ? framework_of_runner(cell->suite->runner) : NULL);
    }
}

/* A narrowing that was undone leaves no gap in the file's history, so the commit's trailer has to tell. Each search
 * of the history is for all the ids that are left, and the last one finds none. */
static void mark_restored(const Preparation *preparation, const SweepInput *input)
{
    g_autoptr(GString) seen = g_string_new("\\z");
    git_oid found;

    for (;;) {
        g_autoptr(Pattern) trailer =
            pattern_new(interned("(?m)^[ \\t]*Unskip-Restored: (?!%s)(?<id>\\w+)", seen->str), NULL);
        g_autoptr(git_commit) commit = NULL;
        Match match;

        if (!commit_search(preparation->repo, preparation->commit, trailer, &found) ||
            git_commit_lookup(&commit, preparation->repo->git, &found) != 0 ||
            !pattern_find(trailer, git_commit_message(commit), strlen(git_commit_message(commit)), 0, &match))
            return;

        g_autofree char *id = match_text(&match, "id");
        g_string_append_printf(seen, "|%s", id);
        EACH (Change, change, input->changes)
            change->narrowing.restored |= g_str_equal(change->id, id);
    }
}

/* CMake and Meson compile sources where they lie, so a header outside the tree is found. */
static gboolean offer_header(const Preparation *preparation, const Config *config, Probes *probes, GError **error)
{
    gboolean for_all = TRUE;

    EACH (const Build, build, config->builds) {
        if (build->exported)
            return TRUE;
        for_all &= build->system && !g_str_equal(build->system, "bazel");
    }
    return probes_write_header(probes, preparation->repo->state, for_all, error);
}

gboolean prepare(const Preparation *preparation, SweepInput *input, Probes *probes, GError **error)
{
    g_autoptr(GHashTable) blobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader reader = {preparation, NULL, blobs};
    g_autoptr(Corpus) corpus = reader.corpus = corpus_new(input->config->rules, read_file, &reader);
    g_autoptr(GlobIndex) by_file = glob_index_new();
    gboolean any_tried = FALSE;

    EACH (const Cell, cell, input->cells)
        glob_index_add(by_file, cell->suite->files, cell);
    EACH (const Finding, finding, preparation->chosen) {
        g_autoptr(GPtrArray) cells =
            finding->launch ? g_ptr_array_ref(input->cells) : glob_index_find(by_file, finding->file);
        Change *change = removal_of(preparation, cells, finding);

        any_tried |= change_is_tried(change);
        sweep_input_add(input, change);
    }
    if (!any_tried)
        return TRUE;
    if (!offer_header(preparation, input->config, probes, error) ||
        !repo_each_file(preparation->repo, preparation->commit, add_file, &reader, error))
        return FALSE;
    adopt_sources(preparation, input, corpus);
    corpus_link(corpus);

    g_autoptr(ChangeBuilder) builder = builder_new(input->config->rules, preparation->all, corpus, probes);
    EACH (Change, change, input->changes) {
        if (change_is_tried(change))
            kind_fill_change(builder, change);
        if (change_is_tried(change))
            narrowing_find_options(builder, input->config);
    }
    if (input->narrows || input->config->oldest_supported)
        mark_restored(preparation, input);
    return TRUE;
}
