#include "tool/project/workspace.h"

#include "hw/process.h"
#include "hw/words.h"
#include "tool/git/checkout.h"
#include "tool/project/follow.h"
#include "tool/project/leftovers.h"
#include "tool/project/project.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define SOURCE_DIRECTORY "workspace"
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
    workspace->projects = g_ptr_array_new_with_free_func((GDestroyNotify)project_free);
    workspace->made = g_hash_table_new(NULL, NULL);
    workspace->directories.source = g_build_filename(repo->state, SOURCE_DIRECTORY, NULL);
    workspace->directories.builds = g_build_filename(repo->state, "build", NULL);
    workspace->directories.scratch = g_build_filename(repo->state, "scratch", NULL);
    hw_remove_tree(workspace->directories.scratch);
    leftovers_remove(workspace);
    leftovers_forget(workspace);
    hw_watchdog_start();
    return workspace;
}

void workspace_close(Workspace *workspace)
{
    hw_watchdog_stop();
    close(workspace->lock);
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

gboolean workspace_sync(const Workspace *workspace, GHashTable *overlay, GError **error)
{
    return checkout_sync(workspace->repo, &workspace->commit, overlay, workspace->directories.source, error);
}

char *workspace_build_directory(const Workspace *workspace, const Build *build)
{
    return g_build_filename(workspace->directories.builds, build->name, NULL);
}

gboolean workspace_make_build_directory(const Workspace *workspace, const Build *build, GError **error)
{
    g_autofree char *directory = workspace_build_directory(workspace, build);
    g_autofree char *link = g_build_filename(workspace->directories.builds, ".git", NULL);

    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", directory, g_strerror(errno));
    /* People build in a directory inside their checkout, so builds ask git from there too. */
    return g_file_test(link, G_FILE_TEST_EXISTS) ||
           g_file_set_contents(link, "gitdir: ../" SOURCE_DIRECTORY "/.git\n", -1, error);
}

char **workspace_environment(const Workspace *workspace, const Build *build)
{
    /* A git command in the build must not find, or be pointed at, the user's repository. */
    static const char *const unset[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"};
    g_autofree char *jobs = g_strdup_printf("%u", workspace->jobs);
    g_autofree char *directory = workspace_build_directory(workspace, build);
    char **env = g_get_environ();

    for (gsize i = 0; i < G_N_ELEMENTS(unset); i++)
        env = g_environ_unsetenv(env, unset[i]);
    for (char **pair = build->release ? build->release->env : NULL; pair && *pair; pair++) {
        g_autofree char *name = g_strndup(*pair, strcspn(*pair, "="));
        g_autofree char *value = hw_expand(*pair + strlen(name) + 1, (const char *const[]){NULL});

        env = g_environ_setenv(env, name, value, TRUE);
    }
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

static char *log_file_of(const Workspace *workspace, const Build *build)
{
    return g_strdup_printf("%s/build-%s.log", workspace->repo->state, build->name);
}

char *workspace_log_end(const Workspace *workspace, const Build *build)
{
    g_autofree char *file = log_file_of(workspace, build);

    return g_strdup_printf("%s\nfull log: %s", log_tail(workspace->log), file);
}

static gboolean run_process(Workspace *workspace, const BuildStep *step, int *status, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_autoptr(GString) remarks = g_string_new(NULL);

    g_ptr_array_extend(argv, (GPtrArray *)step->words, NULL, NULL);
    g_ptr_array_add(argv, NULL);

    HwProcess process = {.argv = (const char *const *)argv->pdata,
                         .env = step->env,
                         .directory = step->directory,
                         .output = step->answer ? step->answer : workspace->log,
                         .output_limit = step->answer ? 0 : LOG_LIMIT,
                         .errors = step->answer ? remarks : NULL};
    g_autofree char *stage = g_strdup_printf("%s %s", step->doing ? step->doing : "building", step->build->name);
    if (!follow_process(&process, stage, workspace->verbose && !step->answer, error))
        return FALSE;
    *status = process.status;
    if (process.status)
        g_string_append(workspace->log, remarks->str);
    return TRUE;
}

gboolean workspace_run(Workspace *workspace, const BuildStep *step, GError **error)
{
    g_autofree char *log_file = log_file_of(workspace, step->build);
    int status = 0;

    if (!run_process(workspace, step, &status, error) ||
        !g_file_set_contents_full(log_file, workspace->log->str, (gssize)workspace->log->len, G_FILE_SET_CONTENTS_NONE,
                                  0666, error))
        return FALSE;
    workspace->build_failed = status != 0 && status != step->partial_status;
    if (!workspace->build_failed)
        return TRUE;

    g_autofree char *end = workspace_log_end(workspace, step->build);
    return fail(error, STATUS_OUTSIDE_FAILED, "%s%sthe build %s failed with status %d:\n%s",
                step->doing ? step->doing : "", step->doing ? " " : "", step->build->name, status, end);
}

static gboolean run_own_command(Workspace *workspace, const Build *build, GError **error)
{
    g_autofree char *directory = workspace_build_directory(workspace, build);
    g_auto(GStrv) env = workspace_environment(workspace, build);
    g_autoptr(GPtrArray) words = strings_new();

    command_add(words, "sh", "-c", build->command, NULL);
    project_abandon(directory);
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
    EACH (Project, project, workspace->projects)
        if (project->build == build)
            return project_build(project, error);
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
