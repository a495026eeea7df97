#include "tool/project/project.h"

#include "hw/process.h"
#include "tool/project/fetched.h"
#include "tool/project/gates.h"
#include "tool/project/orphans.h"
#include "tool/project/program_files.h"
#include "tool/project/suites.h"
#include "tool/project/switches.h"
#include "tool/project/systems/system.h"
#include <unistd.h>

/* Says how the directory was configured. It is written last, so a directory without it is not to be trusted. */
#define SETTINGS_FILE ".unskip-settings"
#define SWITCHES_FILE ".unskip-switches"

const BuildSystem *const build_systems[] = {&system_cmake, &system_meson, &system_bazel, NULL};

const BuildSystem *system_named(const char *name)
{
    for (const BuildSystem *const *system = build_systems; *system; system++)
        if (g_str_equal((*system)->name, name))
            return *system;
    return NULL;
}

Project *project_new(Workspace *workspace, Config *config, const Build *build, const GPtrArray *files)
{
    const BuildSystem *system = system_named(build->system);
    const char *directory = build->inner_source ? build->inner_source : build->directory;
    const char *preset = config->preset && system->has_presets ? config->preset : build->preset;
    Project *project = g_new0(Project, 1);

    *project = (Project){.system = system,
                         .build = build,
                         .workspace = workspace,
                         .config = config,
                         .source = g_canonicalize_filename(directory ? directory : ".", workspace->directories.source),
                         .directory = workspace_build_directory(workspace, build),
                         .env = workspace_environment(workspace, build),
                         .options = strings_new(),
                         .preset = build->inner_source ? NULL : preset,
                         .files = strings_new(),
                         .exclusions = g_ptr_array_new(),
                         .units = units_new(),
                         .switches = switches_new(),
                         .tags = strings_new(),
                         .emulator = strings_new(),
                         .variables = strings_new(),
                         .hints = strings_new(),
                         .test_roots = strings_new(),
                         .turned_on = strings_new(),
                         .programs = programs_new(),
                         .excluded = g_ptr_array_new(),
                         .spare = g_ptr_array_new(),
                         .goals = strings_new()};

    hw_add_all(project->options, build->inner_options);
    hw_add_all(project->options, (build->base ? build->base : build)->options);
    hw_add_all(project->options, config->options);
    hw_add_all(project->options, build->base ? build->options : NULL);
    hw_add_all(project->goals, build->also);
    hw_add_list(project->files, files);
    return project;
}

void project_free(Project *project)
{
    GPtrArray *const arrays[] = {project->options,  project->files,      project->programs, project->units,
                                 project->switches, project->tags,       project->emulator, project->variables,
                                 project->hints,    project->turned_on,  project->goals,    project->exclusions,
                                 project->excluded, project->test_roots, project->spare};

    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_free(project->source);
    g_free(project->directory);
    g_free(project->configuration);
    g_strfreev(project->env);
    g_free(project);
}

static char *read_record(const Project *project, const char *name)
{
    g_autofree char *file = g_build_filename(project->directory, name, NULL);
    char *text = NULL;

    return g_file_get_contents(file, &text, NULL, NULL) ? text : g_strdup("");
}

