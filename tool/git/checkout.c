/* libgit2's own checkout works through the user's index, which is not to be touched and may not even load. */
#include "tool/git/checkout.h"

#include "hw/process.h"
#include "hw/watchdog.h"
#include "tool/git/view.h"
#include "tool/scan/scan.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\n"
enum { LFS_OID_DIGITS = 64, LONGEST_LFS_POINTER = 1024 };

typedef struct {
    char *path;
    git_repository *git;
    const char *inner_path; /* within `git`, which may be a submodule */
    git_oid blob;
    git_filemode_t mode;
} Entry;

typedef struct {
    const Repo *repo;
    const char *directory;
    GHashTable *overlay;
    GPtrArray *entries, *submodules;
    GPtrArray *views;   /* Entry: the repository and each submodule, with the commit in place of a blob */
    GHashTable *states; /* path -> what was written there, with the file's size and time */
    GHashTable *made;   /* directories known to be real ones */
} Checkout;

static void entry_free(gpointer entry)
{
    g_free(((Entry *)entry)->path);
    g_free(entry);
}

static void warn_once(const char *path, const char *what)
{
    static GHashTable *warned;

    if (!warned)
        warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (g_hash_table_add(warned, g_strdup(path)))
        diagnose("%s: warning: %s", path, what);
}

static gboolean list_tree(Checkout *checkout, const Entry *top, const git_tree *tree, const char *prefix, gsize outer,
                          GError **error);

static void add_view(Checkout *checkout, const char *path, git_repository *git, const git_oid *commit)
{
    Entry *view = g_new0(Entry, 1);

    *view = (Entry){.path = g_strconcat(path, ".git", NULL), .git = git, .blob = *commit};
    g_ptr_array_add(checkout->views, view);
}

static gboolean list_submodule(Checkout *checkout, const char *path, const git_oid *commit, GError **error)
{
    g_autofree char *place = g_build_filename(checkout->repo->root, path, NULL);
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    Entry top = {0};

    if (git_repository_open_ext(&top.git, place, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) != 0) {
        warn_once(path,
                  "this submodule is not checked out, so builds go without it; see `git submodule update --init`");
        return TRUE;
    }
    g_ptr_array_add(checkout->submodules, top.git);

    g_autoptr(git_tree) tree = repo_tree(top.git, commit);
    if (!tree)
        return fail(error, STATUS_BAD_INPUT, "%s: the submodule lacks commit %s\n  help: run `git submodule update`",
                    path, git_oid_tostr_s(commit));
    add_view(checkout, prefix, top.git, commit);
    return list_tree(checkout, &top, tree, prefix, strlen(prefix), error);
}

static gboolean list_tree(Checkout *checkout, const Entry *top, const git_tree *tree, const char *prefix, gsize outer,
                          GError **error)
{
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *item = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(item);
        const git_filemode_t mode = git_tree_entry_filemode(item);
        g_autofree char *path = g_strconcat(prefix, name, mode == GIT_FILEMODE_TREE ? "/" : "", NULL);
        g_autoptr(git_tree) subtree = NULL;

        if (g_str_equal(name, "..") || g_str_equal(name, ".") || !g_ascii_strcasecmp(name, ".git") || strchr(name, '/'))
            return fail(error, STATUS_BAD_INPUT, "%s: the commit holds a path that git would not check out", path);
        if (mode == GIT_FILEMODE_TREE) {
            if (git_tree_lookup(&subtree, top->git, git_tree_entry_id(item)) != 0)
                return fail(error, STATUS_BAD_INPUT, "%s: " PARTIAL_CLONE_HELP, path);
            if (!list_tree(checkout, top, subtree, path, outer, error))
                return FALSE;
        } else if (mode == GIT_FILEMODE_COMMIT) {
            if (!list_submodule(checkout, path, git_tree_entry_id(item), error))
                return FALSE;
        } else {
            Entry *entry = g_new0(Entry, 1);

            *entry = (Entry){path, top->git, path + outer, *git_tree_entry_id(item), mode};
            g_ptr_array_add(checkout->entries, entry);
            path = NULL;
        }
    }
    return TRUE;
}

