/* A test that fails in CI after unskip enabled it or tightened its tolerance gets back what it had. */
#include "tool/cleanup/restore.h"
#include "tool/frameworks/gtest.h"
#include "tool/git/draft.h"
#include "tool/quarantine/triage.h"
#include <string.h>

typedef struct {
    const Pattern *trailer; /* of the cleanups of one file */
    const char *name;
    GPtrArray *ids; /* from the newest on */
} Cleanups;

static gboolean add_ids(const git_commit *commit, gpointer data)
{
    const Cleanups *cleanups = data;
    const char *message = git_commit_message(commit);
    Match match;

    for (guint at = 0;
         strstr(message, cleanups->name) && pattern_find(cleanups->trailer, message, strlen(message), at, &match);
         at = match_next(&match)) {
        g_autofree char *id = match_text(&match, "id");

        interned_add(cleanups->ids, intern(id));
    }
    return FALSE;
}

static void replace_file(GArray *files, const NewFile *file)
{
    for (guint i = files->len; i-- > 0;)
        if (g_str_equal(g_array_index(files, NewFile, i).path, file->path))
            g_array_remove_index(files, i);
    g_array_append_vals(files, &(NewFile){intern(file->path), g_bytes_ref(file->content)}, 1);
}

/* The ids of the findings in a file that cleanups have changed, where their messages speak of this test. */
static GPtrArray *ids_for(const Triage *triage, const char *path, const char *key)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *file = pattern_escape(escaped);
    g_autoptr(Pattern) trailer =
        pattern_new(interned("(?m)^[ \\t]*Unskip-(?:Removed|Tightened|Narrowed): (?<id>\\w+) %s(?!\\S)", file), NULL);
    g_autofree char *word = pattern_capture(PATTERN("(\\w+)\\W*\\z"), key);
    GPtrArray *ids = g_ptr_array_new();

    commit_walk(triage->repo, &triage->files->commit, add_ids, &(Cleanups){trailer, word ? word : "", ids});
    return ids;
}

/* A cleanup that cannot be undone any more is passed over, and its test gets a new workaround. */
static gboolean put_back_for(const Triage *triage, const SeenTest *seen, const Declaration *found, git_oid *commit,
                             GHashTable *restored, GArray *files, GError **error)
{
    g_autoptr(GPtrArray) ids = ids_for(triage, found->file->source->path, found->test->key);

    EACH (const char, id, ids) {
        g_autoptr(Restoration) restoration =
            restore_prepare(triage->config, triage->repo, &triage->files->commit, commit, id, NULL);
        g_autofree char *name = restoration && !restoration->lifts ? gtest_enabled_name(restoration->name) : NULL;

        if (!name || g_strcmp0(name, found->test->key) != 0)
            continue;
        EACH_IN (const NewFile, file, restoration->files)
            replace_file(files, file);
        g_hash_table_insert(restored, (gpointer)id, g_memdup2(seen, sizeof *seen));
        if (!draft_of_files(triage->repo, &triage->files->commit, files, commit, error))
            return FALSE;
    }
    return TRUE;
}

gboolean put_back(const Triage *triage, GArray *seen, git_oid *commit, GHashTable *ids, GArray *files, GError **error)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) mended = g_hash_table_new(NULL, NULL);
    git_oid unused;

    if (!commit_search(triage->repo, commit, PATTERN("(?m)^[ \\t]*Unskip-(?:Removed|Tightened|Narrowed): "), &unused))
        return TRUE;
    for (guint i = seen->len; i-- > 0;) {
        const SeenTest *test = &g_array_index(seen, SeenTest, i);
        const Declaration found =
            seen_test_is_treatable(test) ? test_files_find(triage->files, test) : (Declaration){0};
        const guint before = g_hash_table_size(ids);

        if (!found.file || found.is_ambiguous || !text_is_under(triage->paths, found.file->source->path))
            continue;
        if (g_hash_table_add(tried, (gpointer)found.test) &&
            !put_back_for(triage, test, &found, commit, ids, files, error))
            return FALSE;
        if (g_hash_table_size(ids) > before)
            g_hash_table_add(mended, (gpointer)found.test);
        if (g_hash_table_contains(mended, found.test))
            g_array_remove_index(seen, i);
    }
    return TRUE;
}
