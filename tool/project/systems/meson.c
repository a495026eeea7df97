/* Meson: its introspection files tell the programs, their sources and their tests, and ninja tells what links what. */
#include "tool/project/systems/system.h"
#include <string.h>

#define OBJECTS ".p/"
#define CORE_DATA "meson-private/coredata.dat"
#define COMMAND_LINE "meson-private/cmd_line.txt"

static Json *introspect(const Project *project, const char *topic, GError **error)
{
    g_autofree char *name = g_strdup_printf("meson-info/intro-%s.json", topic);

    return answer_load(project->directory, name, error);
}

static UnitKind kind_of(const char *type)
{
    if (g_str_equal(type, "executable"))
        return UNIT_PROGRAM;
    if (g_str_has_prefix(type, "shared "))
        return UNIT_SHARED_LIBRARY;
    return g_str_equal(type, "static library") ? UNIT_STATIC_LIBRARY : UNIT_OTHER;
}

static const char *output_of(const Json *target)
{
    const char *file = json_string_value(json_array_get(json_object_get(target, "filename"), 0));

    return file ? file : "";
}

static void read_unit(Project *project, const Json *target)
{
    const char *goal = path_below(project->directory, output_of(target));

    if (!goal)
        return;

    Unit *unit = units_add(project->units, kind_of(answer_text(target, "type")), answer_text(target, "name"), goal,
                           output_of(target));
    EACH_JSON (group, json_object_get(target, "target_sources")) {
        if (!json_object_get(group, "compiler"))
            continue;
        answer_add_texts(unit->sources, json_object_get(group, "sources"));
        answer_add_texts(unit->sources, json_object_get(group, "unity_sources"));
        answer_add_texts(unit->sources, json_object_get(group, "generated_sources"));
        EACH_JSON (flag, json_object_get(group, "parameters"))
            if (json_is_string(flag))
                unit_add_flag(unit, json_string_value(flag), project->directory);
    }
}

/* The unit that makes a file: its output, or something in the directory of its objects. */
static Unit *maker_of(GHashTable *by_goal, const char *file)
{
    const char *objects = strstr(file, OBJECTS);
    g_autofree char *goal = objects ? g_strndup(file, (gsize)(objects - file)) : g_strdup(file);

    return g_hash_table_lookup(by_goal, goal);
}

/* The answer has each goal at the margin, and under its `input:` what it is made from. */
static gboolean read_links(const Project *project, GError **error)
{
    g_autoptr(GHashTable) by_goal = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GString) answer = g_string_new(NULL);

    hw_add_words(words, "ninja", "-C", project->directory, "-t", "query", NULL);
    EACH (Unit, unit, project->units)
        if (unit->kind != UNIT_OTHER && g_hash_table_insert(by_goal, unit->goal, unit))
            hw_add_words(words, unit->goal, NULL);
    if (g_hash_table_size(by_goal) && !project_run(project, "reading", words, answer, error))
        return FALSE;

    g_auto(GStrv) lines = g_strsplit(answer->str, "\n", -1);
    gboolean in_inputs = FALSE;
    Unit *linking = NULL;
    for (char **line = lines; *line; line++) {
        if (**line != ' ' && g_str_has_suffix(*line, ":")) {
            (*line)[strlen(*line) - 1] = '\0';
            linking = g_hash_table_lookup(by_goal, *line);
        } else if (!g_str_has_prefix(*line, "    ")) {
            in_inputs = g_str_has_prefix(*line, "  input:");
        } else if (linking && in_inputs) {
            Unit *linked = maker_of(by_goal, *line + strspn(*line, " |"));

            if (linked && linked != linking)
                g_ptr_array_add(linking->links, linked);
        }
    }
    return TRUE;
}

