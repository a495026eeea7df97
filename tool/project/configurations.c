#include "tool/project/configurations.h"

#include "tool/project/variants.h"

enum { LEAST_PARALLEL_JOBS = 4 };

static ProjectCheck *add_check(Config *config, const Build *build, const HwTarget *target, const char *name)
{
    ProjectCheck *check = document_allocate(config->document, sizeof *check);

    *check = (ProjectCheck){.name = intern(name),
                            .title = build->check ? "its `check`" : system_named(build->system)->test_title,
                            .build = build,
                            .target = target};
    g_ptr_array_add(config->checks, check);
    return check;
}

/* `preset` may be NULL. */
static ProjectCheck *add_system_check(const Project *project, const Build *build, const HwTarget *target,
                                      const char *name, const TestPreset *preset)
{
    ProjectCheck *check =
        add_check(project->config, build, target, preset ? interned("%s (%s)", name, preset->name) : name);

    check->test_preset = preset ? preset->name : NULL;
    if (preset && preset->jobs > 1)
        check->jobs = preset->jobs;
    else if (project->runs_in_parallel)
        check->jobs = MAX(project->workspace->jobs, LEAST_PARALLEL_JOBS);
    return check;
}

static void add_own_presets(const Project *project, const HwTarget *target, const char *name, const GArray *presets)
{
    const guint before = project->config->checks->len;

    EACH_IN (const TestPreset, preset, presets)
        if (g_strcmp0(preset->configure, project->preset) == 0)
            add_system_check(project, project->build, target, name, preset);
    if (project->config->checks->len == before)
        add_system_check(project, project->build, target, name, NULL);
}

static void add_other_presets(const Project *project, const HwTarget *target, const GArray *presets)
{
    g_autoptr(GHashTable) builds = g_hash_table_new(NULL, NULL);

    EACH_IN (const TestPreset, preset, presets) {
        const char *suffix =
            interned("preset-%s%s%s", preset->configure, *preset->configuration ? "-" : "", preset->configuration);
        g_autoptr(GPtrArray) options = strings_new();
        Build *build = g_hash_table_lookup(builds, suffix);

        if (*preset->configuration)
            hw_add_words(options, interned("-DCMAKE_BUILD_TYPE=%s", preset->configuration), NULL);
        if (!build) {
            build = variant_new(project, suffix, BUILD_FOR_CHECK, options);
            build->preset = (char *)preset->configure;
            g_hash_table_insert(builds, (gpointer)suffix, build);
        }
        add_system_check(project, build, target, project->build->name, preset);
    }
}

static void add_other_side_of_ndebug(const Project *project, const HwTarget *target)
{
    const gboolean is_release = variant_has(project, "release");
    g_autoptr(GPtrArray) options = strings_new();

    hw_add_all(options,
               (char *const *)(is_release ? project->system->debug_options : project->system->release_options));

    const Build *build = variant_new(project, is_release ? "with-asserts" : "ndebug", BUILD_FOR_CHECK, options);

    add_system_check(project, build, target, build->name, NULL)->for_ndebug = TRUE;
}

static GPtrArray *local_targets(const Config *config, const Build *build)
{
    GPtrArray *targets = g_ptr_array_new();

    EACH (HwTarget, target, config->targets)
        if (g_str_equal(target->build, build->name) && hw_target_is_local(target) && !target->condition)
            g_ptr_array_add(targets, target);
    return targets;
}

/* `unskip init` writes down the build that would be found, and that chooses nothing. */
static gboolean is_left_open(const Config *config, const Build *build)
{
    guint builds = 0;

    EACH (const Build, other, config->builds)
        builds += other->role == BUILD_FOR_TARGETS;
    return build->is_found || (builds == 1 && !*build->options && !build->preset);
}

static void add_checks_of(const Workspace *workspace, Config *config, const Build *build)
{
    const Project *project = build->check ? NULL : project_find(workspace, build->name);
    g_autoptr(GPtrArray) targets = local_targets(config, build);
    g_autoptr(GArray) presets = g_array_new(FALSE, FALSE, sizeof(TestPreset));

    if (project && targets->len && project->system->add_test_presets &&
        (project->preset || is_left_open(config, build)))
        project->system->add_test_presets(project, presets);
    /* A `check` may reach the devices by itself. */
    if (build->check && !targets->len)
        add_check(config, build, NULL, build->name);
    EACH (const HwTarget, target, targets) {
        const char *name = targets->len > 1 ? interned("%s on %s", build->name, target->name) : build->name;

        if (build->check)
            add_check(config, build, target, name);
        else if (project)
            add_own_presets(project, target, name, presets);
    }
    if (!project || !targets->len || !is_left_open(config, build) || build->release)
        return;
    if (!project->preset)
        add_other_presets(project, targets->pdata[0], presets);
    add_other_side_of_ndebug(project, targets->pdata[0]);
}

void configurations_add_checks(const Workspace *workspace, Config *config)
{
    EACH (const Build, build, config->builds)
        if (build->role == BUILD_FOR_TARGETS)
            add_checks_of(workspace, config, build);
}
