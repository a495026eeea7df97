#include "tool/git/view.h"

#include "hw/process.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference_iterator, git_reference_iterator_free)

static char *read_text(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    char *text = NULL;

    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* A NULL text removes the file. */
static gboolean put(const char *directory, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *old = read_text(directory, name);

    if (g_strcmp0(old, text) == 0)
        return TRUE;
    if (text ? g_mkdir_with_parents(parent, 0777) != 0 : unlink(path) != 0)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", path, g_strerror(errno));
    return !text || g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

/* unskip's own branches are left out: they come and go between sweeps, and would make builds configure again. */
static char *packed_refs(git_repository *git)
{
    g_autoptr(git_reference_iterator) iterator = NULL;
    g_autoptr(GPtrArray) lines = strings_new();
    git_reference *next = NULL;

    while ((iterator || git_reference_iterator_new(&iterator, git) == 0) && git_reference_next(&next, iterator) == 0) {
        g_autoptr(git_reference) reference = next;
        const git_oid *target = git_reference_target(reference);
        const char *name = git_reference_name(reference);

        if (target && (!strstr(name, "/unskip/") || git_branch_is_head(reference) == 1))
            g_ptr_array_add(lines, g_strdup_printf("%s %s\n", git_oid_tostr_s(target), name));
    }
    g_ptr_array_sort(lines, strings_compare);
    return strings_join(lines, "");
}

/* The user's branch if it is at the commit, and else the commit alone. */
static char *head_text(git_repository *git, const git_oid *commit)
{
    g_autoptr(git_reference) head = NULL;

    if (git_repository_head(&head, git) == 0 && git_reference_is_branch(head) &&
        git_oid_equal(git_reference_target(head), commit))
        return g_strdup_printf("ref: %s\n", git_reference_name(head));
    return g_strdup_printf("%s\n", git_oid_tostr_s(commit));
}

static char *config_text(git_repository *git)
{
    g_autoptr(git_config) config = NULL;
    g_auto(git_buf) abbrev = {0};
    GString *text = g_string_new("[gc]\n\tauto = 0\n[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
                                 "\tworktree = ..\n\tfsmonitor = false\n");

    if (git_repository_config(&config, git) == 0 && git_config_get_string_buf(&abbrev, config, "core.abbrev") == 0 &&
        !abbrev.ptr[strspn(abbrev.ptr, G_CSET_a_2_z G_CSET_DIGITS)])
        g_string_append_printf(text, "\tabbrev = %s\n", abbrev.ptr);
    return g_string_free(text, FALSE);
}

/* Every entry is marked as `git update-index --assume-unchanged` would. */
static gboolean write_index(git_repository *git, const git_oid *commit, const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, "index", NULL);
    g_autofree char *lock = g_strconcat(path, ".lock", NULL);
    g_autoptr(git_tree) tree = repo_tree(git, commit);
    g_autoptr(git_index) plain = NULL;
    g_autoptr(git_index) marked = NULL;

    unlink(path);
    unlink(lock);

    gboolean ok =
        git_index_new(&plain) == 0 && git_index_read_tree(plain, tree) == 0 && git_index_open(&marked, path) == 0;
    for (size_t i = 0; ok && i < git_index_entrycount(plain); i++) {
        git_index_entry entry = *git_index_get_byindex(plain, i);

        entry.flags |= GIT_INDEX_ENTRY_VALID;
        ok = git_index_add(marked, &entry) == 0;
    }
    return (ok && git_index_write(marked) == 0) || repo_fail(error, "cannot write %s", path);
}

gboolean view_write(git_repository *git, const git_oid *commit, const char *path, GError **error)
{
    const char *common = git_repository_commondir(git);
    g_autofree char *objects = g_build_filename(common, "objects\n", NULL);
    g_autofree char *shallow = read_text(common, "shallow");
    g_autofree char *config = config_text(git);
    g_autofree char *refs = packed_refs(git);
    g_autofree char *head = head_text(git, commit);
    g_autofree char *loose_refs = g_build_filename(path, "refs", NULL);
    g_autofree char *wanted = g_strdup(git_oid_tostr_s(commit));
    g_autofree char *indexed = read_text(path, "indexed");

    /* A ref that a build made must not hide the copy. */
    hw_remove_tree(loose_refs);
    g_mkdir_with_parents(loose_refs, 0777);
    return put(path, "objects/info/alternates", objects, error) && put(path, "shallow", shallow, error) &&
           put(path, "config", config, error) && put(path, "packed-refs", refs, error) &&
           put(path, "HEAD", head, error) &&
           (g_strcmp0(indexed, wanted) == 0 ||
            (put(path, "indexed", NULL, error) && write_index(git, commit, path, error) &&
             put(path, "indexed", wanted, error)));
}
