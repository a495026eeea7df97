#include "tool/git/evidence.h"

#include "tool/git/commit.h"
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_treebuilder, git_treebuilder_free)

static gboolean write_tree(const Repo *repo, const git_oid *old, GHashTable *texts, git_oid *tree)
{
    g_autoptr(git_tree) before = git_oid_is_zero(old) ? NULL : repo_tree(repo->git, old);
    g_autoptr(git_treebuilder) builder = NULL;
    g_autoptr(GList) ids = g_hash_table_get_keys(texts);

    if (git_treebuilder_new(&builder, repo->git, before) != 0)
        return FALSE;
    for (const GList *id = ids; id; id = id->next) {
        const char *text = g_hash_table_lookup(texts, id->data);
        git_oid blob;

        if (git_blob_create_from_buffer(&blob, repo->git, text, strlen(text)) != 0 ||
            git_treebuilder_insert(NULL, builder, interned("%s.json", (const char *)id->data), &blob,
                                   GIT_FILEMODE_BLOB) != 0)
            return FALSE;
    }
    return git_treebuilder_write(tree, builder) == 0;
}

gboolean evidence_publish(const Remote *remote, GHashTable *texts, const git_oid *tip, GError **error)
{
    git_oid parents[2] = {*tip};
    git_oid tree;
    git_oid new;

    if (!remote_fetch_ref(remote, EVIDENCE_REF, &parents[1], error))
        return FALSE;
    if (!write_tree(remote->repo, &parents[1], texts, &tree))
        return repo_fail(error, "cannot write the evidence");
    return commit_tree(remote->repo, &tree, parents, git_oid_is_zero(&parents[1]) ? 1 : 2,
                       "Record the evidence for a cleanup\n", &new, error) &&
           remote_push_ref(remote, EVIDENCE_REF, &parents[1], &new, error);
}

GPtrArray *evidence_find(const Repo *repo, const git_oid *commit, const char *prefix)
{
    g_autoptr(git_tree) tree = git_oid_is_zero(commit) ? NULL : repo_tree(repo->git, commit);
    GPtrArray *texts = strings_new();

    for (gsize i = 0; tree && i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        g_autoptr(GBytes) bytes =
            g_str_has_prefix(git_tree_entry_name(entry), prefix) ? repo_blob(repo, git_tree_entry_id(entry)) : NULL;

        if (bytes && g_bytes_get_size(bytes))
            g_ptr_array_add(texts, g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
    }
    return texts;
}
