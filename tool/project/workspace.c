#include "tool/project/workspace.h"

#include "hw/process.h"
#include "hw/sandbox.h"
#include "tool/git/checkout.h"
#include "tool/project/build_step.h"
#include "tool/project/fetched.h"
#include "tool/project/leftovers.h"
#include "tool/project/project.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static int take_lock(const char *state, GError **error)
{
    g_autofree char *path = g_build_filename(state, "lock", NULL);
    const int lock = g_mkdir_with_parents(state, 0777) == 0 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;

    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    if (lock >= 0 && errno == EWOULDBLOCK) {
        diagnose("waiting for another unskip in this repository to finish");
        if (flock(lock, LOCK_EX) == 0)
            return lock;
    }
    fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", path, g_strerror(errno));
    if (lock >= 0)
        close(lock);
    return -1;
}

/* A link names it, so that the next sweep can remove it if this one is killed. */
static char *replace_sandbox(const Repo *repo, GError **error)
{
    g_autofree char *link = g_build_filename(repo->state, "sandbox", NULL);
    g_autofree char *earlier = g_file_read_link(link, NULL);
    char *sandbox = hw_sandbox_new(error);

    if (earlier && pattern_in(PATTERN("/unskip-\\w{6}\\z"), earlier))
        hw_remove_tree(earlier);
    unlink(link);
    if (sandbox && symlink(sandbox, link) != 0)
        diagnose("warning: %s: %s", link, g_strerror(errno));
    return sandbox;
}

Workspace *workspace_open(const Repo *repo, guint jobs, GError **error)
{
    const int lock = take_lock(repo->state, error);

    if (lock < 0)
        return NULL;

    Workspace *workspace = g_new0(Workspace, 1);
    *workspace = (Workspace){.repo = repo, .jobs = jobs, .lock = lock, .log = g_string_new(NULL)};
    workspace->projects = g_ptr_array_new_with_free_func((GDestroyNotify)project_free);
    workspace->orphans = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    workspace->written = g_ptr_array_new();
    workspace->spoiled = g_hash_table_new(NULL, NULL);
    workspace->made = g_hash_table_new(NULL, NULL);
    workspace->directories.source = g_build_filename(repo->state, WORKSPACE_DIRECTORY, NULL);
    workspace->directories.builds = g_build_filename(repo->state, "build", NULL);
    workspace->directories.scratch = g_build_filename(repo->state, "scratch", NULL);
    hw_remove_tree(workspace->directories.scratch);
    leftovers_remove(workspace);
    leftovers_forget(workspace);
    hw_watchdog_start();
    if ((workspace->directories.sandbox = replace_sandbox(repo, error)))
        return workspace;
    workspace_close(workspace);
    return NULL;
}

void workspace_close(Workspace *workspace)
{
    hw_watchdog_stop();
    if (workspace->directories.sandbox) {
        g_autofree char *link = g_build_filename(workspace->repo->state, "sandbox", NULL);

        hw_remove_tree(workspace->directories.sandbox);
        unlink(link);
    }
    close(workspace->lock);
    g_clear_pointer(&workspace->overlay, g_hash_table_unref);
    g_hash_table_unref(workspace->orphans);
    g_ptr_array_unref(workspace->written);
    g_hash_table_unref(workspace->spoiled);
    g_free((char *)workspace->directories.sandbox);
    g_ptr_array_unref(workspace->projects);
    g_hash_table_unref(workspace->made);
    g_free((char *)workspace->directories.source);
    g_free((char *)workspace->directories.builds);
    g_free((char *)workspace->directories.scratch);
    g_string_free(workspace->log, TRUE);
    g_free(workspace);
}

GHashTable *overlay_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

gboolean workspace_sync(Workspace *workspace, GHashTable *overlay, GError **error)
{
    if (overlay)
        g_hash_table_ref(overlay);
    g_clear_pointer(&workspace->overlay, g_hash_table_unref);
    workspace->overlay = overlay;
    return checkout_sync(workspace->repo, &workspace->commit, overlay, workspace->directories.source, error);
}

const char *workspace_restore(Workspace *workspace)
{
    g_autoptr(git_tree) tree = workspace->written->len ? repo_tree(workspace->repo->git, &workspace->commit) : NULL;

    EACH (const char, path, workspace->written) {
        g_autoptr(git_tree_entry) entry = NULL;

        if (git_tree_entry_bypath(&entry, tree, path) != 0)
            continue;
        workspace_sync(workspace, workspace->overlay, NULL);
        leftovers_mark(workspace, NULL);
        return path;
    }
    return NULL;
}

static gboolean run_own_command(Workspace *workspace, const Build *build, GError **error)
{
    g_autofree char *directory = workspace_build_directory(workspace, build);
    g_auto(GStrv) env = workspace_environment(workspace, build);
    g_autoptr(GPtrArray) words = strings_new();

    hw_add_words(words, "sh", "-c", build->command, NULL);
    project_abandon(directory);
    fetched_refresh(workspace->directories.source, directory);
    return workspace_make_build_directory(workspace, build, error) &&
           workspace_run(
               workspace,
               &(BuildStep){.build = build, .words = words, .env = env, .directory = workspace->directories.source},
               error);
}

gboolean workspace_build(Workspace *workspace, const Build *build, const char *purpose, GError **error)
{
    g_string_truncate(workspace->log, 0);
    if (build->exported)
        return TRUE;
    diagnose("building %s %s", build->name, purpose);
    if (project_find(workspace, build->name))
        return project_build(project_find(workspace, build->name), error);
    return build->system || run_own_command(workspace, build, error);
}

/* What a release deploys is no product of the build, so that is left out. */
static const char *state_of(const Workspace *workspace, const Config *config, const Build *build, const char *tree)
{
    const HwTarget bare = {.build = build->name, .deploy = (char *[]){NULL}};
    g_autoptr(GString) state = g_string_new(interned("%s %s\n", build->name, tree));

    EACH (const HwSuite, suite, config->suites) {
        g_autofree char *manifest = hw_program_manifest(&bare, suite, &workspace->directories);

        g_string_append(state, manifest);
    }
    return text_digest(state->str);
}

gboolean workspace_build_once(Workspace *workspace, const Config *config, const Build *build, const char *tree,
                              const char *purpose, GError **error)
{
    const gboolean may_return = config->only_release && build->command && !build->exported;
    const char *log =
        may_return ? g_hash_table_lookup(workspace->made, state_of(workspace, config, build, tree)) : NULL;

    if (log) {
        g_string_assign(workspace->log, log);
        return TRUE;
    }
    if (!workspace_build(workspace, build, purpose, error))
        return FALSE;
    if (may_return)
        g_hash_table_insert(workspace->made, (gpointer)state_of(workspace, config, build, tree),
                            (gpointer)intern(workspace->log->str));
    return TRUE;
}