/* Makes every parent a real directory, so that no write can leave the workspace through a link. */
static gboolean make_parents(Checkout *checkout, const char *path, GError **error)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *parent = g_strdup_printf("%s/%.*s", checkout->directory, (int)(slash - path), path);
        struct stat status;

        if (g_hash_table_contains(checkout->made, parent))
            continue;
        if (lstat(parent, &status) == 0 && !S_ISDIR(status.st_mode))
            unlink(parent);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", parent, g_strerror(errno));
        g_hash_table_add(checkout->made, g_steal_pointer(&parent));
    }
    return TRUE;
}

/* The file that a Git LFS pointer stands for, the same bytes if they are no pointer, or NULL if it is not here. */
static GBytes *resolve_lfs(const Entry *entry, const char *bytes, gsize size)
{
    g_autofree char *pointer = g_strndup(bytes, size < LONGEST_LFS_POINTER ? size : 0);
    const char *oid = pointer && g_str_has_prefix(pointer, LFS_POINTER) ? strstr(pointer, "oid sha256:") : NULL;

    if (!oid || strspn(oid += strlen("oid sha256:"), "0123456789abcdef") != LFS_OID_DIGITS)
        return g_bytes_new(bytes, size);

    g_autofree char *path =
        g_strdup_printf("%s/lfs/objects/%.2s/%.2s/%.64s", git_repository_commondir(entry->git), oid, oid + 2, oid);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static GBytes *content_of(const Entry *entry, gboolean *complete, GError **error)
{
    git_blob_filter_options options = {.version = GIT_BLOB_FILTER_OPTIONS_VERSION,
                                       .flags = GIT_BLOB_FILTER_CHECK_FOR_BINARY};
    g_autoptr(git_blob) blob = NULL;
    g_auto(git_buf) filtered = {0};

    if (git_blob_lookup(&blob, entry->git, &entry->blob) != 0) {
        fail(error, STATUS_BAD_INPUT, "%s: " PARTIAL_CLONE_HELP, entry->path);
        return NULL;
    }

    const char *raw = git_blob_rawcontent(blob);
    const gsize size = (gsize)git_blob_rawsize(blob);
    /* Line endings follow .gitattributes, which libgit2 cannot look up when the index does not load. */
    if (entry->mode != GIT_FILEMODE_LINK && (size < sizeof LFS_POINTER || !g_str_has_prefix(raw, LFS_POINTER)) &&
        git_blob_filter(&filtered, blob, entry->inner_path, &options) == 0 && filtered.size)
        return g_bytes_new(filtered.ptr, filtered.size);

    GBytes *content = resolve_lfs(entry, raw, size);
    *complete = content != NULL;
    if (!content)
        warn_once(entry->path, "this Git LFS file has not been fetched, so tests get its pointer; see `git lfs fetch`");
    return content ? content : g_bytes_new(raw, size);
}

static gboolean write_file(const char *path, GBytes *content, git_filemode_t mode, GError **error)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    struct timespec now[2];

    hw_remove_tree(path);
    if (mode == GIT_FILEMODE_LINK) {
        g_autofree char *target = g_strndup(size ? bytes : "", size);

        return symlink(target, path) == 0 || fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", path, g_strerror(errno));
    }
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                  mode == GIT_FILEMODE_BLOB_EXECUTABLE ? 0777 : 0666, error))
        return FALSE;
    /* The file system's own clock ticks too coarsely to be sure that this is newer than the last build's output. */
    clock_gettime(CLOCK_REALTIME, &now[0]);
    now[1] = now[0];
    utimensat(AT_FDCWD, path, now, 0);
    return TRUE;
}

/* The commit's version and the file's size and time; for a replacement, `+` and its hash follow. */
static char *state_of(const char *path, const Entry *entry, GBytes *replacement)
{
    g_autofree char *hash = replacement ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, replacement) : NULL;
    struct stat status = {0};

    lstat(path, &status);
    return g_strdup_printf("%s:%o:%jd:%jd.%ld%s%s", git_oid_tostr_s(&entry->blob), entry->mode,
                           (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                           hash ? "+" : "", hash ? hash : "");
}

static gboolean is_current(const Checkout *checkout, const char *path, const Entry *entry, GBytes *replacement)
{
    const char *written = g_hash_table_lookup(checkout->states, entry->path);
    g_autofree char *state = state_of(path, entry, replacement);

    if (!written || !g_str_has_prefix(written, state))
        return FALSE;
    return !written[strlen(state)] || (!checkout->overlay && written[strlen(state)] == '+' && scan_is_cxx(entry->path));
}

