#include "tool/git/commit.h"

#include "hw/watchdog.h"
#include "tool/git/command.h"
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)

#define TREE_TRAILER "\nUnskip-Tree: "
#define BASE_TRAILER "\nUnskip-Base: "

enum { STALE_LOCK_SECONDS = 2 };

static char *identity_part(const Repo *repo, const char *role, const char *part, const char *otherwise)
{
    g_autofree char *variable = g_strdup_printf("GIT_%s_%s", role, part);
    g_autofree char *setting = g_strdup_printf("user.%s", part);
    char *value = g_getenv(variable) ? g_strdup(g_getenv(variable)) : repo_setting(repo, setting);

    return value ? value : g_strdup(otherwise);
}

static git_signature *identity(const Repo *repo, const char *role)
{
    g_autofree char *name = identity_part(repo, role, "NAME", "unskip");
    g_autofree char *email = identity_part(repo, role, "EMAIL", "unskip@localhost");
    git_signature *signature = NULL;

    git_signature_now(&signature, name, email);
    return signature;
}

/* The key is a file's name, or the public key of one that an agent holds. */
static GString *sign_with_ssh(const Repo *repo, const char *key, GBytes *content, GError **error)
{
    g_autofree char *program = repo_setting(repo, "gpg.ssh.program");
    const char *literal = g_str_has_prefix(key, "key::")  ? key + strlen("key::")
                          : g_str_has_prefix(key, "ssh-") ? key
                                                          : NULL;
    g_autofree char *file = literal                       ? g_build_filename(repo->state, "signing-key.pub", NULL)
                            : g_str_has_prefix(key, "~/") ? g_build_filename(g_get_home_dir(), key + 2, NULL)
                                                          : g_strdup(key);
    const char *const argv[] = {program ? program : "ssh-keygen", "-Y", "sign", "-n", "git", "-f", file, NULL};

    if (literal)
        g_mkdir_with_parents(repo->state, 0777);
    return !literal || g_file_set_contents(file, literal, -1, error)
               ? command_run(argv, repo->root, NULL, content, error)
               : NULL;
}

/* libgit2 ignores commit.gpgsign, so the signing program is run here, as git would run it. */
static char *make_signature(const Repo *repo, const git_buf *content, const git_signature *committer, GError **error)
{
    g_autofree char *format = repo_setting(repo, "gpg.format");
    const gboolean ssh = g_strcmp0(format, "ssh") == 0;
    const gboolean x509 = g_strcmp0(format, "x509") == 0;
    g_autofree char *program = repo_setting(repo, x509 ? "gpg.x509.program" : "gpg.program");
    g_autofree char *key = repo_setting(repo, "user.signingkey");
    const char *const with_gpg[] = {program ? program
                                    : x509  ? "gpgsm"
                                            : "gpg",
                                    "-bsau", key ? key : committer->email, NULL};
    g_autoptr(GBytes) input = g_bytes_new(content->ptr, content->size);

    if (ssh && !key) {
        fail(error, STATUS_BAD_INPUT, "signing with ssh needs git's `user.signingkey` to name a key file");
        return NULL;
    }

    GString *signature =
        ssh ? sign_with_ssh(repo, key, input, error) : command_run(with_gpg, repo->root, NULL, input, error);
    g_prefix_error(error, "cannot sign the commit: ");
    return signature ? g_strchomp(g_string_free(signature, FALSE)) : NULL;
}

static gboolean wants_signature(const Repo *repo, const CommitOptions *options)
{
    g_autofree char *setting = repo_setting(repo, "commit.gpgsign");
    int wanted = 0;

    return options->sign || (setting && git_config_parse_bool(&wanted, setting) == 0 && wanted);
}

static void new_file_clear(gpointer file)
{
    g_bytes_unref(((NewFile *)file)->content);
}

GArray *new_files_new(void)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(NewFile));

    g_array_set_clear_func(files, new_file_clear);
    return files;
}

static git_tree *tree_with(const Repo *repo, const git_oid *commit, const GArray *files)
{
    g_autoptr(git_tree) before = repo_tree(repo->git, commit);
    g_autofree git_tree_update *updates = g_new0(git_tree_update, files->len);
    git_tree *after = NULL;
    git_oid id;

    EACH_IN (const NewFile, file, files) {
        g_autoptr(git_tree_entry) entry = NULL;

        if (!before || git_tree_entry_bypath(&entry, before, file->path) != 0)
            return NULL;
        updates[file_index] = (git_tree_update){
            .action = GIT_TREE_UPDATE_UPSERT, .filemode = git_tree_entry_filemode(entry), .path = file->path};
        if (git_blob_create_from_buffer(&updates[file_index].id, repo->git, g_bytes_get_data(file->content, NULL),
                                        g_bytes_get_size(file->content)))
            return NULL;
    }
    if (git_tree_create_updated(&id, repo->git, before, files->len, updates) || git_tree_lookup(&after, repo->git, &id))
        return NULL;
    return after;
}

