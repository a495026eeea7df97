#include "tool/project/test_command.h"

#include "hw/process.h"
#include "hw/sandbox.h"
#include "hw/watchdog.h"
#include "tool/project/build_log.h"
#include "tool/project/suites.h"
#include "tool/project/systems/system.h"
#include "tool/project/test_output.h"
#include "tool/project/variants.h"

#include <string.h>
#include <unistd.h>

/* With the usual timeout, as long as CTest would wait. */
enum { SILENCE_IN_TIMEOUTS = 5 };

/* A build that failed is a result, unless the sources had no say in that. */
static gboolean take_build(const TestCommand *command, GError *failure, GError **error)
{
    const GString *log = command->workspace->log;

    if (failure && (hw_interrupted() || failure->domain == G_FILE_ERROR || build_log_blames_machine(log->str))) {
        g_propagate_error(error, failure);
        return FALSE;
    }
    if (failure)
        test_output_read_build(log->len ? log->str : failure->message, command->results);
    g_clear_error(&failure);
    return TRUE;
}

static gboolean has_side_of_ndebug(const Workspace *workspace, const Project *base)
{
    EACH (const Project, other, workspace->projects)
        if (other->build->base == base->build && other->build->role == BUILD_FOR_CHECK && other->is_checked &&
            variant_has(other, "release") != variant_has(base, "release"))
            return TRUE;
    return FALSE;
}

/* Sets `project` for a configuration that is only checked, unless it would tell nothing new or cannot run here. */
static gboolean open_variant(TestCommand *command, Config *config, GError **error)
{
    const Build *build = command->check->build;
    const Project *base = project_find(command->workspace, build->base->name);
    GError *failure = NULL;
    Project *project = project_find(command->workspace, build->name);

    if (!project && command->check->for_ndebug && has_side_of_ndebug(command->workspace, base))
        return TRUE;
    if (!project) {
        project = project_new(command->workspace, config, build, base->files);
        diagnose("configuring %s with %s", build->name, project->system->title);
        if (!project_configure(project, &failure)) {
            project_free(project);
            return take_build(command, failure, error);
        }
        g_ptr_array_add(command->workspace->projects, project);
    }
    if ((project->tags->len && !base->tags->len) ||
        (command->check->for_ndebug && variant_has(project, "release") == variant_has(base, "release")))
        return TRUE;
    command->project = project;
    return TRUE;
}

/* Deletes the build's files that tests have written to, and gives their paths. */
static GPtrArray *delete_spoiled(const TestCommand *command)
{
    g_autofree char *directory = workspace_build_directory(command->workspace, command->check->build);
    g_autoptr(GList) all = g_hash_table_get_keys(command->workspace->spoiled);
    GPtrArray *paths = g_ptr_array_new();

    for (const GList *path = all; path; path = path->next) {
        if (!path_below(directory, path->data))
            continue;
        hw_remove_tree(path->data);
        g_hash_table_remove(command->workspace->spoiled, path->data);
        g_ptr_array_add(paths, path->data);
    }
    return paths;
}

/* The project that the sweep has keeps what it was told the first time. */
static gboolean configure_again(const Project *project, GError **error)
{
    Project *again = project_new(project->workspace, project->config, project->build, project->files);
    const gboolean configured = project_configure(again, error);

    project_free(again);
    return configured;
}

/* Builds, and fills in `choice` with the tests of the suites' programs. */
static gboolean build(const TestCommand *command, const GPtrArray *suites, gboolean anew, TestNames *choice,
                      GError **error)
{
    Project *project = (Project *)command->project;

    g_string_truncate(command->workspace->log, 0);
    if (!project)
        return workspace_build(command->workspace, command->check->build, "for its own tests", error);
    return (!anew || configure_again(project, error)) &&
           (suites->len ? project_build_touched(project, suites, choice, error) : project_build_all(project, error));
}

static gboolean build_unspoiled(const TestCommand *command, const GPtrArray *suites, TestNames *choice, GError **error)
{
    g_autofree char *directory = workspace_build_directory(command->workspace, command->check->build);
    g_autoptr(GPtrArray) spoiled = delete_spoiled(command);
    GError *failure = NULL;
    gboolean is_whole = TRUE;

    build(command, suites, spoiled->len > 0, choice, &failure);
    EACH (const char, path, spoiled)
        is_whole &= g_file_test(path, G_FILE_TEST_EXISTS);
    /* Such a file may be copied only when some program is linked. */
    if (!is_whole && !hw_interrupted()) {
        g_clear_error(&failure);
        hw_remove_tree(directory);
        build(command, suites, TRUE, choice, &failure);
    }
    return take_build(command, failure, error);
}