static gboolean sync_entry(Checkout *checkout, const Entry *entry, GError **error)
{
    g_autofree char *path = g_build_filename(checkout->directory, entry->path, NULL);
    GBytes *replacement = checkout->overlay ? g_hash_table_lookup(checkout->overlay, entry->path) : NULL;
    gboolean complete = TRUE;

    if (is_current(checkout, path, entry, replacement))
        return TRUE;

    g_autoptr(GBytes) content = replacement ? g_bytes_ref(replacement) : content_of(entry, &complete, error);
    g_hash_table_remove(checkout->made, path);
    if (!content || !make_parents(checkout, entry->path, error) || !write_file(path, content, entry->mode, error))
        return FALSE;
    g_hash_table_insert(checkout->states, g_strdup(entry->path),
                        complete ? state_of(path, entry, replacement) : g_strdup("-"));
    return TRUE;
}

static void load_states(Checkout *checkout, const char *file)
{
    g_autofree char *text = NULL;
    gsize length = 0;

    g_file_get_contents(file, &text, &length, NULL);
    for (gsize at = 0; at < length; at += strlen(text + at) + 1) {
        const char *space = strchr(text + at, ' ');

        if (space)
            g_hash_table_insert(checkout->states, g_strdup(space + 1),
                                g_strndup(text + at, (gsize)(space - text) - at));
    }
}

static gboolean save_states(const Checkout *checkout, const char *file, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    EACH (const Entry, entry, checkout->entries) {
        const char *state = g_hash_table_lookup(checkout->states, entry->path);

        g_string_append_printf(text, "%s %s", state ? state : "-", entry->path);
        g_string_append_c(text, '\0');
    }
    return g_file_set_contents_full(file, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

/* A build that globs would find them. All that is left of a submodule is its view, which is written anew if it stays.
 */
static void remove_emptied_parents(Checkout *checkout, const char *file)
{
    for (const char *slash = strrchr(file, '/'); slash; slash = memrchr(file, '/', (gsize)(slash - file))) {
        g_autofree char *parent = g_strdup_printf("%s/%.*s", checkout->directory, (int)(slash - file), file);
        g_autofree char *view = g_build_filename(parent, ".git", NULL);

        hw_remove_tree(view);
        if (rmdir(parent) != 0)
            return;
        g_hash_table_remove(checkout->made, parent);
    }
}

static void remove_departed(Checkout *checkout)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GList) paths = g_hash_table_get_keys(checkout->states);

    EACH (const Entry, entry, checkout->entries)
        g_hash_table_add(wanted, entry->path);
    for (const GList *link = paths; link; link = link->next) {
        g_autofree char *path = g_build_filename(checkout->directory, link->data, NULL);

        if (!g_hash_table_contains(wanted, link->data) && make_parents(checkout, link->data, NULL)) {
            unlink(path);
            remove_emptied_parents(checkout, link->data);
        }
    }
}

gboolean checkout_sync(const Repo *repo, const git_oid *commit, GHashTable *overlay, const char *directory,
                       GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GPtrArray) submodules = g_ptr_array_new_with_free_func((GDestroyNotify)git_repository_free);
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GHashTable) states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(git_tree) tree = repo_tree(repo->git, commit);
    g_autofree char *list = g_strconcat(directory, ".files", NULL);
    Checkout checkout = {repo, directory, overlay, entries, submodules, views, states, made};

    if (!tree)
        return repo_fail(error, "cannot read the tree of %s", git_oid_tostr_s(commit));
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", directory, g_strerror(errno));
    add_view(&checkout, "", repo->git, commit);
    if (!list_tree(&checkout, &(Entry){.git = repo->git}, tree, "", 0, error))
        return FALSE;
    load_states(&checkout, list);
    remove_departed(&checkout);
    /* The list comes first too, so that a killed run leaves no file that the next one does not know of. */
    if (!save_states(&checkout, list, error))
        return FALSE;
    EACH (const Entry, entry, entries) {
        if (hw_interrupted())
            return fail(error, STATUS_INTERRUPTED, "interrupted");
        if (!sync_entry(&checkout, entry, error))
            return FALSE;
    }
    EACH (const Entry, view, views) {
        g_autofree char *path = g_build_filename(directory, view->path, NULL);

        if (!make_parents(&checkout, view->path, error) || !view_write(view->git, &view->blob, path, error))
            return FALSE;
    }
    return save_states(&checkout, list, error);
}