gboolean commit_files(const Repo *repo, git_oid *tip, const GArray *files, const char *message,
                      const CommitOptions *options, GError **error)
{
    const char *path = g_array_index(files, NewFile, 0).path;
    g_autoptr(git_signature) author = identity(repo, "AUTHOR");
    g_autoptr(git_signature) committer = author ? identity(repo, "COMMITTER") : NULL;
    g_autoptr(git_tree) tree = committer ? tree_with(repo, tip, files) : NULL;
    g_autoptr(git_commit) parent = NULL;
    g_autoptr(GString) text = g_string_new(message);
    g_autofree char *signature = NULL;
    g_auto(git_buf) buffer = {0};

    if (!tree || git_commit_lookup(&parent, repo->git, tip) != 0)
        return repo_fail(error, "cannot commit %s", path);
    if (options->own && git_oid_equal(tip, options->base))
        g_string_append_printf(text, BASE_TRAILER "%s", git_oid_tostr_s(tip));
    if (options->own)
        g_string_append_printf(text, TREE_TRAILER "%s", git_oid_tostr_s(git_tree_id(tree)));
    if (options->sign_off)
        g_string_append_printf(text, "\nSigned-off-by: %s <%s>", committer->name, committer->email);
    g_string_append_c(text, '\n');

    /* The array's constness differs between releases of libgit2. */
    void *parents = (git_commit *[]){parent};
    if (git_commit_create_buffer(&buffer, repo->git, author, committer, NULL, text->str, tree, 1, parents) != 0)
        return repo_fail(error, "cannot commit %s", path);
    if (wants_signature(repo, options) && !(signature = make_signature(repo, &buffer, committer, error)))
        return FALSE;
    return git_commit_create_with_signature(tip, repo->git, buffer.ptr, signature, NULL) == 0 ||
           repo_fail(error, "cannot commit %s", path);
}

static gboolean has_trailer(const git_commit *commit, const char *trailer, const git_oid *value)
{
    g_autofree char *line = g_strconcat(trailer, git_oid_tostr_s(value), "\n", NULL);

    return strstr(git_commit_message(commit), line) != NULL;
}

/* A new message leaves the trailers as they are. unskip takes both times within a moment of each other. */
static gboolean was_committed_again(const git_commit *commit)
{
    return git_commit_committer(commit)->when.time > git_commit_author(commit)->when.time + 1;
}

/* Follows unskip's own commits down from `*at`. TRUE if they are a whole series; `*at` is then its base. */
static gboolean follow_series(const Repo *repo, git_oid *at)
{
    for (;;) {
        g_autoptr(git_commit) commit = NULL;

        if (git_commit_lookup(&commit, repo->git, at) != 0 || git_commit_parentcount(commit) != 1 ||
            !has_trailer(commit, TREE_TRAILER, git_commit_tree_id(commit)) || was_committed_again(commit))
            return FALSE;
        *at = *git_commit_parent_id(commit, 0);
        if (has_trailer(commit, BASE_TRAILER, at))
            return TRUE;
    }
}

gboolean commit_find_foreign(const Repo *repo, const git_oid *tip, const git_oid *base, git_oid *foreign)
{
    *foreign = *tip;
    return !git_oid_is_zero(tip) && !follow_series(repo, foreign) && !git_oid_equal(foreign, base) &&
           git_graph_descendant_of(repo->git, base, foreign) != 1;
}

char *commit_series_messages(const Repo *repo, const git_oid *tip, const git_oid *base)
{
    GString *messages = g_string_new(NULL);

    for (git_oid at = *tip; !git_oid_equal(&at, base) && git_graph_descendant_of(repo->git, base, &at) != 1;) {
        g_autoptr(git_commit) commit = NULL;

        if (git_commit_lookup(&commit, repo->git, &at) != 0 || git_commit_parentcount(commit) != 1)
            break;
        g_string_append(messages, git_commit_message(commit));
        at = *git_commit_parent_id(commit, 0);
    }
    return g_string_free(messages, FALSE);
}

gboolean commit_is_current(const Repo *repo, const git_oid *old, const git_oid *new, const git_oid *base)
{
    git_oid start = *old;

    if (git_oid_is_zero(old) || !follow_series(repo, &start) || !git_oid_equal(&start, base))
        return FALSE;

    g_autoptr(git_tree) old_tree = repo_tree(repo->git, old);
    g_autoptr(git_tree) new_tree = repo_tree(repo->git, new);
    return old_tree && new_tree && git_oid_equal(git_tree_id(old_tree), git_tree_id(new_tree));
}

