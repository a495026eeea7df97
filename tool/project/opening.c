#include "tool/project/opening.h"

#include "hw/process.h"
#include "tool/project/build_log.h"
#include "tool/project/detect.h"
#include "tool/project/program_files.h"
#include "tool/project/superbuild.h"
#include "tool/project/systems/system.h"

static void add_help(const Project *project, GError **error)
{
    const Detected detected = {project->system, project->build->directory};
    g_autoptr(GPtrArray) options = strings_new();
    g_autofree char *hints = strings_some_of(project->hints);

    if (!error || !*error || error_status(*error) != STATUS_OUTSIDE_FAILED)
        return;
    hw_add_all(options, project->build->options);
    hw_add_all(options, project->config->options);
    hw_add_words(options, project->system->example_option, NULL);

    g_autoptr(GError) cause = g_steal_pointer(error);
    g_autofree char *lines = detect_lines(&detected, project->build->is_found ? DEFAULT_BUILD : project->build->name,
                                          options, project->preset, "    ");
    fail(error, STATUS_OUTSIDE_FAILED,
         "%s\n  help: it is configured in a copy of the commit, so all it needs has to be committed or installed%s%s\n"
         "  help: pass an option with `--option %s`, or write in " CONFIG_NAME ":\n%s",
         cause->message, *hints ? "\n  help: these options may say where a dependency is: " : "", hints,
         project->system->example_option, lines);
}

static Project *configure(Workspace *workspace, Config *config, const Build *build, const GPtrArray *files,
                          GError **error)
{
    g_autoptr(Project) project = project_new(workspace, config, build, files);

    if (!g_file_test(project->source, G_FILE_TEST_IS_DIR)) {
        document_fail(config->document, build, "directory", error, "the commit has no such directory");
        return NULL;
    }
    diagnose("configuring %s with %s", build->name, project->system->title);
    if (project_configure(project, error))
        return g_steal_pointer(&project);
    add_help(project, error);
    return NULL;
}

static guint held_by(const Project *project)
{
    return project ? program_files_count(project->units, project->files) : 0;
}

/* A superbuild gets a directory of its own, since the build's is for the project within. */
Project *opening_configure(Workspace *workspace, Config *config, Build *build, const GPtrArray *files, GError **error)
{
    Build super = *build;

    super.name = (char *)interned("%s+superbuild", build->name);
    super.inner_source = build->inner_source = NULL;
    super.inner_options = build->inner_options = NULL;

    g_autofree char *directory = workspace_build_directory(workspace, &super);
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR) || system_named(build->system) != &system_cmake) {
        g_autoptr(Project) plain = configure(workspace, config, build, files, error);

        if (!plain || held_by(plain) || !superbuild_has_inner(plain))
            return g_steal_pointer(&plain);
    }

    g_autoptr(Project) outer = configure(workspace, config, &super, files, error);
    if (!outer || (!held_by(outer) && !superbuild_follow(outer, build, error)))
        return NULL;
    if (!build->inner_source)
        hw_remove_tree(directory);
    return configure(workspace, config, build, files, error);
}

static void stand_for(Config *config, Build *build, const Detected *detected)
{
    build->system = document_text(config->document, detected->system->name);
    build->directory = document_text(config->document, detected->directory);
}

/* The choice among a repository's builds. */
typedef struct {
    Workspace *workspace;
    Config *config;
    Build *build;
    const GPtrArray *files;
    const Detected *best;
    GPtrArray *left;    /* the files that it does not hold */
    gboolean has_tests; /* of any file */
    Project *project;   /* the one that the build's directory is configured for now, if that is the best */
    GError *failure;    /* of the first that did not configure */
} Choice;

static gboolean may_do_better(const Choice *choice, const Detected *detected)
{
    const gboolean holds_none = choice->left->len == choice->files->len;

    if (holds_none && (!choice->best || !detected->directory || choice->best->directory))
        return !detected->system->yields || !choice->has_tests;
    return !detected->system->yields && detect_count_under(detected, choice->left) > 0;
}

