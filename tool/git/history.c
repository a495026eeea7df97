/* The paths form a tree of their own, so each commit is compared with its parent only along directories that lead to
 * one of them, and only as deep as the two differ. */
#include "tool/git/history.h"

#include <git2/sys/hashsig.h>
#include <string.h>

enum { SIMILAR_PERCENT = 60, MOST_RENAME_CANDIDATES = 300 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_hashsig, git_hashsig_free)

typedef struct {
    GHashTable *children; /* name -> Node */
    GPtrArray *histories; /* of the files that have this path at the current commit */
} Node;

typedef struct {
    const Repo *repo;
    git_oid commit;
    guint depth;
    GPtrArray *added; /* nodes of the files that the commit adds */
    gboolean cut;     /* a tree is missing */
} Step;

static void node_free(gpointer data)
{
    Node *node = data;

    g_hash_table_unref(node->children);
    g_ptr_array_unref(node->histories);
    g_free(node);
}

static Node *node_new(void)
{
    Node *node = g_new0(Node, 1);

    node->children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, node_free);
    node->histories = g_ptr_array_new();
    return node;
}

static Node *node_at(Node *node, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);

    for (char **name = names; *name; name++) {
        if (!g_hash_table_contains(node->children, *name))
            g_hash_table_insert(node->children, g_strdup(*name), node_new());
        node = g_hash_table_lookup(node->children, *name);
    }
    return node;
}

static git_tree *subtree(Step *step, const git_tree_entry *entry)
{
    git_tree *tree = NULL;

    if (entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE)
        step->cut |= git_tree_lookup(&tree, step->repo->git, git_tree_entry_id(entry)) != 0;
    return tree;
}

static void compare(Step *step, const Node *node, const git_tree *after, const git_tree *before)
{
    GHashTableIter children;
    gpointer name = NULL;
    gpointer value = NULL;

    for (g_hash_table_iter_init(&children, node->children);
         after && g_hash_table_iter_next(&children, &name, &value);) {
        Node *child = value;
        const git_tree_entry *new = git_tree_entry_byname(after, name);
        const git_tree_entry *old = before ? git_tree_entry_byname(before, name) : NULL;

        if (!new || (old && git_oid_equal(git_tree_entry_id(new), git_tree_entry_id(old))))
            continue;

        const FileVersion version = {step->commit, *git_tree_entry_id(new), step->depth};
        EACH (FileHistory, history, child->histories)
            g_array_append_val(history->versions, version);
        if (!old && child->histories->len)
            g_ptr_array_add(step->added, child);

        g_autoptr(git_tree) new_tree = subtree(step, new);
        g_autoptr(git_tree) old_tree = subtree(step, old);
        compare(step, child, new_tree, old_tree);
    }
}

/* Adds path -> blob for the files that `before` has and `after` lacks. */
static void find_deleted(Step *step, const char *prefix, const git_tree *before, const git_tree *after,
                         GHashTable *deleted)
{
    for (size_t i = 0; before && i < git_tree_entrycount(before); i++) {
        const git_tree_entry *old = git_tree_entry_byindex(before, i);
        const git_tree_entry *new = after ? git_tree_entry_byname(after, git_tree_entry_name(old)) : NULL;

        if (new &&git_oid_equal(git_tree_entry_id(new), git_tree_entry_id(old)))
            continue;

        g_autofree char *path = g_strconcat(prefix, *prefix ? "/" : "", git_tree_entry_name(old), NULL);
        g_autoptr(git_tree) old_tree = subtree(step, old);
        g_autoptr(git_tree) new_tree = subtree(step, new);
        find_deleted(step, path, old_tree, new_tree, deleted);
        if (!new &&git_tree_entry_type(old) == GIT_OBJECT_BLOB)
            g_hash_table_insert(deleted, g_steal_pointer(&path), g_memdup2(git_tree_entry_id(old), sizeof(git_oid)));
    }
}

