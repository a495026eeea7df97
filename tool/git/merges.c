/* As in `git blame`, a commit hands each workaround on to the first of its parents that has it. */
#include "tool/git/merges.h"

/* Phases whose workarounds a commit has, in this version of the file. */
typedef struct {
    git_oid commit, blob;
    GPtrArray *phases;
} Lead;

static gboolean find_blob(const Repo *repo, const git_oid *commit, const char *path, git_oid *blob)
{
    g_autoptr(git_tree) tree = repo_tree(repo->git, commit);
    g_autoptr(git_tree_entry) entry = NULL;

    if (!tree || git_tree_entry_bypath(&entry, tree, path) != 0)
        return FALSE;
    *blob = *git_tree_entry_id(entry);
    return TRUE;
}

/* Moves those of the lead's phases that its parent has over to that. */
static void hand_on(const PastReader *reader, const char *path, const Lead *lead, const Lead *parent)
{
    const gboolean unchanged = git_oid_equal(&lead->blob, &parent->blob);
    g_autoptr(GBytes) bytes = unchanged ? NULL : repo_blob(reader->repo, &parent->blob);
    g_autoptr(Scan) scan = past_scan(reader, path, bytes);
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; scan && i < scan->findings->len; i++)
        g_hash_table_insert(present, ((Finding *)scan->findings->pdata[i])->fingerprint, scan->findings->pdata[i]);
    for (guint i = lead->phases->len; i-- > 0;) {
        const Phase *phase = lead->phases->pdata[i];
        const Finding *then = g_hash_table_lookup(present, phase->fingerprint);

        if (unchanged || (then && !(then->number < phase->number)))
            g_ptr_array_add(parent->phases, g_ptr_array_steal_index_fast(lead->phases, i));
    }
}

void merges_look_behind(const PastReader *reader, const GPtrArray *phases)
{
    const FileVersion *merged = ((const Phase *)phases->pdata[0])->since;
    g_autoptr(GArray) leads = g_array_new(FALSE, FALSE, sizeof(Lead));

    g_array_append_vals(leads, &(Lead){merged->commit, merged->blob, g_ptr_array_copy((GPtrArray *)phases, NULL, NULL)},
                        1);
    while (leads->len) {
        const Lead lead = g_array_index(leads, Lead, leads->len - 1);
        g_autoptr(git_commit) commit = NULL;
        const guint parents =
            git_commit_lookup(&commit, reader->repo->git, &lead.commit) == 0 ? git_commit_parentcount(commit) : 0;

        g_array_set_size(leads, leads->len - 1);
        /* The merge's own first parent is known to lack them. */
        for (guint n = git_oid_equal(&lead.commit, &merged->commit); n < parents && lead.phases->len; n++) {
            Lead parent = {.commit = *git_commit_parent_id(commit, n)};

            if (!find_blob(reader->repo, &parent.commit, merged->path, &parent.blob))
                continue;
            parent.phases = g_ptr_array_new();
            hand_on(reader, merged->path, &lead, &parent);
            g_array_append_val(leads, parent);
        }
        EACH (Phase, phase, lead.phases)
            phase->written_in = lead.commit;
        g_ptr_array_unref(lead.phases);
    }
}