/* The value of a key in a machine file's section, as its quoted strings. Constants are not worked out. */
static void read_machine_key(const char *text, const char *section, const char *key, GPtrArray *words)
{
    const Pattern *string = PATTERN("'(?<word>[^'\\n]+)'");
    g_autofree char *expression =
        g_strdup_printf("(?m)^\\[%s\\].*\\n(?:(?!\\[).*\\n)*?\\s*%s\\s*=\\s*(?<value>\\[[^]]*\\]|.*)", section, key);
    g_autoptr(Pattern) pattern = pattern_new(expression, NULL);
    Match match;

    if (!pattern_find(pattern, text, strlen(text), 0, &match))
        return;

    const Span value = match_span(&match, "value");
    for (guint at = value.start; pattern_find(string, text, value.end, at, &match); at = match_next(&match))
        g_ptr_array_add(words, match_text(&match, "word"));
}

static void read_cross_file(Project *project, const char *path)
{
    g_autoptr(GPtrArray) tags = strings_new();
    g_autoptr(GPtrArray) emulator = strings_new();
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    read_machine_key(text, "host_machine", "system", tags);
    read_machine_key(text, "host_machine", "cpu_family", tags);
    read_machine_key(text, "binaries", "exe_wrapper", emulator);
    if (tags->len)
        g_ptr_array_set_size(project->tags, 0);
    if (emulator->len)
        g_ptr_array_set_size(project->emulator, 0);
    hw_add_list(project->tags, tags);
    hw_add_list(project->emulator, emulator);
}

static void read_option(Project *project, const Json *option)
{
    const char *name = answer_text(option, "name");
    const Json *value = json_object_get(option, "value");
    const char *text = answer_text(option, "value");
    const gboolean own = g_str_equal(answer_text(option, "section"), "user") && !strchr(name, ':');

    if (own && json_is_boolean(value))
        switches_add(project->switches, name, json_is_true(value), json_is_true(value) ? "true" : "false",
                     json_is_true(value) ? "false" : "true");
    else if (own && (g_str_equal(text, "auto") || g_str_equal(text, "disabled")))
        switches_add(project->switches, name, FALSE, text, "enabled");
}

/* Introspection tells neither the platform nor the emulator. */
static void read_cross_files(Project *project)
{
    g_autoptr(GPtrArray) paths = strings_new();
    g_autofree char *record = g_build_filename(project->directory, COMMAND_LINE, NULL);
    g_autofree char *text = NULL;

    if (g_file_get_contents(record, &text, NULL, NULL))
        read_machine_key(text, "properties", "cross_file", paths);
    EACH (const char, path, paths) {
        g_autofree char *absolute = g_canonicalize_filename(path, project->source);

        read_cross_file(project, absolute);
    }
}

static gboolean configure(Project *project, const GPtrArray *settings, GError **error)
{
    g_autofree char *made = g_build_filename(project->directory, CORE_DATA, NULL);
    g_autoptr(GPtrArray) words = strings_new();

    hw_add_words(words, "meson", "setup", project->directory, project->source, NULL);
    if (g_file_test(made, G_FILE_TEST_EXISTS))
        hw_add_words(words, "--reconfigure", NULL);
    hw_add_list(words, settings);
    if (!project_run(project, "configuring", words, NULL, error))
        return FALSE;

    g_autoptr(Json) targets = introspect(project, "targets", error);
    g_autoptr(Json) options = targets ? introspect(project, "buildoptions", error) : NULL;
    EACH_JSON (target, targets)
        read_unit(project, target);
    EACH_JSON (option, options)
        read_option(project, option);
    read_cross_files(project);

    g_autoptr(Json) compilers = introspect(project, "compilers", NULL);
    const json_t *compiler = json_object_get(json_object_get(compilers, "host"), "cpp");

    project->compiler = intern(answer_text(compiler, "id"));
    project->compiler_version = intern(answer_text(compiler, "version"));
    return options && read_links(project, error);
}

/* Introspection gives only what a test adds to a search path. */
static void add_variable(const Project *project, Launch *launch, const char *name, const char *value)
{
    static const char *const search_paths[] = {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "WINEPATH", NULL};
    const char *inherited = g_strv_contains(search_paths, name) ? g_environ_getenv(project->env, name) : NULL;

    g_ptr_array_add(launch->env, g_strconcat(name, "=", value, inherited && *inherited ? ":" : "", inherited, NULL));
}

