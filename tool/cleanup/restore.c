/* The cleanup commit's trailers say what it did. Doing that again with and without the one finding gives two versions
 * that differ by just its edit, and a merge carries that difference over to today's file. */
#include "tool/cleanup/restore.h"

#include "tool/cleanup/additions.h"
#include "tool/cleanup/cleanup.h"
#include "tool/cleanup/formatter.h"
#include "tool/cleanup/renames.h"
#include "tool/git/commit.h"
#include "tool/git/diff.h"
#include "tool/kinds/kind.h"
#include "tool/scan/scan.h"
#include <string.h>

void restoration_free(Restoration *restoration)
{
    g_free(restoration->id);
    g_free(restoration->path);
    g_free(restoration->name);
    g_clear_pointer(&restoration->files, g_array_unref);
    g_free(restoration);
}

/* Only a narrowing has pairs of keys and values. */
static Action action_of(const char *value)
{
    if (strchr(value, '='))
        return ACTION_NARROW;
    return *value ? ACTION_TIGHTEN : ACTION_REMOVE;
}

/* Maps ids to their tightened value or their narrowing ("" if removed), and notes the wanted id in full with its file.
 */
static GHashTable *read_trailers(const char *message, const char *wanted, Restoration *restoration)
{
    const Pattern *pattern = PATTERN("(?m)^[ \\t]*Unskip-(?:Removed|Tightened|Narrowed|(?<added>Quarantined)): "
                                     "(?<id>\\w+) (?<file>\\S+)(?: (?<value>\\S+))?");
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Match match;

    for (guint at = 0; pattern_find(pattern, message, strlen(message), at, &match); at = match_next(&match)) {
        char *id = match_text(&match, "id");
        char *value = match_text(&match, "value");
        g_autofree char *file = match_text(&match, "file");

        if (g_str_has_prefix(id, wanted) && !restoration->id) {
            restoration->id = g_strdup(id);
            restoration->path = g_uri_unescape_string(file, NULL);
            restoration->lifts = match_span(&match, "added").end > 0;
        }
        g_hash_table_insert(values, id, value ? value : g_strdup(""));
    }
    return values;
}

static GPtrArray *site_edits_of(const Scan *scan, GHashTable *values, const Finding *wanted, Fallback fallback)
{
    GPtrArray *site_edits = site_edits_new();

    EACH (Finding, finding, scan->findings) {
        const char *value = g_hash_table_lookup(values, finding->id);
        SiteEdit *edit = value ? site_edits_add(site_edits, finding, action_of(value), value) : NULL;

        if (edit) {
            edit->fallback = finding == wanted ? fallback : FALLBACK_GUESSED;
            edit->detail = edit->text;
        }
    }
    return site_edits;
}

static GBytes *redo(const Config *config, const Repo *repo, const Scan *scan, GBytes *before, GHashTable *values,
                    const Finding *wanted, Fallback fallback)
{
    Source *source = ((const Finding *)scan->findings->pdata[0])->site->source;
    g_autoptr(GPtrArray) site_edits = site_edits_of(scan, values, wanted, fallback);
    g_autoptr(GBytes) cleaned = cleanup_apply(config->rules, source, scan->findings, site_edits);

    return formatter_apply(repo->root, source->path, before, cleaned);
}

static const Finding *find_like(const Scan *scan, const char *id, const Finding *model)
{
    for (guint i = 0; scan && i < scan->findings->len; i++) {
        const Finding *finding = scan->findings->pdata[i];

        if (model
                ? g_str_equal(finding->fingerprint, model->fingerprint) && g_strcmp0(finding->value, model->value) == 0
                : g_str_equal(finding->id, id))
            return finding;
    }
    return NULL;
}

/* Takes `merged` over, and gives it back if it is sound and has the finding again. */
static GBytes *if_restored(const Config *config, const Finding *finding, const Scan *today, GBytes *merged)
{
    g_autoptr(GBytes) content = merged;
    g_autoptr(Scan) result = content ? scan_version(config->rules, finding->site->source, content, NULL) : NULL;

    if (!result || !today || result->warnings->len > today->warnings->len)
        return NULL;
    return find_like(result, NULL, finding) || result->findings->len > today->findings->len ? g_steal_pointer(&content)
                                                                                            : NULL;
}