static git_hashsig *signature_of(Step *step, const git_oid *blob)
{
    g_autoptr(GBytes) bytes = repo_blob(step->repo, blob);
    git_hashsig *signature = NULL;

    step->cut |= !bytes;
    if (bytes)
        git_hashsig_create(&signature, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                           GIT_HASHSIG_SMART_WHITESPACE | GIT_HASHSIG_ALLOW_SMALL_FILES);
    return signature;
}

/* The deleted file that the blob most likely was, or NULL. */
static const char *former_path(Step *step, GHashTable *deleted, const git_oid *blob)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(deleted), (GCompareFunc)strcmp);
    g_autoptr(git_hashsig) ours = NULL;
    const char *best = NULL;
    int best_score = SIMILAR_PERCENT;

    for (const GList *path = paths; path; path = path->next)
        if (git_oid_equal(g_hash_table_lookup(deleted, path->data), blob))
            return path->data;
    if (paths && g_hash_table_size(deleted) <= MOST_RENAME_CANDIDATES)
        ours = signature_of(step, blob);
    for (const GList *path = paths; ours && path; path = path->next) {
        g_autoptr(git_hashsig) theirs = signature_of(step, g_hash_table_lookup(deleted, path->data));
        const int score = theirs ? git_hashsig_compare(ours, theirs) : 0;

        if (score > best_score) {
            best = path->data;
            best_score = score;
        }
    }
    return best;
}

/* Moves each added file's history to its former path, or ends it. Returns how many ended. */
static guint follow_additions(Step *step, Node *root, const git_tree *after, const git_tree *before)
{
    g_autoptr(GHashTable) deleted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    guint ended = 0;

    if (step->added->len)
        find_deleted(step, "", before, after, deleted);
    EACH (Node, node, step->added) {
        EACH (FileHistory, history, node->histories) {
            Step attempt = *step;
            const char *former = former_path(
                &attempt, deleted, &g_array_index(history->versions, FileVersion, history->versions->len - 1).blob);

            history->whole = !former && !attempt.cut;
            ended += !former;
            if (former)
                g_ptr_array_add(node_at(root, former)->histories, history);
        }
        g_ptr_array_set_size(node->histories, 0);
    }
    return ended;
}

static void file_history_free(gpointer history)
{
    g_array_unref(((FileHistory *)history)->versions);
    g_free(history);
}

/* Newer releases of libgit2 show the last commit of a shallow clone as having no parents; its header still has them. */
static gboolean is_first_commit(const git_commit *commit)
{
    return !strstr(git_commit_raw_header(commit), "\nparent ");
}

GHashTable *history_read(const Repo *repo, const git_oid *start, const GPtrArray *paths)
{
    GHashTable *histories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_history_free);
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    Node *root = node_new();
    Step step = {repo, *start, 0, added, FALSE};

    EACH (const char, path, paths) {
        FileHistory *history = g_new0(FileHistory, 1);

        history->versions = g_array_new(FALSE, FALSE, sizeof(FileVersion));
        g_hash_table_insert(histories, g_strdup(path), history);
        g_ptr_array_add(node_at(root, path)->histories, history);
    }
    for (guint open = paths->len; open && !step.cut; step.depth++) {
        g_autoptr(git_commit) commit = NULL;
        g_autoptr(git_tree) after = repo_tree(repo->git, &step.commit);

        if (!after || git_commit_lookup(&commit, repo->git, &step.commit) != 0)
            break;

        const git_oid *parent = git_commit_parent_id(commit, 0);
        g_autoptr(git_tree) before = parent ? repo_tree(repo->git, parent) : NULL;
        step.cut = !before && !is_first_commit(commit);
        compare(&step, root, after, before);
        open -= follow_additions(&step, root, after, before);
        g_ptr_array_set_size(added, 0);
        if (!parent)
            break;
        step.commit = *parent;
    }
    node_free(root);
    return histories;
}
