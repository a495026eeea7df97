#include "tool/project/discover.h"

#include "tool/model/releases.h"
#include "tool/project/opening.h"
#include "tool/project/orphans.h"
#include "tool/project/suites.h"
#include "tool/project/systems/system.h"
#include <sys/utsname.h>

#define DEFAULT_TARGET "this-machine"

static gboolean check_system(const Config *config, const Build *build, GError **error)
{
    const BuildSystem *system = system_named(build->system);
    g_autoptr(GString) known = g_string_new(NULL);

    for (const BuildSystem *const *other = build_systems; *other; other++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*other)->name);
    if (!system)
        return document_fail(config->document, build, "system", error, "'%s' is none of %s", build->system, known->str);
    if (build->preset && !system->has_presets)
        return document_fail(config->document, build, "preset", error, "%s has no presets", system->title);
    if (!system_program(system))
        return fail(error, STATUS_OUTSIDE_FAILED,
                    "the build %s needs %s, and there is no `%s` on the PATH\n  help: install it", build->name,
                    system->title, *system->programs);
    return TRUE;
}

static gboolean check_builds(const Config *config, GError **error)
{
    gboolean any_system = FALSE;
    gboolean any_presets = FALSE;

    EACH (const Build, build, config->builds) {
        if (build->system && !check_system(config, build, error))
            return FALSE;
        any_system |= build->system != NULL;
        any_presets |= build->system && system_named(build->system)->has_presets;
    }
    if (config->options && !any_system)
        return fail(error, STATUS_BAD_INPUT,
                    "--option: no build has a `system` to pass it to; put it in the build's `command`");
    if (config->preset && !any_presets)
        return fail(error, STATUS_BAD_INPUT, "--preset: no build has a `system` with presets");
    if (!any_system && !config->suites->len)
        return document_fail(config->document, config, "suites", error,
                             "at least one suite is needed, unless a build has a `system`");
    return TRUE;
}

static void add_local_targets(Config *config)
{
    g_autoptr(GPtrArray) tags = strings_new();
    struct utsname machine;

    uname(&machine);
    hw_add_words(tags, "linux", machine.machine, NULL);
    EACH (const Build, build, config->builds) {
        HwTarget *target = config_add_target(config, config->builds->len == 1 ? DEFAULT_TARGET : build->name);

        target->is_added = TRUE;
        target->build = build->name;
        target->tags = document_texts(config->document, tags);
    }
}

/* A target that unskip added stands for the platform that its build compiles for. */
static void tag_targets(const Project *project)
{
    EACH (HwTarget, target, project->config->targets)
        if (project->tags->len && g_str_equal(target->build, project->build->name))
            target->tags = document_texts(project->config->document, project->tags);
}

static void announce(const Project *project)
{
    g_autoptr(GPtrArray) programs = strings_new();
    g_autoptr(GPtrArray) targets = strings_new();

    EACH (const Program, program, project->programs) {
        hw_add_words(programs, program->unit->name, NULL);
        for (char **name = ((const HwSuite *)program->suites->pdata[0])->targets; *name; name++)
            strings_add(targets, *name);
    }

    g_autofree char *switched = strings_join(project->turned_on, " ");
    g_autofree char *program_names = strings_some_of(programs);
    g_autofree char *target_names = strings_some_of(targets);
    if (*switched)
        diagnose("  turned its tests on with %s", switched);
    if (programs->len)
        diagnose("  will build %u test program%s and run %s on %s: %s", programs->len, plural(programs->len),
                 programs->len == 1 ? "it" : "them", target_names, program_names);
}

static gboolean has_target(const Config *config, const Build *build)
{
    EACH (const HwTarget, target, config->targets)
        if (g_str_equal(target->build, build->name))
            return TRUE;
    return FALSE;
}

static gboolean is_exclusion(const Finding *finding)
{
    return finding->launch || finding->filter || finding->source_file;
}

/* The sources of those findings that are not held, each once. The others go into `exclusions`. */
static GPtrArray *files_of(const GPtrArray *findings, GPtrArray *exclusions)
{
    GPtrArray *files = strings_new();

    EACH (Finding, finding, findings) {
        if (finding->hold)
            continue;
        if (is_exclusion(finding))
            g_ptr_array_add(exclusions, finding);
        else if (!files->len || !g_str_equal(files->pdata[files->len - 1], finding->file))
            g_ptr_array_add(files, g_strdup(finding->file));
    }
    return files;
}

static gboolean discover(Workspace *workspace, Config *config, const GPtrArray *files, GPtrArray *exclusions,
                         GError **error)
{
    const guint given_suites = config->suites->len;
    const gboolean given_targets = config->targets->len > 0;
    g_autoptr(Project) found = NULL;
    gboolean asks = !config->builds->len;

    EACH (const Build, build, config->builds)
        asks |= build->system != NULL;
    g_hash_table_remove_all(workspace->orphans);
    if ((asks && !workspace_sync(workspace, NULL, error)) ||
        (!config->builds->len && !opening_find_build(workspace, config, files, exclusions, &found, error)) ||
        !check_builds(config, error))
        return FALSE;
    if (!given_targets)
        add_local_targets(config);
    releases_apply(config);
    EACH (Build, build, config->builds) {
        if (!build->system || files->len + exclusions->len == 0 || !has_target(config, build))
            continue;

        Project *project = found ? g_steal_pointer(&found) : opening_configure(workspace, config, build, files, error);
        if (!project)
            return FALSE;
        g_ptr_array_extend(project->exclusions, exclusions, NULL, NULL);
        g_ptr_array_add(workspace->projects, project);
        if (!suites_add(project, given_suites, error))
            return FALSE;
        announce(project);
        if (!given_targets)
            tag_targets(project);
    }
    if (workspace->projects->len)
        orphans_explain(workspace, config, files, exclusions);
    return TRUE;
}

gboolean project_discover(Workspace *workspace, Config *config, const GPtrArray *findings, GError **error)
{
    g_autoptr(GPtrArray) exclusions = g_ptr_array_new();
    g_autoptr(GPtrArray) files = files_of(findings, exclusions);

    return discover(workspace, config, files, exclusions, error);
}

gboolean project_discover_files(Workspace *workspace, Config *config, const GPtrArray *files, GError **error)
{
    g_autoptr(GPtrArray) no_exclusions = g_ptr_array_new();

    return discover(workspace, config, files, no_exclusions, error);
}