/* Once some build holds a file, the others are tried aside, so that its objects stay. */
static void try_build(Choice *choice, const Detected *detected)
{
    const gboolean aside = choice->left->len < choice->files->len;
    Build other = *choice->build;
    Build *build = aside ? &other : choice->build;
    g_autoptr(GError) failure = NULL;

    other.name = (char *)interned(DEFAULT_BUILD "+%s", text_digest(detect_title(detected)));
    stand_for(choice->config, build, detected);
    if (!aside)
        g_clear_pointer(&choice->project, project_free);
    diagnose("%s %s", choice->best || choice->failure ? "trying" : "found", detect_title(detected));

    g_autoptr(Project) project = opening_configure(choice->workspace, choice->config, build, choice->files, &failure);
    if (!project) {
        diagnose("  that failed: %s", build_log_first_complaint(choice->workspace->log->str));
        choice->failure = choice->failure ? choice->failure : g_steal_pointer(&failure);
        return;
    }

    g_autoptr(GPtrArray) left = program_files_left(project->units, choice->files);
    if (choice->best && left->len >= choice->left->len)
        return;
    choice->best = detected;
    choice->has_tests = program_files_have_tests(project->units);
    g_ptr_array_unref(choice->left);
    choice->left = g_steal_pointer(&left);
    g_clear_pointer(&choice->project, project_free);
    if (!aside)
        choice->project = g_steal_pointer(&project);
}

/* A build without any test is no answer while another did not configure. */
static const Detected *choose(Choice *choice, const GPtrArray *candidates, GError **error)
{
    EACH (const Detected, detected, candidates)
        if (choice->left->len && !hw_interrupted() && may_do_better(choice, detected))
            try_build(choice, detected);
    if (choice->failure && (!choice->has_tests || hw_interrupted())) {
        g_propagate_error(error, g_steal_pointer(&choice->failure));
        g_clear_pointer(&choice->project, project_free);
        return NULL;
    }
    g_clear_error(&choice->failure);
    return choice->best;
}

static char *record_of_choice(const Workspace *workspace)
{
    return g_build_filename(workspace->repo->state, "found-build", NULL);
}

/* Those that can be configured here. The last sweep's choice comes first, since the build's directory is made for it.
 */
static GPtrArray *candidates_among(const Workspace *workspace, const Config *config, const GPtrArray *all)
{
    g_autofree char *record = record_of_choice(workspace);
    g_autofree char *earlier = NULL;
    GPtrArray *candidates = g_ptr_array_new();

    g_file_get_contents(record, &earlier, NULL, NULL);
    EACH (Detected, detected, all)
        if (system_program(detected->system) && (!config->preset || detected->system->has_presets))
            g_ptr_array_insert(candidates, g_strcmp0(earlier, detect_title(detected)) == 0 ? 0 : -1, detected);
    return candidates;
}

gboolean opening_find_build(Workspace *workspace, Config *config, const GPtrArray *files, const GPtrArray *exclusions,
                            Project **project, GError **error)
{
    g_autoptr(GPtrArray) places = strings_new();

    hw_add_list(places, files);
    EACH (const Finding, finding, exclusions)
        if (!places->len || !g_str_equal(places->pdata[places->len - 1], finding->file))
            hw_add_words(places, finding->file, NULL);

    g_autoptr(GPtrArray) all = detect_all(workspace->directories.source, places);
    g_autoptr(GPtrArray) candidates = candidates_among(workspace, config, all);
    if (!all->len)
        return detect_fail(error);

    const Detected *chosen = detect_likeliest(all, config->preset != NULL);
    Build *build = config_add_build(config, DEFAULT_BUILD);
    build->is_found = TRUE;
    EACH (HwTarget, target, config->targets)
        target->build = build->name;
    /* A release's variables are not in place yet, and without them nothing may configure. */
    if (candidates->len > 1 && files->len && !config->releases->len) {
        g_autofree char *record = record_of_choice(workspace);
        Choice choice = {.workspace = workspace,
                         .config = config,
                         .build = build,
                         .files = files,
                         .left = g_ptr_array_ref((GPtrArray *)files)};

        chosen = choose(&choice, candidates, error);
        *project = choice.project;
        g_ptr_array_unref(choice.left);
        if (!chosen)
            return error && *error ? FALSE : fail(error, STATUS_INTERRUPTED, "interrupted");
        if (!*project)
            diagnose("taking %s", detect_title(chosen));
        if (!g_file_set_contents(record, detect_title(chosen), -1, error))
            return FALSE;
    } else {
        diagnose("found %s", detect_title(chosen));
    }
    stand_for(config, build, chosen);
    EACH (const Detected, other, all)
        if (other != chosen)
            diagnose("  also %s, which a build with `system: %s`%s in " CONFIG_NAME " would use%s", detect_title(other),
                     other->system->name, other->directory ? interned(" and `directory: %s`", other->directory) : "",
                     system_program(other->system) ? "" : ", once it is installed");
    return TRUE;
}
