/* Each commit is compared with its parent only as deep as the two trees differ. */
#include "tool/git/history.h"

#include "hw/hw.h"
#include <git2/sys/hashsig.h>
#include <string.h>

enum { SIMILAR_PERCENT = 60, MOST_RENAME_CANDIDATES = 300, PATH_CHUNK_BYTES = 64 * 1024 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_hashsig, git_hashsig_free)

/* A blob is zero on the side that lacks the file. */
typedef struct {
    const char *path;
    git_oid before, after;
} Difference;

typedef struct {
    History *history;
    GString *directory;
    GArray *differences; /* of the commit at hand */
    GHashTable *open;    /* path -> the FileHistory whose beginning the walk has yet to reach */
    gboolean cut;        /* a tree is missing */
} TreeWalk;

static void file_free(gpointer file)
{
    g_array_unref(((FileHistory *)file)->versions);
    g_free(file);
}

static FileHistory *add_file(History *history, const char *path, int deleted)
{
    FileHistory *file = g_new0(FileHistory, 1);

    *file = (FileHistory){.versions = g_array_new(FALSE, FALSE, sizeof(FileVersion)), .deleted = deleted};
    g_ptr_array_add(history->files, file);
    if (deleted == DEPTH_NEVER)
        g_hash_table_insert(history->present, g_string_chunk_insert_const(history->paths, path), file);
    return file;
}

static git_tree *subtree(TreeWalk *walk, const git_tree_entry *entry)
{
    git_tree *tree = NULL;

    if (entry)
        walk->cut |= git_tree_lookup(&tree, walk->history->repo->git, git_tree_entry_id(entry)) != 0;
    return tree;
}

static git_oid blob_of(const git_tree_entry *entry)
{
    return entry && git_tree_entry_type(entry) == GIT_OBJECT_BLOB ? *git_tree_entry_id(entry) : (git_oid){{0}};
}

/* Both trees are sorted, with directories as if their names ended in a slash. Either may be NULL. */
static void compare(TreeWalk *walk, const git_tree *before, const git_tree *after)
{
    const gsize start = walk->directory->len;

    for (size_t i = 0, n = 0;;) {
        const git_tree_entry *old = before ? git_tree_entry_byindex(before, i) : NULL;
        const git_tree_entry *new = after ? git_tree_entry_byindex(after, n) : NULL;
        const int order = old && new ? git_tree_entry_cmp(old, new) : 0;

        if (!old && !new)
            return;
        old = order > 0 ? NULL : old;
        new = order < 0 ? NULL : new;
        i += old != NULL;
        n += new != NULL;
        if (old && new && !memcmp(git_tree_entry_id(old), git_tree_entry_id(new), sizeof(git_oid)))
            continue;

        g_string_append(walk->directory, git_tree_entry_name(old ? old : new));
        if (git_tree_entry_type(old ? old : new) == GIT_OBJECT_TREE) {
            g_autoptr(git_tree) old_tree = subtree(walk, old);
            g_autoptr(git_tree) new_tree = subtree(walk, new);

            g_string_append_c(walk->directory, '/');
            compare(walk, old_tree, new_tree);
        } else {
            const Difference difference = {g_string_chunk_insert_const(walk->history->paths, walk->directory->str),
                                           blob_of(old), blob_of(new)};

            g_array_append_val(walk->differences, difference);
        }
        g_string_truncate(walk->directory, start);
    }
}

static char *deletion_key(int depth, const git_oid *blob)
{
    return g_strdup_printf("%d:%s", depth, git_oid_tostr_s(blob));
}

static void note_deletion(History *history, FileHistory *file, const git_oid *blob)
{
    g_autofree char *key = deletion_key(file->deleted, blob);

    if (!g_hash_table_contains(history->deletions, key))
        g_hash_table_insert(history->deletions, g_strdup(key), g_queue_new());
    g_queue_push_tail(g_hash_table_lookup(history->deletions, key), file);
}

static void record(TreeWalk *walk, const PastCommit *commit, int depth, const Difference *difference)
{
    const gboolean existed = !git_oid_is_zero(&difference->before);
    const gboolean exists = !git_oid_is_zero(&difference->after);
    FileHistory *file = g_hash_table_lookup(walk->open, difference->path);

    if (!existed && !exists) /* a submodule */
        return;
    if (!file)
        file = add_file(walk->history, difference->path, exists ? DEPTH_NEVER : depth);
    if (exists)
        g_array_append_vals(file->versions, &(FileVersion){commit->id, difference->after, depth, difference->path}, 1);
    else
        note_deletion(walk->history, file, &difference->before);
    if (existed) {
        g_array_append_vals(commit->replaced, &(Replaced){file, difference->before, difference->path}, 1);
        g_hash_table_insert(walk->open, (gpointer)difference->path, file);
    } else {
        g_hash_table_remove(walk->open, difference->path);
        file->whole = !walk->cut;
    }
}

/* Newer releases of libgit2 show the last commit of a shallow clone as having no parents; its header still has them. */
static gboolean is_first_commit(const git_commit *commit)
{
    return !strstr(git_commit_raw_header(commit), "\nparent ");
}

