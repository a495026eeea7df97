#include "tool/project/suites.h"

#include "tool/base/pattern.h"
#include "tool/project/invocations.h"
#include "tool/project/program_files.h"
#include <string.h>

static void program_free(gpointer program)
{
    g_ptr_array_unref(((Program *)program)->suites);
    g_free(program);
}

GPtrArray *programs_new(void)
{
    return g_ptr_array_new_with_free_func(program_free);
}

/* The text as a suite's setting: the two directories become placeholders, so that it holds on any device, and what only
 * looks like a placeholder is protected. */
static char *template_of(const Project *project, const char *text)
{
    const Pattern *pattern = PATTERN("\\A\\{(?:build|source|tmp|device|name|env:[^}]*|\\{)\\}");
    const char *source = project->workspace->directories.source;
    GString *out = g_string_new(NULL);

    while (*text) {
        if (g_str_has_prefix(text, project->directory)) {
            g_string_append(out, "{build}");
            text += strlen(project->directory);
        } else if (g_str_has_prefix(text, source)) {
            g_string_append(out, "{source}");
            text += strlen(source);
        } else if (g_str_has_prefix(text, LAUNCH_TMP)) {
            g_string_append(out, "{tmp}");
            text += strlen(LAUNCH_TMP);
        } else if (*text == '{' && pattern_in(pattern, text)) {
            g_string_append(out, "{{}");
            text++;
        } else {
            g_string_append_c(out, *text++);
        }
    }
    return g_string_free(out, FALSE);
}

static char *keep_template(const Project *project, const char *text)
{
    g_autofree char *template = template_of(project, text);

    return document_text(project->config->document, template);
}

static char **keep_range(const Project *project, const GPtrArray *words, guint first, guint end)
{
    char **kept = document_allocate(project->config->document, (end - first + 1) * sizeof *kept);

    for (guint i = first; i < end; i++)
        kept[i - first] = keep_template(project, words->pdata[i]);
    return kept;
}

static char **keep_all(const Project *project, const GPtrArray *words)
{
    return keep_range(project, words, 0, words->len);
}

/* Variables go through a shell on devices, so one whose name a shell would refuse is left out. */
static char **keep_env(const Project *project, const GPtrArray *env)
{
    g_autoptr(GPtrArray) all = strings_new();

    hw_add_list(all, project->variables);
    EACH (const char, pair, env)
        if (pattern_in(PATTERN("\\A[A-Za-z_]\\w*="), pair))
            hw_add_words(all, pair, NULL);
    return keep_all(project, all);
}

/* Where the emulator begins among the `count` words before a program. In a cross build all of them are this machine's
 * way to run it, and none is a device's, except for a launcher of ranks. */
static guint emulator_start(const Project *project, const GPtrArray *words, guint count)
{
    guint start = 0;

    if (project->emulator->len &&
        g_ptr_array_find_with_equal_func((GPtrArray *)words, project->emulator->pdata[0], g_str_equal, &start) &&
        start < count)
        return start;
    for (guint i = 0; i < count; i++)
        if (hw_starts_ranks(words->pdata[i]))
            return count;
    return project->tags->len ? 0 : count;
}

static guint built_program_position(const Project *project, const GPtrArray *words)
{
    EACH (const char, word, words)
        EACH (const Unit, unit, project->units)
            if (unit->kind == UNIT_PROGRAM && g_strcmp0(unit->file, word) == 0)
                return word_index;
    return 0;
}

static HwStep **keep_steps(const Project *project, const GPtrArray *launches)
{
    Document *document = project->config->document;
    HwStep **steps = document_allocate(document, (launches->len + 1) * sizeof *steps);

    EACH (const Launch, launch, launches) {
        const guint position = built_program_position(project, launch->words);
        const guint emulated = emulator_start(project, launch->words, position) == 0 ? position : 0;
        HwStep *step = steps[launch_index] = document_allocate(document, sizeof *step);

        *step = (HwStep){.name = document_text(document, launch->name),
                         .workdir = keep_template(project, launch->workdir),
                         .emulator = keep_range(project, launch->words, 0, emulated),
                         .command = keep_range(project, launch->words, emulated, launch->words->len),
                         .env = keep_env(project, launch->env)};
    }
    return steps;
}