static GArray *renames_for(const Scan *scan, GHashTable *values)
{
    g_autoptr(GPtrArray) site_edits = site_edits_of(scan, values, NULL, FALLBACK_GUESSED);

    return renames_of(site_edits);
}

typedef struct {
    const GArray *with_it, *without_it;
} RenamePair;

/* Gives the test its old name again in the files that the cleanup renamed it in. */
static gboolean merge_renames_back(const Config *config, const Revision *earlier, const git_oid *tip,
                                   const RenamePair *renames, Restoration *restoration, GError **error)
{
    g_autoptr(GArray) spellers = renames_spellers(config->rules, earlier, NULL);

    EACH_IN (const NewFile, file, spellers) {
        g_autoptr(GBytes) with_it = renames_apply(renames->with_it, file->path, file->content);
        g_autoptr(GBytes) without_it = renames_apply(renames->without_it, file->path, file->content);
        g_autoptr(GBytes) current = with_it ? repo_file(earlier->repo, tip, file->path) : NULL;

        if (!current || g_str_equal(file->path, restoration->path) ||
            (without_it && g_bytes_equal(with_it, without_it)))
            continue;

        GBytes *merged = diff_merge(with_it, current, without_it ? without_it : file->content);
        if (!merged)
            return fail(error, STATUS_BAD_INPUT,
                        "%s: the place that names %s has changed since; `git show %.10s` shows what to put back",
                        file->path, restoration->name, git_oid_tostr_s(&restoration->removal));
        g_array_append_vals(restoration->files, &(NewFile){file->path, merged}, 1);
    }
    return TRUE;
}

static gboolean merge_back(const Config *config, const Repo *repo, const git_oid *tip, const git_commit *removal,
                           GHashTable *values, Restoration *restoration, GError **error)
{
    const char *path = restoration->path;
    g_autoptr(GBytes) before = repo_file(repo, git_commit_parent_id(removal, 0), path);
    g_autoptr(GBytes) current = repo_file(repo, tip, path);
    Revision earlier = {repo, git_commit_parent_id(removal, 0)};
    g_autoptr(Headers) headers = headers_new(config->rules, repo_read, &earlier);
    g_autoptr(Scan) scan = before ? scan_bytes(config->rules, headers, path, before, NULL) : NULL;
    g_autoptr(Scan) today = current ? scan_bytes(config->rules, headers, path, current, NULL) : NULL;
    g_autoptr(GBytes) content = NULL;
    const Finding *finding = find_like(scan, restoration->id, NULL);

    if (!scan || !finding)
        return fail(error, STATUS_BAD_INPUT,
                    "%s: the version before commit %.10s is not in this clone, or lacks the finding", path,
                    git_oid_tostr_s(&restoration->removal));
    if (!current)
        return fail(error, STATUS_BAD_INPUT, "%s no longer exists; `git show %.10s` shows what to put back", path,
                    git_oid_tostr_s(&restoration->removal));

    const gboolean narrowed = action_of(g_hash_table_lookup(values, restoration->id)) == ACTION_NARROW;
    if (!narrowed && find_like(today, NULL, finding))
        return fail(error, STATUS_BAD_INPUT, "%s: %s is there already", path, finding->name);

    /* A neighbour that is back already would otherwise look like a conflict. */
    EACH (const Finding, other, scan->findings)
        if (g_strcmp0(g_hash_table_lookup(values, other->id), "") == 0 && find_like(today, NULL, other))
            g_hash_table_remove(values, other->id);

    g_autoptr(GPtrArray) cleanups = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    /* The trailers do not say in which way a tolerance got its default. */
    for (Fallback fallback = FALLBACK_GUESSED; fallback <= FALLBACK_WRITTEN; fallback++)
        g_ptr_array_add(cleanups, redo(config, repo, scan, before, values, finding, fallback));

    g_autoptr(GArray) all_renames = renames_for(scan, values);
    g_hash_table_remove(values, restoration->id);

    g_autoptr(GBytes) without_it = redo(config, repo, scan, before, values, NULL, FALLBACK_GUESSED);
    restoration->name = g_strdup(finding->name);
    EACH (GBytes, with_it, cleanups)
        if (!content)
            content = if_restored(config, finding, today, diff_merge(with_it, current, without_it));
    if (content && g_bytes_equal(content, current))
        return fail(error, STATUS_BAD_INPUT, "%s: %s is there already", path, finding->name);
    if (!content)
        return fail(error, STATUS_BAD_INPUT,
                    "%s: the very place of %s has changed since; `git show %.10s` shows what to put back", path,
                    finding->name, git_oid_tostr_s(&restoration->removal));

    g_autoptr(GArray) other_renames = renames_for(scan, values);
    restoration->files = new_files_new();
    g_array_append_vals(restoration->files, &(NewFile){path, g_steal_pointer(&content)}, 1);
    return all_renames->len == other_renames->len ||
           merge_renames_back(config, &earlier, tip, &(RenamePair){all_renames, other_renames}, restoration, error);
}

