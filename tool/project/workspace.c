#include "tool/project/workspace.h"

#include "hw/process.h"
#include "tool/git/checkout.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { LOG_LIMIT = 8 * 1024 * 1024, SHOWN_LINES = 25, SHOWN_BYTES = 6000 };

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

Workspace *workspace_open(const Repo *repo, guint jobs, GError **error)
{
    const int lock = take_lock(repo->state, error);

    if (lock < 0)
        return NULL;

    Workspace *workspace = g_new0(Workspace, 1);
    *workspace = (Workspace){.repo = repo, .jobs = jobs, .lock = lock, .log = g_string_new(NULL)};
    workspace->directories.source = g_build_filename(repo->state, "workspace", NULL);
    workspace->directories.builds = g_build_filename(repo->state, "build", NULL);
    workspace->directories.scratch = g_build_filename(repo->state, "scratch", NULL);
    hw_remove_tree(workspace->directories.scratch);
    hw_guard_start();
    return workspace;
}

void workspace_close(Workspace *workspace)
{
    hw_guard_stop();
    close(workspace->lock);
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

gboolean workspace_sync(const Workspace *workspace, GHashTable *overlay, GError **error)
{
    return checkout_sync(workspace->repo, &workspace->commit, overlay, workspace->directories.source, error);
}

static char **build_environment(const Workspace *workspace, const char *directory)
{
    /* A git command in the build must not find, or be pointed at, the user's repository. */
    static const char *const unset[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"};
    g_autofree char *jobs = g_strdup_printf("%u", workspace->jobs);
    char **env = g_get_environ();

    for (gsize i = 0; i < G_N_ELEMENTS(unset); i++)
        env = g_environ_unsetenv(env, unset[i]);
    env = g_environ_setenv(env, "GIT_CEILING_DIRECTORIES", workspace->repo->state, TRUE);
    env = g_environ_setenv(env, "PWD", workspace->directories.source, TRUE);
    env = g_environ_setenv(env, "UNSKIP_SOURCE_DIR", workspace->directories.source, TRUE);
    env = g_environ_setenv(env, "UNSKIP_BUILD_DIR", directory, TRUE);
    return g_environ_setenv(env, "UNSKIP_JOBS", jobs, TRUE);
}

static const char *log_tail(const GString *log)
{
    gsize start = log->len;

    for (guint lines = 0; start && log->len - start < SHOWN_BYTES; start--)
        if (log->str[start - 1] == '\n' && ++lines > SHOWN_LINES)
            break;
    return log->str + start;
}

gboolean workspace_build(Workspace *workspace, const Build *build, const char *purpose, GError **error)
{
    g_autofree char *directory = g_build_filename(workspace->directories.builds, build->name, NULL);
    g_autofree char *log_file = g_strdup_printf("%s/build-%s.log", workspace->repo->state, build->name);
    g_auto(GStrv) env = build_environment(workspace, directory);
    const char *const argv[] = {"sh", "-c", build->command, NULL};
    HwProcess process = {.argv = argv,
                         .env = env,
                         .directory = workspace->directories.source,
                         .output = g_string_truncate(workspace->log, 0),
                         .output_limit = LOG_LIMIT};

    diagnose("building %s %s", build->name, purpose);
    g_mkdir_with_parents(directory, 0777);
    if (!hw_process_run(&process, error) ||
        !g_file_set_contents_full(log_file, workspace->log->str, (gssize)workspace->log->len, G_FILE_SET_CONTENTS_NONE,
                                  0666, error))
        return FALSE;
    return process.status == 0 ||
           fail(error, STATUS_OUTSIDE_FAILED, "the build %s failed with status %d:\n%s\nfull log: %s", build->name,
                process.status, log_tail(workspace->log), log_file);
}