static gboolean mentions(const GPtrArray *texts, const char *file)
{
    EACH (const char, text, texts)
        for (const char *at = text; (at = strstr(at, file)); at++)
            if (strchr(":;,'\" \t\n|&<>)", at[strlen(file)]))
                return TRUE;
    return FALSE;
}

static void add_needs(const Project *project, const Launch *launch, GPtrArray *needs)
{
    g_ptr_array_extend(needs, launch->needs, NULL, NULL);
    EACH (Unit, unit, project->units)
        if (unit->file && (mentions(launch->words, unit->file) || mentions(launch->env, unit->file)))
            g_ptr_array_add(needs, unit);
}

/* The program, and the units that a launch and its fixtures name. Either may be NULL. */
static GPtrArray *needs_of(const Project *project, const Unit *program, const Launch *launch)
{
    GPtrArray *needs = g_ptr_array_new();

    if (program)
        g_ptr_array_add(needs, (gpointer)program);
    if (!launch)
        return needs;
    add_needs(project, launch, needs);

    const GPtrArray *const others[] = {launch->set_up, launch->clean_up, launch->after};

    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        EACH (const Launch, other, others[i])
            add_needs(project, other, needs);
    return needs;
}

static void add_goals(const Project *project, const Unit *program, const Launch *launch, GPtrArray *goals)
{
    g_autoptr(GPtrArray) needs = needs_of(project, program, launch);

    EACH (const Unit, unit, needs)
        strings_add(goals, unit->goal);
}

static void add_required_goals(const Project *project, const GPtrArray *launches, GPtrArray *goals)
{
    EACH (const Launch, launch, launches)
        if (launch->is_required)
            add_goals(project, NULL, launch, goals);
}

static void add_deployed(const Project *project, const char *path, GPtrArray *deploy)
{
    const char *relative = path ? path_below(project->directory, path) : NULL;
    g_autofree char *glob = relative ? path_as_glob(relative) : NULL;

    if (glob && g_file_test(path, G_FILE_TEST_EXISTS))
        strings_add(deploy, glob);
}

/* The loader asks for libfoo.so.1, which is a link beside libfoo.so.1.2. */
static void add_shared_library(const Project *project, const char *path, GPtrArray *deploy)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    const char *ending = strstr(name, ".so");
    const gsize stem = ending ? (gsize)(ending - name) + strlen(".so") : strlen(name);

    for (const char *entry; directory && (entry = g_dir_read_name(directory));) {
        g_autofree char *other = g_build_filename(parent, entry, NULL);

        if (strncmp(entry, name, stem) == 0 && !entry[stem + strspn(entry + stem, "." G_CSET_DIGITS)])
            add_deployed(project, other, deploy);
    }
}

static char **keep_deploy(const Project *project, const GPtrArray *needs, const Invocation *invocation)
{
    g_autoptr(GPtrArray) deploy = strings_new();

    EACH (const Unit, needed, needs) {
        g_autoptr(GPtrArray) units = unit_with_libraries(needed);

        if (needed != needs->pdata[0])
            add_deployed(project, needed->file, deploy);
        EACH (const Unit, unit, units)
            if (unit->kind == UNIT_SHARED_LIBRARY && unit->file)
                add_shared_library(project, unit->file, deploy);
    }
    for (guint i = 0; invocation && i < invocation->launch->files->len; i++)
        add_deployed(project, invocation->launch->files->pdata[i], deploy);
    g_ptr_array_sort(deploy, strings_compare);
    return document_texts(project->config->document, deploy);
}

