#include "tool/cleanup/renames.h"

#include "tool/scan/scan.h"
#include <string.h>

GArray *renames_of(const GPtrArray *site_edits)
{
    GArray *renames = g_array_new(FALSE, FALSE, sizeof(Rename));

    EACH (const SiteEdit, edit, site_edits)
        if (edit->finding && edit->action == ACTION_REMOVE && !edit->refusal && kind_of(edit->finding)->add_renames)
            kind_of(edit->finding)->add_renames(edit->finding, site_edits, renames);
    return renames;
}

static gboolean may_reach(const char *path)
{
    const Pattern *listing =
        PATTERN("(?i)(?:\\.(?:txt|cmake|ya?ml|json|toml|cfg|ini|sh|bat|ps1|py|bazel|bzl|gn|mk|build|filter|"
                "list|lst|in)|\\b(?:build|makefile|jenkinsfile))\\z");
    const Pattern *prose = PATTERN("(?i)\\b(?:change(?:s|log)|news|history|release.?notes)\\b[^/]*\\z");

    return scan_is_cxx(path) || (pattern_in(listing, path) && !pattern_in(prose, path));
}

typedef struct {
    const Rules *rules;
    const Repo *repo;
    const char *root;
    GArray *spellers;
} Gathering;

static void gather(const char *path, const git_oid *blob, gpointer data)
{
    const Gathering *gathering = data;

    if (!may_reach(path))
        return;

    g_autoptr(GBytes) bytes =
        gathering->root ? headers_read_file(path, (gpointer)gathering->root) : repo_blob(gathering->repo, blob);
    EACH (const Rule, rule, gathering->rules->rules)
        if (rule->prefix && text_is_in(bytes, rule->prefix))
            g_array_append_vals(gathering->spellers, &(NewFile){intern(path), g_steal_pointer(&bytes)}, 1);
}

GArray *renames_spellers(const Rules *rules, const Revision *revision, const char *root)
{
    Gathering gathering = {rules, revision->repo, root, new_files_new()};

    repo_each_file(revision->repo, revision->commit, gather, &gathering, NULL);
    return gathering.spellers;
}

static gboolean applies(const Rename *rename, const char *path, GBytes *bytes)
{
    if (!text_is_in(bytes, rename->word) || (rename->in_code_only && !scan_is_cxx(path)))
        return FALSE;

    g_autoptr(Pattern) local = rename->unless_local ? pattern_new(rename->unless_local, NULL) : NULL;
    return !source_is_unit(path) ||
           !pattern_find(local, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL);
}

GBytes *renames_apply(const GArray *renames, const char *path, GBytes *bytes)
{
    g_autoptr(GBytes) result = g_bytes_ref(bytes);

    /* A NUL would end the replaced text, and no such file is a list of tests. */
    if (!g_bytes_get_size(bytes) || memchr(g_bytes_get_data(bytes, NULL), '\0', g_bytes_get_size(bytes)))
        return NULL;
    EACH_IN (const Rename, rename, renames) {
        g_autoptr(Pattern) old = applies(rename, path, result) ? pattern_new(rename->old, NULL) : NULL;
        g_autofree char *before = old ? g_strndup(g_bytes_get_data(result, NULL), g_bytes_get_size(result)) : NULL;
        char *text = old ? pattern_replace(old, before, rename->new) : NULL;

        if (text) {
            g_bytes_unref(result);
            result = g_bytes_new_take(text, strlen(text));
        }
    }
    return g_bytes_equal(result, bytes) ? NULL : g_steal_pointer(&result);
}