/* Its note says how it is undone, so today's file is enough. */
static gboolean lift(const Config *config, const Repo *repo, const git_oid *tip, Restoration *restoration,
                     GError **error)
{
    g_autoptr(GBytes) current = repo_file(repo, tip, restoration->path);
    Revision today = {repo, tip};
    g_autoptr(Headers) headers = headers_new(config->rules, repo_read, &today);
    g_autoptr(Scan) scan = current ? scan_bytes(config->rules, headers, restoration->path, current, NULL) : NULL;
    const Finding *finding = find_like(scan, restoration->id, NULL);
    g_autoptr(GPtrArray) only = g_ptr_array_new();

    if (!scan || !finding || !finding->noted)
        return fail(error, STATUS_BAD_INPUT, "%s: the workaround that commit %.10s added is not there",
                    restoration->path, git_oid_tostr_s(&restoration->removal));
    g_ptr_array_add(only, (gpointer)finding);

    g_autoptr(GBytes) undone = additions_undo(config->rules, scan->findings, only);
    if (!undone || g_bytes_equal(undone, current))
        return fail(error, STATUS_BAD_INPUT,
                    "%s: the workaround that commit %.10s added has been changed since; take it out by hand",
                    restoration->path, git_oid_tostr_s(&restoration->removal));
    restoration->name = kind_enabled_name(finding);
    restoration->files = new_files_new();
    g_array_append_vals(
        restoration->files,
        &(NewFile){restoration->path, formatter_apply_if_kept(repo->root, restoration->path, current, undone)}, 1);
    return TRUE;
}

gboolean restore_find_removal(const Repo *repo, const git_oid *from, const char *id, git_oid *removal)
{
    g_autofree char *escaped = pattern_escape(id);
    g_autofree char *expression =
        g_strconcat("(?m)^[ \\t]*Unskip-(?:Removed|Tightened|Narrowed|Quarantined): ", escaped, NULL);
    g_autoptr(Pattern) trailer = pattern_new(expression, NULL);

    return commit_search(repo, from, trailer, removal);
}

Restoration *restore_prepare(const Config *config, const Repo *repo, const git_oid *from, const git_oid *tip,
                             const char *id, GError **error)
{
    g_autoptr(Restoration) restoration = g_new0(Restoration, 1);
    g_autoptr(git_commit) removal = NULL;

    if (!restore_find_removal(repo, from, id, &restoration->removal) ||
        git_commit_lookup(&removal, repo->git, &restoration->removal) != 0)
        return NULL;

    g_autoptr(GHashTable) values = read_trailers(git_commit_message(removal), id, restoration);
    return restoration->path &&
                   (restoration->lifts ? lift(config, repo, tip, restoration, error)
                                       : merge_back(config, repo, tip, removal, values, restoration, error))
               ? g_steal_pointer(&restoration)
               : NULL;
}