static GPtrArray *add_list(GPtrArray *lists, GDestroyNotify free_item)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(free_item);

    g_ptr_array_add(lists, list);
    return list;
}

static void add_pass(const TestCommand *command, const TestNames *choice, guint jobs)
{
    GPtrArray *pass = add_list(command->passes, (GDestroyNotify)g_ptr_array_unref);

    if (!command->project || command->check->build->check) {
        hw_add_words(add_list(pass, g_free), "sh", "-c", command->check->build->check, NULL);
        return;
    }
    if (!choice || choice->tests->len)
        command->project->system->add_test_commands(command->project, command->check, choice ? choice->tests : NULL,
                                                    jobs, pass);
    for (guint i = 0; choice && i < choice->unregistered->len; i++)
        hw_add_words(add_list(pass, g_free), "sh", "-c", "cd \"${0%/*}\" && exec \"$0\"",
                     choice->unregistered->pdata[i], NULL);
}

TestCommand *test_command_prepare(Workspace *workspace, Config *config, const ProjectCheck *check,
                                  const GPtrArray *suites, gboolean is_built, GArray *results, GError **error)
{
    g_autoptr(TestCommand) command = g_new0(TestCommand, 1);
    g_autoptr(GPtrArray) tests = strings_new();
    g_autoptr(GPtrArray) unregistered = strings_new();
    TestNames choice = {tests, unregistered};

    *command = (TestCommand){workspace,
                             check,
                             NULL,
                             results,
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                             SILENCE_IN_TIMEOUTS * config->timeout};
    if (check->build->role != BUILD_FOR_CHECK)
        command->project = project_find(workspace, check->build->name);
    else if (!open_variant(command, config, error))
        return NULL;
    if (check->build->system && !command->project)
        return g_steal_pointer(&command);
    if ((command->project || !is_built) && !build_unspoiled(command, suites, &choice, error))
        return NULL;
    if (command->project)
        ((Project *)command->project)->is_checked = !results->len;
    add_pass(command, suites->len ? &choice : NULL, 1);
    if (check->jobs && !check->build->check && command->project && command->project->system->takes_jobs)
        add_pass(command, suites->len ? &choice : NULL, check->jobs);
    return g_steal_pointer(&command);
}

static char **with_variables(char **env, const GPtrArray *pairs)
{
    EACH (const char, pair, pairs) {
        g_autofree char *name = g_strndup(pair, strcspn(pair, "="));

        env = g_environ_setenv(env, name, pair + strlen(name) + 1, TRUE);
    }
    return env;
}

gboolean test_command_run(const TestCommand *command, const GPtrArray *pass, GError **error)
{
    Workspace *workspace = command->workspace;
    const ProjectCheck *check = command->check;
    const Project *project = command->project;
    const gboolean confined = check->build->check || !project || !project->system->is_self_contained;
    const char *directory = project && !check->build->check ? project->source : workspace->directories.source;
    g_autoptr(GPtrArray) own = check_variables(workspace, check);
    g_auto(GStrv) env = project ? g_strdupv(project->env) : workspace_environment(workspace, check->build);

    if (confined)
        env = hw_sandbox_environment(&workspace->directories, env);
    if (project)
        env = with_variables(env, project->variables);
    env = g_environ_setenv(with_variables(env, own), "PWD", directory, TRUE);

    g_autoptr(GPtrArray) writable = hw_sandbox_writable(&workspace->directories, check->target, env);

    EACH (const GPtrArray, words, pass) {
        g_autoptr(GError) failure = NULL;
        int status = 0;
        const BuildStep step = {.build = check->build,
                                .doing = "testing",
                                .words = words,
                                .env = env,
                                .directory = directory,
                                .writable = confined ? writable : NULL,
                                .silence = command->silence,
                                .status = &status};

        g_string_truncate(workspace->log, 0);
        if (!workspace_run(workspace, &step, &failure) && (!status || hw_interrupted())) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        test_output_read(workspace->log->str, status, command->results);
    }
    return TRUE;
}

void test_command_free(TestCommand *command)
{
    g_ptr_array_unref(command->passes);
    g_free(command);
}