static char **keep_command(const Project *project, const char *file, const Invocation *invocation)
{
    g_autoptr(GPtrArray) words = strings_new();
    const char *relative = path_below(project->directory, file);

    hw_add_words(words, relative ? relative : file, NULL);
    if (invocation)
        hw_add_list(words, invocation->args);
    if (invocation && invocation_keeps_choice(invocation))
        hw_add_list(words, invocation->choice);
    return keep_all(project, words);
}

/* A program that the build system does not start runs by itself, in the directory where it lies. */
static void start_plainly(const Project *project, HwSuite *suite, const Unit *program)
{
    g_autofree char *directory = g_path_get_dirname(program->file);
    g_autoptr(GPtrArray) none = strings_new();

    suite->command = keep_command(project, program->file, NULL);
    suite->subcommand = suite->launcher = keep_all(project, none);
    suite->emulator = keep_all(project, project->emulator);
    suite->workdir = keep_template(project, directory);
    suite->env = keep_env(project, none);
    suite->timeout = 0;
    suite->set_up = suite->clean_up = NULL;
}

static void start_as_registered(const Project *project, HwSuite *suite, const Invocation *invocation)
{
    const Launch *launch = invocation->launch;
    const guint emulator = emulator_start(project, launch->words, invocation->position);

    suite->command = keep_command(project, launch->words->pdata[invocation->position], invocation);
    suite->subcommand = keep_all(project, invocation->subcommand);
    suite->launcher = keep_range(project, launch->words, 0, emulator);
    suite->emulator = invocation->position ? keep_range(project, launch->words, emulator, invocation->position)
                                           : keep_all(project, project->emulator);
    suite->workdir = keep_template(project, launch->workdir);
    suite->env = keep_env(project, invocation->env);
    suite->timeout = project->config->timeout_forced ? 0 : invocation->timeout;
    suite->set_up = keep_steps(project, launch->set_up);
    suite->clean_up = keep_steps(project, launch->clean_up);
}

static void fill_suite(Project *project, HwSuite *suite, const Unit *program, const Invocation *invocation)
{
    g_autoptr(GPtrArray) needs = needs_of(project, program, invocation ? invocation->launch : NULL);

    if (invocation)
        start_as_registered(project, suite, invocation);
    else
        start_plainly(project, suite, program);
    suite->unregistered = !invocation;
    suite->deploy = keep_deploy(project, needs, invocation);
    EACH (const Unit, unit, needs)
        strings_add(project->goals, unit->goal);
}

static void fill(Project *project, const Program *program, const GPtrArray *invocations)
{
    EACH (HwSuite, suite, program->suites)
        fill_suite(project, suite, program->unit,
                   invocations->len ? invocations->pdata[MIN(suite_index, invocations->len - 1)] : NULL);
}

static const Launch *launch_named(const GPtrArray *launches, const char *name)
{
    EACH (const Launch, launch, launches)
        if (g_str_equal(launch->name, name))
            return launch;
    return NULL;
}

static void fill_excluded(Project *project, HwSuite *suite, const Launch *launch)
{
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GPtrArray) none = strings_new();
    g_autofree char *workdir = launch ? project->system->add_trial_words(project, launch, words) : NULL;

    if (!launch)
        return;
    suite->command = keep_all(project, words);
    suite->workdir = keep_template(project, workdir);
    suite->env = keep_env(project, none);
    add_goals(project, launch->program, launch, project->goals);
}

static GPtrArray *target_names(const Project *project)
{
    GPtrArray *names = strings_new();

    EACH (const HwTarget, target, project->config->targets)
        if (g_str_equal(target->build, project->build->name))
            strings_add(names, target->name);
    return names;
}

static gboolean runs_in_build(const Project *project, const HwSuite *suite)
{
    EACH (const HwTarget, target, project->config->targets)
        if (g_str_equal(target->build, project->build->name) && hw_suite_runs_on(suite, target))
            return TRUE;
    return FALSE;
}

