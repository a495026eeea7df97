#include "tool/project/systems/system.h"

#include <string.h>

const char *system_program(const BuildSystem *system)
{
    for (const char *const *name = system->programs; *name; name++) {
        g_autofree char *path = g_find_program_in_path(*name);

        if (path)
            return *name;
    }
    return NULL;
}

gboolean project_run(const Project *project, const char *doing, const GPtrArray *words, GString *answer, GError **error)
{
    return project_run_step(project, &(BuildStep){.doing = doing, .words = words, .answer = answer}, error);
}

gboolean project_run_step(const Project *project, const BuildStep *step, GError **error)
{
    g_auto(GStrv) env = g_strdupv(project->env);
    BuildStep whole = *step;

    EACH (const char, pair, project->variables) {
        g_autofree char *name = g_strndup(pair, strcspn(pair, "="));

        env = g_environ_setenv(env, name, pair + strlen(name) + 1, TRUE);
    }
    whole.build = project->build;
    whole.directory = step->directory ? step->directory : project->source;
    env = g_environ_setenv(env, "PWD", whole.directory, TRUE);
    whole.env = env;
    return workspace_run(project->workspace, &whole, error);
}
