#include "tool/git/repo.h"

#include <string.h>

static gpointer start(G_GNUC_UNUSED gpointer unused)
{
    /* None changes what unskip reads. They come with partial clones, sparse checkouts and the repo tool. */
    static const char *extensions[] = {"partialclone", "worktreeconfig", "preciousobjects"};

    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions));
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)1024 * 1024);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)32 * 1024 * 1024);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    return NULL;
}

void repo_start(void)
{
    static GOnce once = G_ONCE_INIT;

    g_once(&once, start, NULL);
}

static const char *last_message(void)
{
    const git_error *last = git_error_last();

    return last && last->message ? last->message : "unknown error";
}

gboolean repo_fail(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", what, last_message());
}

static void explain_refusal(const char *path, GError **error)
{
    const char *message = last_message();

    if (strstr(message, "not owned") || strstr(message, "safe.directory"))
        fail(error, STATUS_BAD_INPUT,
             "%s belongs to another user\n  help: if you trust it, add its working tree to git's `safe.directory`",
             path);
    else if (strstr(message, "extension") || strstr(message, "version") || strstr(message, "object format"))
        fail(error, STATUS_BAD_INPUT, "%s uses a repository format that this libgit2 cannot read (%s)", path, message);
    else
        fail(error, STATUS_BAD_INPUT, "cannot open %s: %s", path, message);
}

/* libgit2 reads a worktree's own settings only from release 1.8 on. */
static void add_worktree_settings(git_repository *git)
{
    g_autofree char *file = g_build_filename(git_repository_path(git), "config.worktree", NULL);
    g_autoptr(git_config) config = NULL;
    int enabled = 0;

    if (g_file_test(file, G_FILE_TEST_EXISTS) && git_repository_config(&config, git) == 0 &&
        git_config_get_bool(&enabled, config, "extensions.worktreeConfig") == 0 && enabled)
        git_config_add_file_ondisk(config, file, GIT_CONFIG_LEVEL_APP, git, FALSE);
}

Repo *repo_open(const char *directory, GError **error)
{
    g_auto(git_buf) found = {0};
    g_autoptr(git_repository) git = NULL;

    repo_start();
    if (git_repository_discover(&found, directory, FALSE, g_getenv("GIT_CEILING_DIRECTORIES")) != 0)
        return NULL;
    if (git_repository_open_ext(&git, directory, 0, NULL) != 0) {
        explain_refusal(found.ptr, error);
        return NULL;
    }
    if (git_repository_is_bare(git)) {
        fail(error, STATUS_BAD_INPUT, "%s is a bare repository; run unskip in a clone of it", found.ptr);
        return NULL;
    }
    add_worktree_settings(git);

    Repo *repo = g_new0(Repo, 1);
    repo->root = g_canonicalize_filename(git_repository_workdir(git), NULL);
    repo->state = g_canonicalize_filename("unskip", git_repository_commondir(git));
    repo->records = g_strdup(repo->state);
    repo->git = g_steal_pointer(&git);
    return repo;
}

void repo_free(Repo *repo)
{
    git_index_free(repo->index);
    git_repository_free(repo->git);
    g_free(repo->root);
    g_free(repo->state);
    g_free(repo->records);
    g_free(repo);
}

gboolean repo_resolve(const Repo *repo, const char *revision, git_oid *commit, GError **error)
{
    g_autoptr(git_object) named = NULL;
    g_autoptr(git_object) peeled = NULL;

    if (g_str_equal(revision, "HEAD") && git_repository_head_unborn(repo->git) == 1)
        return fail(error, STATUS_BAD_INPUT, "the repository has no commits yet, and this command works on HEAD");
    if (git_revparse_single(&named, repo->git, revision) != 0 ||
        git_object_peel(&peeled, named, GIT_OBJECT_COMMIT) != 0)
        return fail(error, STATUS_BAD_INPUT, "'%s' names no commit%s", revision,
                    git_repository_is_shallow(repo->git) ? " of this shallow clone; fetch it first" : "");
    *commit = *git_object_id(peeled);
    return TRUE;
}

git_tree *repo_tree(git_repository *git, const git_oid *commit)
{
    g_autoptr(git_commit) found = NULL;
    git_tree *tree = NULL;

    return git_commit_lookup(&found, git, commit) == 0 && git_commit_tree(&tree, found) == 0 ? tree : NULL;
}

GBytes *repo_blob(const Repo *repo, const git_oid *blob)
{
    git_blob *found = NULL;

    if (git_blob_lookup(&found, repo->git, blob) != 0)
        return NULL;
    return g_bytes_new_with_free_func(git_blob_rawcontent(found), (gsize)git_blob_rawsize(found),
                                      (GDestroyNotify)git_blob_free, found);
}

GBytes *repo_read(const char *path, gpointer data)
{
    const Revision *revision = data;

    return repo_file(revision->repo, revision->commit, path);
}

GBytes *repo_file(const Repo *repo, const git_oid *commit, const char *path)
{
    g_autoptr(git_tree) tree = repo_tree(repo->git, commit);
    g_autoptr(git_tree_entry) entry = NULL;

    return tree && git_tree_entry_bypath(&entry, tree, path) == 0 ? repo_blob(repo, git_tree_entry_id(entry)) : NULL;
}

typedef struct {
    FileVisitor visit;
    gpointer data;
} Visit;

static int visit_entry(const char *directory, const git_tree_entry *entry, void *data)
{
    const Visit *visit = data;
    const git_filemode_t mode = git_tree_entry_filemode(entry);
    g_autofree char *path = g_strconcat(directory, git_tree_entry_name(entry), NULL);

    if (mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE)
        visit->visit(path, git_tree_entry_id(entry), visit->data);
    return 0;
}

gboolean repo_each_file(const Repo *repo, const git_oid *commit, FileVisitor visit, gpointer data, GError **error)
{
    g_autoptr(git_tree) tree = repo_tree(repo->git, commit);

    return (tree && git_tree_walk(tree, GIT_TREEWALK_PRE, visit_entry, &(Visit){visit, data}) == 0) ||
           repo_fail(error, "cannot read the tree of %s", git_oid_tostr_s(commit));
}

static gboolean head_has(const Repo *repo, const char *path)
{
    g_autoptr(git_object) tree = NULL;
    g_autoptr(git_tree_entry) entry = NULL;

    return git_revparse_single(&tree, repo->git, "HEAD^{tree}") == 0 &&
           git_tree_entry_bypath(&entry, (const git_tree *)tree, path) == 0;
}

gboolean repo_ignores(const char *path, gpointer data)
{
    Repo *repo = data;
    int ignored = 0;

    /* Asking the index is far cheaper than matching the ignore rules. A sparse or split index does not load. */
    if (!repo->index_tried && git_repository_index(&repo->index, repo->git) != 0)
        repo->index = NULL;
    repo->index_tried = TRUE;
    if (repo->index && (g_str_has_suffix(path, "/") ? git_index_find_prefix(NULL, repo->index, path) == 0
                                                    : git_index_get_bypath(repo->index, path, 0) != NULL))
        return FALSE;
    return git_ignore_path_is_ignored(&ignored, repo->git, path) == 0 && ignored &&
           (repo->index || !head_has(repo, path));
}

char *repo_setting(const Repo *repo, const char *name)
{
    g_autoptr(git_config) config = NULL;
    g_auto(git_buf) value = {0};

    return git_repository_config(&config, repo->git) == 0 && git_config_get_string_buf(&value, config, name) == 0
               ? g_strdup(value.ptr)
               : NULL;
}