/* Where the clone ends, each file is taken as it stands there. */
static void add_commit(TreeWalk *walk, const git_commit *commit, const git_tree *before, const git_tree *after)
{
    GArray *commits = walk->history->commits;
    const PastCommit past = {*git_commit_id(commit), git_commit_time(commit), git_commit_parentcount(commit) > 1,
                             g_array_new(FALSE, FALSE, sizeof(Replaced))};

    walk->cut = !before && !is_first_commit(commit);
    compare(walk, before, after);
    if (walk->cut && before) {
        g_array_set_size(walk->differences, 0);
        compare(walk, NULL, after);
    }
    EACH_IN (const Difference, difference, walk->differences)
        record(walk, &past, (int)commits->len, difference);
    g_array_set_size(walk->differences, 0);
    g_array_append_val(commits, past);
}

static void commit_clear(gpointer commit)
{
    g_array_unref(((PastCommit *)commit)->replaced);
}

History *history_read(const Repo *repo, const git_oid *start)
{
    History *history = g_new0(History, 1);
    g_autoptr(GString) directory = g_string_new(NULL);
    g_autoptr(GArray) differences = g_array_new(FALSE, FALSE, sizeof(Difference));
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    g_autoptr(git_tree) after = repo_tree(repo->git, start);
    TreeWalk walk = {history, directory, differences, open, FALSE};

    *history = (History){
        .commits = g_array_new(FALSE, FALSE, sizeof(PastCommit)),
        .files = g_ptr_array_new_with_free_func(file_free),
        .repo = repo,
        .paths = g_string_chunk_new(PATH_CHUNK_BYTES),
        .present = g_hash_table_new(g_str_hash, g_str_equal),
        .deletions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free),
        .signatures = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)git_hashsig_free),
    };
    g_array_set_clear_func(history->commits, commit_clear);
    for (git_oid id = *start; after && !walk.cut && !hw_interrupted();) {
        g_autoptr(git_commit) commit = NULL;

        if (git_commit_lookup(&commit, repo->git, &id) != 0)
            break;

        const git_oid *parent = git_commit_parent_id(commit, 0);
        git_tree *before = parent ? repo_tree(repo->git, parent) : NULL;
        add_commit(&walk, commit, before, after);
        git_tree_free(after);
        after = before;
        if (parent)
            id = *parent;
        else
            history->whole = !walk.cut;
    }
    return history;
}

void history_free(History *history)
{
    g_array_unref(history->commits);
    g_ptr_array_unref(history->files);
    g_string_chunk_free(history->paths);
    g_hash_table_unref(history->present);
    g_hash_table_unref(history->deletions);
    g_hash_table_unref(history->signatures);
    g_free(history);
}

const PastCommit *history_commit(const History *history, int depth)
{
    return &g_array_index(history->commits, PastCommit, depth);
}

/* Sets `*cut` if the blob is not in the clone. */
static git_hashsig *signature_of(const History *history, const git_oid *blob, gboolean *cut)
{
    g_autoptr(GBytes) bytes = repo_blob(history->repo, blob);
    git_hashsig *signature = NULL;

    *cut |= !bytes;
    if (bytes)
        git_hashsig_create(&signature, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                           GIT_HASHSIG_SMART_WHITESPACE | GIT_HASHSIG_ALLOW_SMALL_FILES);
    return signature;
}

/* Of the files that were deleted as `added` came, the one that is most like it, or NULL. */
static FileHistory *most_similar(const History *history, const FileVersion *added, gboolean *cut)
{
    g_autoptr(GPtrArray) deleted = g_ptr_array_new();
    FileHistory *best = NULL;
    int best_score = SIMILAR_PERCENT;

    EACH_IN (Replaced, replaced, history_commit(history, added->depth)->replaced) {
        if (replaced->file->deleted == added->depth)
            g_ptr_array_add(deleted, replaced);
        if (deleted->len > MOST_RENAME_CANDIDATES)
            return NULL;
    }

    g_autoptr(git_hashsig) ours = deleted->len ? signature_of(history, &added->blob, cut) : NULL;
    for (guint i = 0; ours && i < deleted->len; i++) {
        const Replaced *candidate = deleted->pdata[i];
        git_hashsig *theirs = g_hash_table_lookup(history->signatures, candidate->file);

        if (!theirs && (theirs = signature_of(history, &candidate->blob, cut)))
            g_hash_table_insert(history->signatures, candidate->file, theirs);

        const int score = theirs && !candidate->file->renamed ? git_hashsig_compare(ours, theirs) : 0;
        if (score > best_score) {
            best = candidate->file;
            best_score = score;
        }
    }
    return best;
}

static FileHistory *former_file(const History *history, const FileVersion *added, gboolean *cut)
{
    g_autofree char *key = deletion_key(added->depth, &added->blob);
    GQueue *same = g_hash_table_lookup(history->deletions, key);

    for (FileHistory *file = NULL; same && (file = g_queue_pop_head(same));)
        if (!file->renamed)
            return file;
    return most_similar(history, added, cut);
}

FileHistory *history_follow(History *history, const char *path)
{
    FileHistory *file = g_hash_table_lookup(history->present, path);

    if (!file)
        return add_file(history, path, DEPTH_NEVER);
    while (file->whole) {
        gboolean cut = FALSE;
        FileHistory *former =
            former_file(history, &g_array_index(file->versions, FileVersion, file->versions->len - 1), &cut);

        file->whole = former ? former->whole : !cut;
        if (!former)
            break;
        former->renamed = TRUE;
        g_array_append_vals(file->versions, former->versions->data, former->versions->len);
    }
    return file;
}