static gboolean write_record(const Project *project, const char *name, const char *text, GError **error)
{
    g_autofree char *file = g_build_filename(project->directory, name, NULL);

    return g_file_set_contents_full(file, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

/* A build system remembers where it found an SDK, and each option's first default, whatever the environment or the
 * commit says later. Without that it configures as in a new clone, and still keeps its objects. */
static void forget_settings(const Project *project)
{
    for (const char *const *name = project->system->memory; name && *name; name++) {
        g_autofree char *file = g_build_filename(project->directory, *name, NULL);

        unlink(file);
    }
}

/* Configures once, and works out what each program holds. */
static gboolean configure_once(Project *project, const char *setting, GError **error)
{
    GPtrArray *const told[] = {project->units,     project->switches, project->tags,      project->emulator,
                               project->variables, project->hints,    project->test_roots};
    g_autoptr(GPtrArray) settings = strings_new();

    for (gsize i = 0; i < G_N_ELEMENTS(told); i++)
        g_ptr_array_set_size(told[i], 0);
    g_string_truncate(project->workspace->log, 0);
    hw_add_list(settings, project->options);
    hw_add_list(settings, project->turned_on);
    hw_add_words(settings, setting, NULL);
    if (!project->system->configure(project, settings, error))
        return FALSE;
    program_files_find(project->units, project->files, project->workspace->directories.source, project->directory);
    return TRUE;
}

/* Flips one switch after another while files are in no test program. One that breaks the configuration is put back,
 * unless there would be nothing to run without it. */
static gboolean switch_tests_on(Project *project, GError **error)
{
    g_autoptr(GPtrArray) tried = strings_new();

    for (guint held; (held = program_files_count(project->units, project->files)) < project->files->len ||
                     !program_files_have_tests(project->units);) {
        const Switch *next =
            switches_next(project->switches, project->options, tried, !program_files_have_tests(project->units));
        g_autoptr(GError) cause = NULL;

        if (!next)
            break;

        g_autofree char *flipped = g_strdup(next->flipped);
        g_autofree char *as_it_was = g_strdup(next->as_it_is);
        const gboolean sure = switch_is_for_tests(next);
        strings_add(tried, next->name);

        const gboolean configured = configure_once(project, flipped, &cause);
        if (configured && (sure || program_files_have_tests(project->units))) {
            strings_add(project->turned_on, flipped);
            continue;
        }
        if (!configured && (!held || hw_interrupted())) {
            g_propagate_prefixed_error(error, g_steal_pointer(&cause), "with %s for the tests, ", flipped);
            return FALSE;
        }
        if (!configured)
            diagnose("warning: %s does not configure with %s, so it goes without; `--option %s` shows why",
                     project->build->name, flipped, flipped);
        if (!configure_once(project, as_it_was, error))
            return FALSE;
    }
    return TRUE;
}

/* Flips the switches that keep some files from being built, and those that only then show. They stay flipped if more
 * files are in test programs with them. */
static gboolean open_gates(Project *project, Gates *gates, const GPtrArray *files, GError **error)
{
    const guint known = project->turned_on->len;
    const guint held = program_files_count(project->units, project->files);
    g_autoptr(GPtrArray) settings = strings_new();

    for (guint flipped = 0;; flipped = settings->len) {
        gates_add_settings(gates, files->pdata[0], settings);
        if (settings->len == flipped)
            break;
        EACH (const char, setting, settings)
            strings_add(project->turned_on, setting);
        if (!configure_once(project, NULL, NULL)) {
            EACH (const char, file, files)
                orphans_note_refusal(project, file, settings);
            break;
        }
        if (program_files_count(project->units, project->files) > held)
            return TRUE;
    }
    if (project->turned_on->len == known)
        return TRUE;
    g_ptr_array_set_size(project->turned_on, (int)known);
    forget_settings(project);
    return configure_once(project, NULL, error);
}

/* Files that the same switches keep out are tried together. */
static gboolean switch_files_on(Project *project, GError **error)
{
    enum { MOST_TRIES = 8 };
    g_autoptr(Gates) gates = gates_new(project);
    g_autoptr(GPtrArray) left = program_files_left(project->units, project->files);
    g_autoptr(GHashTable) groups = lists_new();
    g_autoptr(GPtrArray) tries = g_ptr_array_new();

    EACH (const char, file, left) {
        g_autoptr(GPtrArray) settings = strings_new();

        gates_add_settings(gates, file, settings);

        g_autofree char *words = strings_join(settings, " ");
        if (settings->len && tries->len < MOST_TRIES)
            interned_add(tries, intern(words));
        lists_add(groups, intern(words), file);
    }
    EACH (const char, words, tries)
        if (!open_gates(project, gates, lists_get(groups, words), error))
            return FALSE;
    return TRUE;
}

static char *settings_text(const Project *project)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s\n%s\n%s\n", project->system->name, project->source,
                    project->preset ? project->preset : "");
    EACH (const char, option, project->options)
        g_string_append_printf(text, "%s\n", option);
    return g_string_free(text, FALSE);
}