#define PARENT_LINE "\nparent "

/* libgit2's own walk fails in a shallow clone; this one just ends where the history does. It takes the parents from the
 * header, since libgit2 1.7 and later hide those of a shallow clone's last commit even after the clone is deepened. */
gboolean commit_walk(const Repo *repo, const git_oid *tip, CommitVisitor visit, gpointer data)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(git_oid));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_array_append_vals(queue, tip, 1);
    for (guint i = 0; i < queue->len; i++) {
        const git_oid id = g_array_index(queue, git_oid, i);
        g_autoptr(git_commit) commit = NULL;

        if (!g_hash_table_add(seen, g_strdup(git_oid_tostr_s(&id))) || git_commit_lookup(&commit, repo->git, &id) != 0)
            continue;
        if (visit(commit, data))
            return TRUE;
        for (const char *at = git_commit_raw_header(commit); (at = strstr(at, PARENT_LINE)); at++) {
            git_oid parent;

            if (git_oid_fromstrn(&parent, at + strlen(PARENT_LINE), GIT_OID_HEXSZ) == 0)
                g_array_append_val(queue, parent);
        }
    }
    return FALSE;
}

typedef struct {
    const Pattern *pattern;
    git_oid *found;
} MessageSearch;

static gboolean has_message(const git_commit *commit, gpointer data)
{
    const MessageSearch *search = data;

    *search->found = *git_commit_id(commit);
    return git_commit_parentcount(commit) == 1 && pattern_in(search->pattern, git_commit_message(commit));
}

gboolean commit_search(const Repo *repo, const git_oid *tip, const Pattern *pattern, git_oid *found)
{
    return commit_walk(repo, tip, has_message, &(MessageSearch){pattern, found});
}

static gboolean has_id(const git_commit *commit, gpointer id)
{
    return git_oid_equal(git_commit_id(commit), id);
}

gboolean commit_descends(const Repo *repo, const git_oid *commit, const git_oid *ancestor)
{
    return commit_walk(repo, commit, has_id, (gpointer)ancestor);
}

gboolean commit_merges_to(const Repo *repo, const git_oid *old, const git_oid *base, const git_oid *new,
                          git_oid *old_base)
{
    *old_base = *old;
    if (git_oid_is_zero(old) || !follow_series(repo, old_base))
        return FALSE;

    g_autoptr(git_tree) ancestor = repo_tree(repo->git, old_base);
    g_autoptr(git_tree) ours = repo_tree(repo->git, base);
    g_autoptr(git_tree) theirs = repo_tree(repo->git, old);
    g_autoptr(git_tree) wanted = repo_tree(repo->git, new);
    g_autoptr(git_index) index = NULL;
    git_oid merged;
    return ancestor && ours && theirs && wanted &&
           git_merge_trees(&index, repo->git, ancestor, ours, theirs, NULL) == 0 &&
           git_index_write_tree_to(&merged, index, repo->git) == 0 && git_oid_equal(&merged, git_tree_id(wanted));
}

const char *commit_pass_restoration(const Repo *repo, git_oid *tip)
{
    g_autoptr(git_commit) commit = NULL;

    if (git_oid_is_zero(tip) || git_commit_lookup(&commit, repo->git, tip) != 0 ||
        git_commit_parentcount(commit) != 1 || was_committed_again(commit))
        return NULL;

    g_autofree char *id =
        pattern_capture(PATTERN("(?ms)\\ARestore .*^Unskip-Restored: (\\w+)$"), git_commit_message(commit));
    if (id)
        *tip = *git_commit_parent_id(commit, 0);
    return intern(id);
}

gboolean commit_tree(const Repo *repo, const git_oid *tree, const git_oid *parents, guint count, const char *message,
                     git_oid *made, GError **error)
{
    g_autoptr(git_signature) author = identity(repo, "AUTHOR");
    g_autoptr(GPtrArray) commits = g_ptr_array_new_with_free_func((GDestroyNotify)git_commit_free);
    g_autoptr(git_tree) files = NULL;

    for (git_commit *parent = NULL;
         commits->len < count && git_commit_lookup(&parent, repo->git, &parents[commits->len]) == 0;)
        g_ptr_array_add(commits, parent);
    return (author && commits->len == count && git_tree_lookup(&files, repo->git, tree) == 0 &&
            git_commit_create(made, repo->git, NULL, author, author, NULL, message, files, count,
                              (void *)commits->pdata) == 0) ||
           repo_fail(error, "cannot commit");
}