static void add_need(const Project *project, Launch *launch, const Json *targets, const Json *id)
{
    EACH_JSON (target, targets)
        if (json_equal(json_object_get(target, "id"), id))
            EACH (Unit, unit, project->units)
                if (g_str_equal(unit->file, output_of(target)))
                    g_ptr_array_add(launch->needs, unit);
}

static GPtrArray *list_tests(Project *project, G_GNUC_UNUSED gboolean built, GError **error)
{
    g_autoptr(Json) tests = introspect(project, "tests", error);
    g_autoptr(Json) targets = tests ? introspect(project, "targets", error) : NULL;
    GPtrArray *launches = targets ? launches_new() : NULL;

    EACH_JSON (test, targets ? tests : NULL) {
        const char *workdir = answer_text(test, "workdir");
        Launch *launch = launches_add(launches, answer_text(test, "name"), *workdir ? workdir : project->directory);
        Json *env = json_object_get(test, "env");

        answer_add_texts(launch->words, json_object_get(test, "cmd"));
        launch->timeout = MAX(json_number_value(json_object_get(test, "timeout")), 0);
        for (void *at = json_object_iter(env); at; at = json_object_iter_next(env, at))
            add_variable(project, launch, json_object_iter_key(at), answer_text(env, json_object_iter_key(at)));
        EACH_JSON (id, json_object_get(test, "depends"))
            add_need(project, launch, targets, id);
    }
    return launches;
}

/* `meson compile` knows targets by names that need not be unique, so ninja is asked for their files. */
static void add_build_words(const Project *project, const GPtrArray *goals, GPtrArray *words)
{
    g_autofree char *jobs = g_strdup_printf("%u", project->workspace->jobs);

    hw_add_words(words, "ninja", "-C", project->directory, "-j", jobs, "-k", "0", "--", NULL);
    hw_add_list(words, goals);
}

static void add_test_commands(const Project *project, G_GNUC_UNUSED const ProjectCheck *check, const GPtrArray *names,
                              G_GNUC_UNUSED guint jobs, GPtrArray *commands)
{
    GPtrArray *words = strings_new();

    hw_add_words(words, "meson", "test", "-C", project->directory, "--no-rebuild", "--print-errorlogs", NULL);
    /* A colon would be taken for the end of a project's name. */
    for (guint i = 0; names && i < names->len; i++)
        g_ptr_array_add(words, g_strconcat(":", names->pdata[i], NULL));
    g_ptr_array_add(commands, words);
}

/* The probe build takes `should_fail` off the test, so Meson has to read its files again even if nothing is compiled.
 */
static char *add_trial_words(const Project *project, const Launch *launch, GPtrArray *words)
{
    g_autofree char *program = g_find_program_in_path("meson");

    strings_add(project->goals, "build.ninja");
    hw_add_words(words, program ? program : "meson", "test", "--no-rebuild", "--print-errorlogs",
                 interned(":%s", launch->name), NULL);
    return g_strdup(project->directory);
}

const BuildSystem system_meson = {
    .name = "meson",
    .title = "Meson",
    .markers = (const char *const[]){"meson.build", NULL},
    .programs = (const char *const[]){"meson", NULL},
    .memory = (const char *const[]){CORE_DATA, COMMAND_LINE, NULL},
    .example_option = "-DNAME=VALUE",
    .configure = configure,
    .list_tests = list_tests,
    .add_build_words = add_build_words,
    .test_title = "meson test",
    .result_pattern = "^ *\\d+/\\d+ (?<name>.+?) +(?:OK|EXPECTEDFAIL|(?<skipped>SKIP|IGNORED)|"
                      "(?<failed>FAIL|TIMEOUT|ERROR|UNEXPECTEDPASS|INTERRUPT)) +\\d+\\.\\d+s",
    .add_test_commands = add_test_commands,
    .add_trial_words = add_trial_words,
    .trial_pass = "(?m)^ *\\d+/\\d+ .+ OK +\\d+\\.\\d+s",
    .debug_options = (const char *const[]){"-Dbuildtype=debug", "-Db_ndebug=false", NULL},
    .release_options = (const char *const[]){"-Dbuildtype=release", "-Db_ndebug=true", NULL}};