/* Whether the directory can be kept: other options may leave programs in it that these do not make.
 * The switches that were flipped there may have become options since, as `init` writes them. */
static gboolean resume(Project *project, const char *settings)
{
    g_autofree char *earlier = read_record(project, SETTINGS_FILE);
    g_autofree char *switches = read_record(project, SWITCHES_FILE);
    g_autofree char *with_switches = g_strconcat(earlier, switches, "\n", NULL);
    g_auto(GStrv) words = g_strsplit(switches, "\n", -1);

    if (!g_str_equal(earlier, settings))
        return g_str_equal(with_switches, settings);
    hw_add_all(project->turned_on, words);
    return TRUE;
}

static gboolean record(const Project *project, const char *settings, GError **error)
{
    g_autofree char *switches = strings_join(project->turned_on, "\n");

    return write_record(project, SWITCHES_FILE, switches, error) &&
           write_record(project, SETTINGS_FILE, settings, error);
}

gboolean project_configure(Project *project, GError **error)
{
    g_autofree char *settings = settings_text(project);
    const gboolean resumed = resume(project, settings);

    if (!resumed)
        hw_remove_tree(project->directory);
    fetched_refresh(project->workspace->directories.source, project->directory);
    forget_settings(project);
    /* If the switches of last time no longer work, the next sweep looks for others. */
    if (workspace_make_build_directory(project->workspace, project->build, error) &&
        write_record(project, SWITCHES_FILE, "", error) && configure_once(project, NULL, error) &&
        switch_tests_on(project, error) && (project->build->base || switch_files_on(project, error)) &&
        record(project, settings, error))
        return TRUE;
    if (!resumed)
        hw_remove_tree(project->directory);
    return FALSE;
}

void project_abandon(const char *directory)
{
    g_autofree char *file = g_build_filename(directory, SETTINGS_FILE, NULL);

    if (g_file_test(file, G_FILE_TEST_EXISTS))
        hw_remove_tree(directory);
}

static gboolean build_goals(const Project *project, const GPtrArray *goals, GError **error)
{
    g_autoptr(GPtrArray) words = strings_new();

    fetched_refresh(project->workspace->directories.source, project->directory);
    project->system->add_build_words(project, goals, words);
    return project_run(project, NULL, words, NULL, error);
}

gboolean project_build(Project *project, GError **error)
{
    g_autoptr(GPtrArray) by_default = strings_new();
    const guint known = project->goals->len;

    if ((project->builds_all && !build_goals(project, by_default, error)) ||
        (known && !build_goals(project, project->goals, error)) || !suites_complete(project, error))
        return FALSE;
    /* The tests that the build has listed may need more. */
    return project->goals->len == known ||
           (build_goals(project, project->goals, error) && suites_complete(project, error));
}

gboolean project_build_all(Project *project, GError **error)
{
    g_autoptr(GPtrArray) by_default = strings_new();
    g_autoptr(GPtrArray) goals = strings_new();
    g_autoptr(GError) failure = NULL;

    if (project->system->is_self_contained)
        return TRUE;
    EACH (const Unit, unit, project->spare)
        unlink(unit->file);
    /* What is broken among the default targets need not keep the tests from being built. */
    build_goals(project, by_default, &failure);
    if (!suites_add_test_goals(project, goals, error) || (goals->len && !build_goals(project, goals, error)))
        return FALSE;
    if (!failure)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

gboolean project_build_touched(Project *project, const GPtrArray *suites, const TestNames *names, GError **error)
{
    g_autoptr(GPtrArray) goals = strings_new();
    guint built = 0;

    hw_add_all(goals, project->build->also);
    /* The tests that a build has listed may need more. */
    for (;;) {
        if (!suites_choose(project, suites, goals, names, error))
            return FALSE;
        if (goals->len == built || project->system->is_self_contained)
            return TRUE;
        built = goals->len;
        if (!build_goals(project, goals, error))
            return FALSE;
    }
}

Project *project_find(const Workspace *workspace, const char *build)
{
    EACH (Project, project, workspace->projects)
        if (g_str_equal(project->build->name, build))
            return project;
    return NULL;
}