static gboolean answers_for_any(const HwSuite *suite, const GPtrArray *files)
{
    EACH (const char, file, files)
        if (!*suite->files || text_matches_glob(suite->files, file))
            return TRUE;
    return FALSE;
}

static gboolean runs_unit(const Project *project, const HwSuite *suite, const Unit *unit)
{
    const char *program = *suite->command;
    g_autofree char *path = g_canonicalize_filename(
        g_str_has_prefix(program, "{build}/") ? program + strlen("{build}/") : program, project->directory);

    return unit->kind == UNIT_PROGRAM && g_strcmp0(path, unit->file) == 0;
}

static void add_given_goal(Project *project, const HwSuite *suite)
{
    EACH (const Unit, unit, project->units) {
        if (runs_unit(project, suite, unit)) {
            strings_add(project->goals, unit->goal);
            return;
        }
    }
    project->builds_all = TRUE;
}

/* The name in the characters that a suite's may have. */
static char *plain_name(const char *name)
{
    const char *start = name + strcspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

    return g_strcanon(g_strdup(*start ? start : "program"), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.+-", '.');
}

/* The build's targets, less those on which a given suite takes the program's place. */
static GPtrArray *targets_left(const Project *project, const Unit *unit, guint given)
{
    g_autofree char *name = plain_name(unit->name);
    GPtrArray *names = target_names(project);

    for (guint i = 0; i < given; i++) {
        const HwSuite *suite = project->config->suites->pdata[i];

        if (!g_str_equal(suite->name, name) && !runs_unit(project, suite, unit))
            continue;
        for (guint n = names->len; n-- > 0;)
            if (!*suite->targets || g_strv_contains((const char *const *)suite->targets, names->pdata[n]))
                g_ptr_array_remove_index(names, n);
    }
    return names;
}

static HwSuite *add_named_suite(Config *config, const char *wanted)
{
    g_autofree char *plain = plain_name(wanted);

    for (guint number = 1;; number++) {
        g_autofree char *name = number == 1 ? g_strdup(plain) : g_strdup_printf("%s.%u", plain, number);

        if (!config_suite(config, name))
            return config_add_suite(config, name);
    }
}

static char **keep_files(Document *document, const Unit *unit)
{
    g_autoptr(GList) paths = g_hash_table_get_keys(unit->holds);
    g_autoptr(GPtrArray) globs = strings_new();

    for (const GList *path = paths; path; path = path->next)
        g_ptr_array_add(globs, path_as_glob(path->data));
    g_ptr_array_sort(globs, strings_compare);
    return document_texts(document, globs);
}

/* As in `sh -c "NPU=1 unit"` and `cmake -DPROGRAM=unit -P run.cmake`. NULL if there is none. */
static const char *script_that_starts(const Unit *unit, const GPtrArray *launches)
{
    EACH (const Launch, launch, launches)
        if (!launch->program && !launch->foreign && !launch->last_resort &&
            (mentions(launch->words, unit->file) || mentions(launch->env, unit->file)))
            return launch->name;
    return NULL;
}

static void add_program(Project *project, const Unit *unit, const GPtrArray *launches, const GPtrArray *targets)
{
    Document *document = project->config->document;
    guint pending = 0;
    g_autoptr(GPtrArray) invocations = invocations_of(unit, launches, &pending);
    char **files = keep_files(document, unit);
    const char *script = script_that_starts(unit, launches);
    Program *program = g_new0(Program, 1);

    *program = (Program){unit, g_ptr_array_new()};
    g_ptr_array_add(project->programs, program);
    for (guint i = 0; i < MAX(invocations->len + pending, 1); i++) {
        HwSuite *suite = add_named_suite(project->config, unit->name);

        suite->runner = document_text(document, unit->runner);
        suite->program = document_text(document, unit->name);
        if (script) {
            suite->obstacle = document_text(
                document, interned("the test %s starts its program through a script, so it is not known how", script));
            suite->help = document_text(
                document,
                interned("add a suite named %s, with the `command` and `env` that the script uses", suite->name));
        }
        suite->files = files;
        suite->targets = document_texts(document, targets);
        g_ptr_array_add(program->suites, suite);
    }
    project->runs_in_parallel |= pending > 0;
    EACH (const Invocation, invocation, invocations)
        project->runs_in_parallel |= invocation->launches > 1;
    fill(project, program, invocations);
}

/* Whether a test that is enabled needs the unit too. */
static gboolean is_needed_anyway(const Unit *unit, const GPtrArray *launches)
{
    EACH (const Launch, launch, launches)
        if (!launch->excluded && (launch->program == unit || mentions(launch->words, unit->file)))
            return TRUE;
    return FALSE;
}

/* A test that the build system leaves out is a suite of its own, which has that system run it. */
static void add_excluded(Project *project, const Finding *finding, const Launch *launch, const GPtrArray *launches)
{
    Document *document = project->config->document;
    g_autoptr(GPtrArray) targets = target_names(project);
    g_autoptr(GPtrArray) files = strings_new();
    g_autoptr(GPtrArray) needs = needs_of(project, launch->program, launch);
    HwSuite *suite = add_named_suite(project->config, launch->name);

    g_ptr_array_add(files, path_as_glob(finding->file));
    suite->launch = document_text(document, launch->name);
    suite->program = document_text(document, launch->program ? launch->program->name : NULL);
    suite->runner = document_text(document, project->system->trial_pass ? "command" : project->system->test_title);
    suite->ran = document_text(document, project->system->trial_pass);
    suite->files = document_texts(document, files);
    suite->targets = document_texts(document, targets);
    EACH (const HwTarget, target, project->config->targets) {
        if (g_str_equal(target->build, project->build->name) && !hw_target_is_local(target)) {
            suite->obstacle = document_text(document, interned("only %s can try it, and that does not run on %s",
                                                               project->system->test_title, target->name));
            suite->help = document_text(document, "try it by hand, and then `unskip edit` it");
        }
    }
    EACH (Unit, unit, needs)
        if (!is_needed_anyway(unit, launches))
            g_ptr_array_add(project->spare, unit);
    g_ptr_array_add(project->excluded, suite);
    add_required_goals(project, launches, project->goals);
    fill_excluded(project, suite, launch);
}

static GPtrArray *list_tests(Project *project, gboolean built, GError **error)
{
    GPtrArray *launches = project->system->list_tests(project, built, error);

    if (!launches)
        return NULL;
    invocations_find_programs(launches, project->units);
    /* A launch that the cleanup has enabled keeps to its own suite, so the others run what they did before. */
    EACH (const HwSuite, suite, project->excluded)
        EACH (Launch, launch, launches)
            launch->last_resort |= g_str_equal(launch->name, suite->launch);
    return launches;
}

gboolean suites_add(Project *project, guint given, GError **error)
{
    g_autoptr(GPtrArray) launches = list_tests(project, FALSE, error);

    if (!launches)
        return FALSE;
    project->given_suites = given;
    for (guint i = 0; i < given; i++) {
        const HwSuite *suite = project->config->suites->pdata[i];

        if (runs_in_build(project, suite) && answers_for_any(suite, project->files))
            add_given_goal(project, suite);
    }
    EACH (const Finding, finding, project->exclusions) {
        /* Meson does not tell which tests should fail. */
        const gboolean is_told = !g_str_has_suffix(finding->file, "meson.build");

        EACH (const Launch, launch, launches)
            if (!finding->obstacle && (is_told ? launch->excluded : project->system->trial_pass != NULL) &&
                finding_names_launch(finding, launch->name))
                add_excluded(project, finding, launch, launches);
        if (!finding->launch)
            program_files_add_exclusion(project->units, project->workspace->directories.source, finding);
        strings_add(project->files, finding->file);
    }
    EACH (const Unit, unit, project->units) {
        g_autoptr(GPtrArray) targets = unit->sought ? targets_left(project, unit, given) : NULL;

        if (targets && targets->len && unit->file)
            add_program(project, unit, launches, targets);
    }
    return TRUE;
}

gboolean suites_complete(Project *project, GError **error)
{
    g_autoptr(GPtrArray) launches =
        project->programs->len || project->excluded->len ? list_tests(project, TRUE, error) : launches_new();

    if (!launches)
        return FALSE;
    EACH (const Program, program, project->programs) {
        guint pending = 0;
        g_autoptr(GPtrArray) invocations = invocations_of(program->unit, launches, &pending);

        if (invocations->len > program->suites->len)
            return fail(error, STATUS_OUTSIDE_FAILED,
                        "%s is started in %u ways, and only its build could tell that\n"
                        "  help: run this command again, and it tries each of them",
                        program->unit->name, invocations->len);
        fill(project, program, invocations);
    }
    EACH (HwSuite, suite, project->excluded)
        fill_excluded(project, suite, launch_named(launches, suite->launch));
    return TRUE;
}

gboolean suites_add_test_goals(Project *project, GPtrArray *goals, GError **error)
{
    g_autoptr(GPtrArray) launches = list_tests(project, TRUE, error);

    if (!launches)
        return FALSE;
    EACH (const char, goal, project->goals)
        hw_add_words(goals, goal, NULL);
    add_required_goals(project, launches, goals);
    EACH (const Launch, launch, launches)
        EACH (const Unit, unit, launch->needs)
            strings_add(goals, unit->goal);
    EACH (const Unit, unit, project->spare)
        for (guint at = 0; g_ptr_array_find_with_equal_func(goals, unit->goal, g_str_equal, &at);)
            g_ptr_array_remove_index(goals, at);
    return TRUE;
}

static void choose_program(const Project *project, const Unit *unit, const GPtrArray *launches, GPtrArray *goals,
                           const TestNames *names)
{
    gboolean is_started = FALSE;

    strings_add(goals, unit->goal);
    EACH (const Launch, launch, launches) {
        if (launch->program != unit)
            continue;
        is_started = TRUE;
        hw_add_words(names->tests, launch->name, NULL);
        add_goals(project, NULL, launch, goals);
    }
    if (project->system->is_self_contained)
        hw_add_words(names->tests, unit->goal, NULL);
    else if (!is_started)
        hw_add_words(names->unregistered, unit->file, NULL);
}

gboolean suites_choose(Project *project, const GPtrArray *suites, GPtrArray *goals, const TestNames *names,
                       GError **error)
{
    g_autoptr(GPtrArray) launches =
        project->system->is_self_contained ? launches_new() : list_tests(project, TRUE, error);
    g_autoptr(GPtrArray) programs = strings_new();

    if (!launches)
        return FALSE;
    add_required_goals(project, launches, goals);
    g_ptr_array_set_size(names->tests, 0);
    g_ptr_array_set_size(names->unregistered, 0);
    EACH (const char, name, suites) {
        const HwSuite *suite = config_suite(project->config, name);
        const Launch *launch = suite->launch ? launch_named(launches, suite->launch) : NULL;

        if (!suite->launch)
            strings_add(programs, suite->program);
        if (!launch)
            continue;
        add_goals(project, launch->program, launch, goals);
        hw_add_words(names->tests, launch->name, NULL);
    }
    EACH (const Unit, unit, project->units)
        if (unit->runner && unit->file && strings_contain(programs, unit->name))
            choose_program(project, unit, launches, goals, names);
    /* A test that is chosen by name does not bring those that it depends on. */
    EACH (const Launch, launch, launches)
        if (launch->after->len && strings_contain(names->tests, launch->name))
            EACH (const Launch, other, launch->after)
                strings_add(names->tests, other->name);
    return TRUE;
}
