#include "tool/git/draft.h"

#include "tool/base/error.h"
#include "tool/base/text.h"
#include <string.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)

/* `updates` are git_tree_updates. */
static gboolean commit_draft(const Repo *repo, const git_oid *base, const GArray *updates, git_oid *draft,
                             GError **error)
{
    g_autoptr(git_commit) parent = NULL;
    g_autoptr(git_tree) before = repo_tree(repo->git, base);
    g_autoptr(git_tree) after = NULL;
    git_oid tree;

    if (!before || git_commit_lookup(&parent, repo->git, base) != 0 ||
        git_tree_create_updated(&tree, repo->git, before, updates->len, (const git_tree_update *)updates->data) != 0 ||
        git_tree_lookup(&after, repo->git, &tree) != 0)
        return repo_fail(error, "cannot put the files together");
    *draft = *git_commit_id(parent);
    if (git_oid_equal(&tree, git_tree_id(before)))
        return TRUE;

    const git_signature nobody = {"unskip", "unskip@localhost", git_commit_committer(parent)->when};
    return git_commit_create_v(draft, repo->git, NULL, &nobody, &nobody, NULL, "Not committed yet\n", after, 1,
                               parent) == 0 ||
           repo_fail(error, "cannot put the files together");
}

gboolean draft_of_files(const Repo *repo, const git_oid *base, const GArray *files, git_oid *draft, GError **error)
{
    g_autoptr(GArray) updates = g_array_new(FALSE, FALSE, sizeof(git_tree_update));
    g_autoptr(git_tree) tree = repo_tree(repo->git, base);

    EACH_IN (const NewFile, file, files) {
        g_autoptr(git_tree_entry) entry = NULL;
        git_tree_update update = {.action = GIT_TREE_UPDATE_UPSERT, .path = file->path};

        if (!tree || git_tree_entry_bypath(&entry, tree, file->path) != 0 ||
            git_blob_create_from_buffer(&update.id, repo->git, g_bytes_get_data(file->content, NULL),
                                        g_bytes_get_size(file->content)) != 0)
            return repo_fail(error, "cannot store %s", file->path);
        update.filemode = git_tree_entry_filemode(entry);
        g_array_append_val(updates, update);
    }
    return commit_draft(repo, base, updates, draft, error);
}

static gboolean add_update(const Repo *repo, const git_diff_delta *delta, GArray *updates, GError **error)
{
    git_tree_update update = {.path = delta->new_file.path, .filemode = (git_filemode_t)delta->new_file.mode};
    struct stat status;
    const gboolean is_there = lstat(interned("%s/%s", repo->root, update.path), &status) == 0;

    if (delta->status == GIT_DELTA_CONFLICTED)
        return fail(error, STATUS_BAD_INPUT, "%s has a conflict; resolve it first", update.path);
    /* A submodule stays at its commit. */
    if (delta->old_file.mode == GIT_FILEMODE_COMMIT ||
        (is_there ? S_ISDIR(status.st_mode) && !delta->old_file.mode : !delta->old_file.mode))
        return TRUE;
    if (!is_there || S_ISDIR(status.st_mode)) {
        update.action = GIT_TREE_UPDATE_REMOVE;
    } else {
        update.action = GIT_TREE_UPDATE_UPSERT;
        update.filemode = update.filemode ? update.filemode : (git_filemode_t)delta->old_file.mode;
        if (git_blob_create_from_workdir(&update.id, repo->git, update.path) != 0)
            return repo_fail(error, "cannot read %s", update.path);
    }
    g_array_append_val(updates, update);
    return TRUE;
}

gboolean draft_of_working_tree(const Repo *repo, git_oid *draft, GError **error)
{
    g_autoptr(GArray) updates = g_array_new(FALSE, FALSE, sizeof(git_tree_update));
    g_autoptr(git_diff) diff = NULL;
    git_diff_options options;
    git_oid head;

    if (!repo_resolve(repo, "HEAD", &head, error))
        return FALSE;

    g_autoptr(git_tree) tree = repo_tree(repo->git, &head);
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_IGNORE_SUBMODULES |
                    GIT_DIFF_INCLUDE_TYPECHANGE;
    if (git_diff_tree_to_workdir_with_index(&diff, repo->git, tree, &options) != 0)
        return repo_fail(error, "cannot read the working tree");
    for (gsize i = 0; i < git_diff_num_deltas(diff); i++)
        if (!add_update(repo, git_diff_get_delta(diff, i), updates, error))
            return FALSE;
    return commit_draft(repo, &head, updates, draft, error);
}

static gboolean has_crlf(const char *path)
{
    g_autofree char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "\r\n");
}

static gboolean fit_file(const Repo *repo, const git_oid *draft, NewFile *file, GError **error)
{
    g_autoptr(GBytes) swept = repo_file(repo, draft, file->path);
    const char *path = interned("%s/%s", repo->root, file->path);
    git_oid then;
    git_oid now;
    git_oid unfiltered;

    if (!swept || git_odb_hash(&then, g_bytes_get_data(swept, NULL), g_bytes_get_size(swept), GIT_OBJECT_BLOB) != 0 ||
        git_odb_hashfile(&unfiltered, path, GIT_OBJECT_BLOB) != 0 ||
        git_repository_hashfile(&now, repo->git, path, GIT_OBJECT_BLOB, file->path) != 0 ||
        (!git_oid_equal(&then, &now) && !git_oid_equal(&then, &unfiltered)))
        return fail(error, STATUS_BAD_INPUT,
                    "%s has changed during the sweep, so no file is edited\n  help: run the command again", file->path);
    if (git_oid_equal(&then, &unfiltered) || !has_crlf(path))
        return TRUE;

    g_autoptr(GString) text =
        g_string_new_len(g_bytes_get_data(file->content, NULL), (gssize)g_bytes_get_size(file->content));
    g_string_replace(text, "\n", "\r\n", 0);
    g_bytes_unref(file->content);
    file->content = g_string_free_to_bytes(g_steal_pointer(&text));
    return TRUE;
}

gboolean draft_fit_working_tree(const Repo *repo, const git_oid *draft, GArray *files, GError **error)
{
    EACH_IN (NewFile, file, files)
        if (!fit_file(repo, draft, file, error))
            return FALSE;
    return TRUE;
}
