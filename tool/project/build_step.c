#include "tool/project/build_step.h"

#include "hw/words.h"
#include "tool/project/build_log.h"
#include "tool/project/follow.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LOG_LIMIT = 8 * 1024 * 1024 };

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
           g_file_set_contents(link, "gitdir: ../" WORKSPACE_DIRECTORY "/.git\n", -1, error);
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
    for (char **pair = build->env; pair && *pair; pair++)
        env = g_environ_setenv(env, interned("%.*s", (int)strcspn(*pair, "="), *pair), strchr(*pair, '=') + 1, TRUE);
    env = g_environ_setenv(env, "GIT_CEILING_DIRECTORIES", workspace->repo->state, TRUE);
    env = g_environ_setenv(env, "PWD", workspace->directories.source, TRUE);
    env = g_environ_setenv(env, "UNSKIP_SOURCE_DIR", workspace->directories.source, TRUE);
    env = g_environ_setenv(env, "UNSKIP_BUILD_DIR", directory, TRUE);
    return g_environ_setenv(env, "UNSKIP_JOBS", jobs, TRUE);
}

GPtrArray *check_variables(const Workspace *workspace, const ProjectCheck *check)
{
    g_autofree char *build = workspace_build_directory(workspace, check->build);
    g_autofree char *tmp = g_build_filename(workspace->directories.sandbox, "tmp", NULL);
    GPtrArray *pairs = strings_new();

    hw_add_expanded(pairs, check->target ? check->target->env : NULL,
                    (const char *const[]){"build", build, "source", workspace->directories.source, "tmp", tmp, "device",
                                          check->target && *check->target->devices ? *check->target->devices : "",
                                          NULL});
    return pairs;
}

static char *log_file_of(const Workspace *workspace, const Build *build)
{
    return g_strdup_printf("%s/build-%s.log", workspace->repo->state, build->name);
}

char *workspace_log_end(const Workspace *workspace, const Build *build)
{
    g_autofree char *file = log_file_of(workspace, build);

    return g_strdup_printf("%s\nfull log: %s", build_log_end(workspace->log->str), file);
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
                         .writable = step->writable,
                         .errors = step->answer ? remarks : NULL};
    g_autofree char *stage = g_strdup_printf("%s %s", step->doing ? step->doing : "building", step->build->name);
    if (!follow_process(&process, stage, workspace->verbose && !step->answer, step->silence, error))
        return FALSE;
    *status = process.timed_out ? STEP_HUNG : process.status;
    if (process.status)
        g_string_append(workspace->log, remarks->str);
    return TRUE;
}

gboolean workspace_run(Workspace *workspace, const BuildStep *step, GError **error)
{
    g_autofree char *log_file = log_file_of(workspace, step->build);
    int status = 0;

    unlink(log_file); /* GLib would not truncate it */
    if (!run_process(workspace, step, &status, error) ||
        !g_file_set_contents_full(log_file, workspace->log->str, (gssize)workspace->log->len, G_FILE_SET_CONTENTS_NONE,
                                  0666, error))
        return FALSE;
    if (step->status)
        *step->status = status;
    workspace->build_failed = status != 0 && status != step->partial_status;
    if (!workspace->build_failed)
        return TRUE;

    g_autofree char *end = workspace_log_end(workspace, step->build);
    const char *advice = step->doing ? NULL : build_log_advice(workspace->log->str);
    return fail(error, STATUS_OUTSIDE_FAILED, "%s%sthe build %s failed with status %d:\n%s%s%s",
                step->doing ? step->doing : "", step->doing ? " " : "", step->build->name, status, end,
                advice ? "\n  help: " : "", advice ? advice : "");
}