gboolean branch_read(const Repo *repo, const char *branch, git_oid *tip, GError **error)
{
    g_autofree char *name = g_strconcat("refs/heads/", branch, NULL);
    int valid = 0;

    if (git_branch_name_is_valid(&valid, branch) != 0 || !valid)
        return fail(error, STATUS_BAD_INPUT, "'%s' is not a valid branch name", branch);
    if (git_reference_name_to_id(tip, repo->git, name) != 0)
        *tip = (git_oid){0};
    return TRUE;
}

typedef struct {
    const char *name;
    char *blocker;
} Room;

static gboolean is_under(const char *name, const char *directory)
{
    return g_str_has_prefix(name, directory) && name[strlen(directory)] == '/';
}

static int find_blocker(const char *other, void *data)
{
    Room *room = data;

    if (is_under(room->name, other) || is_under(other, room->name))
        room->blocker = g_strdup(other + strlen("refs/heads/"));
    return room->blocker != NULL;
}

gboolean branch_has_room(const Repo *repo, const char *branch, GError **error)
{
    g_autofree char *name = g_strconcat("refs/heads/", branch, NULL);
    Room room = {name, NULL};

    git_reference_foreach_glob(repo->git, "refs/heads/*", find_blocker, &room);

    g_autofree char *blocker = room.blocker;
    return !blocker ||
           fail(error, STATUS_BAD_INPUT,
                "git cannot have a branch %s beside the branch %s\n  help: rename that one, or give another --branch",
                branch, blocker);
}

/* A lock is held for an instant. One that has aged is left from a killed run. */
static void clear_stale_lock(const Repo *repo, const char *name)
{
    g_autofree char *lock = g_strconcat(git_repository_commondir(repo->git), name, ".lock", NULL);
    struct stat before;
    struct stat after;

    if (stat(lock, &before) == 0 && hw_sleep(STALE_LOCK_SECONDS) && stat(lock, &after) == 0 &&
        before.st_ino == after.st_ino && before.st_mtime == after.st_mtime)
        unlink(lock);
}

/* A rebase or a bisection detaches HEAD, and notes in the worktree's git directory which branches it goes back to. */
static const char *operation_in(const char *directory, const char *branch)
{
    static const char *const notes[][3] = {{"rebase-merge/head-name", "refs/heads/", "rebased"},
                                           {"rebase-merge/update-refs", "refs/heads/", "rebased"},
                                           {"rebase-apply/head-name", "refs/heads/", "rebased"},
                                           {"BISECT_START", "", "bisected"}};

    for (gsize i = 0; i < G_N_ELEMENTS(notes); i++) {
        g_autofree char *path = g_build_filename(directory, notes[i][0], NULL);
        g_autofree char *text = NULL;
        g_auto(GStrv) lines = g_file_get_contents(path, &text, NULL, NULL) ? g_strsplit(text, "\n", -1) : NULL;

        if (lines && g_strv_contains((const char *const *)lines, interned("%s%s", notes[i][1], branch)))
            return notes[i][2];
    }
    return NULL;
}

static const char *operation_on(const Repo *repo, const char *branch)
{
    const char *common = git_repository_commondir(repo->git);
    g_autofree char *linked = g_build_filename(common, "worktrees", NULL);
    g_autoptr(GDir) worktrees = g_dir_open(linked, 0, NULL);
    const char *operation = operation_in(common, branch);

    for (const char *name; !operation && worktrees && (name = g_dir_read_name(worktrees));)
        operation = operation_in(interned("%s/%s", linked, name), branch);
    return operation;
}

gboolean branch_move(const Repo *repo, const char *branch, const git_oid *old, const git_oid *new, GError **error)
{
    g_autofree char *name = g_strconcat("refs/heads/", branch, NULL);
    g_autoptr(git_reference) existing = NULL;
    g_autoptr(git_reference) moved = NULL;
    const gboolean exists = !git_oid_is_zero(old);
    const char *operation = operation_on(repo, branch);

    if (operation)
        return fail(error, STATUS_BAD_INPUT,
                    "%s is being %s, and moving it would lose that work\n"
                    "  help: finish or abort that, or give another --branch",
                    branch, operation);

    if (git_reference_lookup(&existing, repo->git, name) == 0 && git_branch_is_checked_out(existing) == 1)
        return fail(error, STATUS_BAD_INPUT,
                    "%s is checked out, and moving it would change that working tree\n"
                    "  help: switch to another branch, or give another --branch",
                    branch);
    if (!branch_has_room(repo, branch, error))
        return FALSE;
    clear_stale_lock(repo, name);
    if (!new)
        return !existing ||
               (git_oid_equal(git_reference_target(existing), old) && git_reference_delete(existing) == 0) ||
               repo_fail(error, "cannot delete the branch %s", branch);
    return git_reference_create_matching(&moved, repo->git, name, new, exists, exists ? old : NULL, "unskip") == 0 ||
           repo_fail(error, "cannot update the branch %s", branch);
}
