/* CMake: its File API tells which program is made of which sources before anything is built. */
#include "tool/frameworks/framework.h"
#include "tool/project/preset_files.h"
#include "tool/project/preset_secrets.h"
#include "tool/project/systems/ctest.h"
#include <glob.h>
#include <string.h>

#define API ".cmake/api/v1"
#define CLIENT "client-unskip"

typedef struct {
    char *type, *value;
} CacheEntry;

static void cache_entry_free(gpointer entry)
{
    g_free(((CacheEntry *)entry)->type);
    g_free(((CacheEntry *)entry)->value);
    g_free(entry);
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return strcmp(a, b);
}

/* From name to CacheEntry. The file is read rather than the API's copy, since a failed run writes it too. */
static GTree *read_cache(const Project *project)
{
    const Pattern *pattern = PATTERN("(?m)^(?<name>[\\w.+-]+):(?<type>[A-Z]+)=(?<value>[^\\r\\n]*)");
    g_autofree char *path = g_build_filename(project->directory, "CMakeCache.txt", NULL);
    g_autofree char *text = NULL;
    GTree *cache = g_tree_new_full(compare_names, NULL, g_free, cache_entry_free);
    gsize length = 0;
    Match match;

    g_file_get_contents(path, &text, &length, NULL);
    for (guint at = 0; text && pattern_find(pattern, text, length, at, &match); at = match_next(&match)) {
        const Span value = match_span(&match, "value");
        CacheEntry *entry = g_new0(CacheEntry, 1);

        *entry = (CacheEntry){match_text(&match, "type"), g_strndup(text + value.start, value.end - value.start)};
        g_tree_insert(cache, match_text(&match, "name"), entry);
    }
    return cache;
}

static const char *cached(GTree *cache, const char *name)
{
    const CacheEntry *entry = g_tree_lookup(cache, name);

    return entry ? entry->value : "";
}

static gboolean is_true(const char *value)
{
    return pattern_in(PATTERN("(?i)\\A(?:on|yes|true|y|[1-9]\\d*)\\z"), value);
}

static gboolean may_name_dependency(const char *option)
{
    return g_ascii_strncasecmp(option, "CMAKE_", strlen("CMAKE_")) != 0 &&
           (pattern_in(PATTERN("(?i)use_(?:system|external|installed|local)"), option) ||
            frameworks_find(SIGN_OPTION, option, strlen(option)));
}

static void add_hints(Project *project, GTree *cache)
{
    for (GTreeNode *node = g_tree_node_first(cache); node; node = g_tree_node_next(node)) {
        const CacheEntry *entry = g_tree_node_value(node);

        if (!g_str_equal(entry->type, "INTERNAL") && !g_str_equal(entry->type, "STATIC") &&
            (g_str_has_suffix(entry->value, "_DIR-NOTFOUND") || may_name_dependency(g_tree_node_key(node))))
            strings_add(project->hints, g_tree_node_key(node));
    }
}

static gboolean has_file_under(const Project *project, const char *directory)
{
    g_autofree char *absolute = g_canonicalize_filename(directory, project->source);
    const char *relative = path_below(project->workspace->directories.source, absolute);

    EACH (const char, file, project->files)
        if (relative && (!*relative || path_below(relative, file)))
            return TRUE;
    return FALSE;
}

/* Whether the option is named after a nested project without findings, as gtest_build_tests is. */
static gboolean is_of_dependency(const Project *project, const Json *model, const char *option)
{
    const Json *projects = json_object_get(model, "projects");
    const char *top = answer_text(json_array_get(projects, 0), "name");

    EACH_JSON (nested, projects) {
        const char *name = answer_text(nested, "name");
        const json_int_t index = json_integer_value(json_array_get(json_object_get(nested, "directoryIndexes"), 0));
        const char *directory =
            answer_text(json_array_get(json_object_get(model, "directories"), (gsize)index), "source");

        if (g_ascii_strcasecmp(name, top) != 0 && g_ascii_strncasecmp(option, name, strlen(name)) == 0 &&
            option[strlen(name)] == '_' && !has_file_under(project, directory))
            return TRUE;
    }
    return FALSE;
}

/* The value that turns on an option which is a text, such as one of OFF, LOCAL and SYSTEM. */
static const char *value_for_on(GTree *cache, const char *name)
{
    const char *choices = cached(cache, interned("%s-STRINGS", name));
    g_autofree char *installed = pattern_capture(PATTERN("(?i)(?:\\A|;)(system|on)(?:;|\\z)"), choices);
    g_autofree char *other = pattern_capture(PATTERN("(?i)(?:\\A|;)(?!off(?:;|\\z))([^;]+)"), choices);

    return intern(installed ? installed : other ? other : "ON");
}

static void add_switches(Project *project, GTree *cache, const Json *model)
{
    for (GTreeNode *node = g_tree_node_first(cache); node; node = g_tree_node_next(node)) {
        const CacheEntry *entry = g_tree_node_value(node);
        const char *name = g_tree_node_key(node);
        const gboolean on = is_true(entry->value);
        const gboolean is_text = g_str_equal(entry->type, "STRING") && g_ascii_strcasecmp(entry->value, "OFF") == 0;

        if ((g_str_equal(entry->type, "BOOL") || is_text) && !g_str_has_prefix(name, "CMAKE_") &&
            !is_of_dependency(project, model, name))
            switches_add(project->switches, name, on, on ? "ON" : "OFF", on ? "OFF" : value_for_on(cache, name));
    }
}

/* The last by name of the files under the build directory that match, or NULL. */
static char *last_match(const Project *project, const char *pattern)
{
    g_autofree char *directory = path_as_glob(project->directory);
    g_autofree char *whole = g_build_filename(directory, pattern, NULL);
    glob_t found = {0};

    glob(whole, 0, NULL, &found);

    char *path = found.gl_pathc ? g_strdup(found.gl_pathv[found.gl_pathc - 1]) : NULL;
    globfree(&found);
    return path;
}

static char *setting_in(const char *script, const char *name)
{
    g_autofree char *start = g_strdup_printf("\nset(%s \"", name);
    const char *at = script ? strstr(script, start) : NULL;

    return at ? g_ascii_strdown(at + strlen(start), (gssize)strcspn(at + strlen(start), "\"")) : g_strdup("");
}

/* A toolchain file sets plain variables, which reach no cache. */
static void read_platform(Project *project, GTree *cache)
{
    g_autofree char *path = last_match(project, "CMakeFiles/*/CMakeSystem.cmake");
    g_auto(GStrv) emulator = g_strsplit(cached(cache, "CMAKE_CROSSCOMPILING_EMULATOR"), ";", -1);
    g_autofree char *script = NULL;

    if (path)
        g_file_get_contents(path, &script, NULL, NULL);

    g_autofree char *cross = setting_in(script, "CMAKE_CROSSCOMPILING");
    g_autofree char *name = setting_in(script, "CMAKE_SYSTEM_NAME");
    g_autofree char *processor = setting_in(script, "CMAKE_SYSTEM_PROCESSOR");
    if (is_true(cross))
        hw_add_words(project->tags, name, *processor ? processor : NULL, NULL);
    for (char **word = emulator; *word; word++)
        hw_add_words(project->emulator, *word, NULL);
}

static void read_compiler(Project *project)
{
    g_autofree char *path = last_match(project, "CMakeFiles/*/CMakeCXXCompiler.cmake");
    g_autofree char *script = NULL;

    if (path)
        g_file_get_contents(path, &script, NULL, NULL);

    g_autofree char *name = setting_in(script, "CMAKE_CXX_COMPILER_ID");
    g_autofree char *version = setting_in(script, "CMAKE_CXX_COMPILER_VERSION");

    project->compiler = g_str_equal(name, "gnu") ? "gcc" : intern(name);
    project->compiler_version = intern(version);
}

static UnitKind kind_of(const char *type)
{
    if (g_str_equal(type, "EXECUTABLE"))
        return UNIT_PROGRAM;
    if (g_str_equal(type, "SHARED_LIBRARY") || g_str_equal(type, "MODULE_LIBRARY"))
        return UNIT_SHARED_LIBRARY;
    return g_str_has_suffix(type, "_LIBRARY") ? UNIT_STATIC_LIBRARY : UNIT_OTHER;
}

static void read_compile_group(const Project *project, Unit *unit, const Json *target, const Json *group)
{
    EACH_JSON (index, json_object_get(group, "sourceIndexes")) {
        const Json *source = json_array_get(json_object_get(target, "sources"), (gsize)json_integer_value(index));

        g_ptr_array_add(unit->sources, g_canonicalize_filename(answer_text(source, "path"), project->source));
    }
    EACH_JSON (include, json_object_get(group, "includes"))
        strings_add(unit->include_directories, answer_text(include, "path"));
    EACH_JSON (define, json_object_get(group, "defines"))
        g_ptr_array_add(unit->flags, g_strconcat("-D", answer_text(define, "define"), NULL));
    EACH_JSON (fragment, json_object_get(group, "compileCommandFragments")) {
        g_auto(GStrv) words = NULL;

        g_shell_parse_argv(answer_text(fragment, "fragment"), NULL, &words, NULL);
        for (char **word = words; word && *word; word++)
            unit_add_flag(unit, *word, project->directory);
    }
}

static Unit *read_unit(Project *project, const Json *target)
{
    const char *name = answer_text(target, "name");
    const char *artifact = answer_text(json_array_get(json_object_get(target, "artifacts"), 0), "path");
    g_autofree char *file = *artifact ? g_canonicalize_filename(artifact, project->directory) : NULL;
    Unit *unit = units_add(project->units, kind_of(answer_text(target, "type")), name, name, file);

    EACH_JSON (group, json_object_get(target, "compileGroups"))
        read_compile_group(project, unit, target, group);
    return unit;
}

static gboolean read_units(Project *project, const char *replies, const Json *model, GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Json) dependencies = json_array();

    EACH_JSON (item, json_object_get(model, "targets")) {
        g_autoptr(Json) target = answer_load(replies, answer_text(item, "jsonFile"), error);

        if (!target)
            return FALSE;
        g_hash_table_insert(by_id, (gpointer)answer_text(item, "id"), read_unit(project, target));
        json_array_append_new(dependencies, json_pack("{s:O*}", "on", json_object_get(target, "dependencies")));
    }
    EACH (Unit, unit, project->units) {
        EACH_JSON (dependency, json_object_get(json_array_get(dependencies, unit_index), "on")) {
            Unit *other = g_hash_table_lookup(by_id, answer_text(dependency, "id"));

            if (other)
                g_ptr_array_add(unit->links, other);
        }
    }
    return TRUE;
}

/* Of a generator's several configurations, the one that the cache asks for, or else the first. */
static const Json *choose_configuration(const Json *codemodel, GTree *cache)
{
    static const char *const keys[] = {"CMAKE_BUILD_TYPE", "CMAKE_DEFAULT_BUILD_TYPE"};
    const Json *all = json_object_get(codemodel, "configurations");

    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        EACH_JSON (configuration, all)
            if (g_ascii_strcasecmp(answer_text(configuration, "name"), cached(cache, keys[i])) == 0)
                return configuration;
    return json_array_get(all, 0);
}

static gboolean lists_tests(const Project *project, const Json *directory)
{
    g_autofree char *path = g_canonicalize_filename(answer_text(directory, "build"), project->directory);
    g_autofree char *file = g_build_filename(path, "CTestTestfile.cmake", NULL);

    return directory && g_file_test(file, G_FILE_TEST_EXISTS);
}

/* A project may call enable_testing() only in the directory of its tests. */
static void read_test_roots(Project *project, const Json *model)
{
    const Json *directories = json_object_get(model, "directories");

    EACH_JSON (directory, directories) {
        const Json *parent = json_object_get(directory, "parentIndex");

        if (lists_tests(project, directory) &&
            !(parent && lists_tests(project, json_array_get(directories, (gsize)json_integer_value(parent)))))
            g_ptr_array_add(project->test_roots,
                            g_canonicalize_filename(answer_text(directory, "build"), project->directory));
    }
}

static gboolean read_reply(Project *project, GTree *cache, GError **error)
{
    g_autofree char *replies = g_build_filename(project->directory, API, "reply", NULL);
    g_autofree char *path = last_match(project, API "/reply/index-*.json");
    g_autoptr(Json) index = answer_load(replies, path ? strrchr(path, '/') + 1 : "index.json", error);
    const Json *ours = json_object_get(json_object_get(json_object_get(index, "reply"), CLIENT), "codemodel-v2");
    g_autoptr(Json) codemodel = index ? answer_load(replies, answer_text(ours, "jsonFile"), error) : NULL;
    const Json *model = choose_configuration(codemodel, cache);

    if (!codemodel)
        return FALSE;
    g_free(project->configuration);
    project->configuration = g_strdup(answer_text(model, "name"));
    add_switches(project, cache, model);
    read_platform(project, cache);
    read_compiler(project);
    read_test_roots(project, model);
    return read_units(project, replies, model, error);
}

/* These variables are only defaults: the user's own, an option and a preset all come before them. */
static void prefer_fast_tools(Project *project)
{
    g_autofree char *ninja = g_find_program_in_path("ninja");
    g_autofree char *ccache = g_find_program_in_path("ccache");

    if (ninja)
        project->env = g_environ_setenv(project->env, "CMAKE_GENERATOR", "Ninja", FALSE);
    if (ccache) {
        project->env = g_environ_setenv(project->env, "CMAKE_C_COMPILER_LAUNCHER", ccache, FALSE);
        project->env = g_environ_setenv(project->env, "CMAKE_CXX_COMPILER_LAUNCHER", ccache, FALSE);
    }
}

/* The user's own presets are not committed, so the workspace lacks them. */
static void copy_user_presets(const Project *project)
{
    const char *directory = project->build->directory ? project->build->directory : ".";
    g_autofree char *from = g_build_filename(project->workspace->repo->root, directory, USER_PRESETS, NULL);
    g_autofree char *to = g_build_filename(project->source, USER_PRESETS, NULL);
    g_autofree char *text = NULL;

    if (!g_file_get_contents(from, &text, NULL, NULL))
        return;
    preset_secrets_add(project->config, project->workspace->repo->root);
    g_file_set_contents(to, text, -1, NULL);
}

/* A preset's variables hold for its build and its tests too, which are started here without it. */
static gboolean read_preset_environment(Project *project, GError **error)
{
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GString) answer = g_string_new(NULL);
    Match match;

    hw_add_words(words, "cmake", "--preset", project->preset, "-N", "--log-level=VERBOSE", NULL);
    if (!project_run(project, "reading the preset of", words, answer, error))
        return FALSE;

    const char *section = strstr(answer->str, "Preset environment variables:");
    for (guint at = 0; section && pattern_find(PATTERN("(?m)^  (?<name>\\w+)=\"(?<value>.*)\"$"), section,
                                               strlen(section), at, &match);
         at = match_next(&match)) {
        const Span value = match_span(&match, "value");
        g_autofree char *name = match_text(&match, "name");

        g_ptr_array_add(project->variables,
                        g_strdup_printf("%s=%.*s", name, (int)(value.end - value.start), section + value.start));
    }
    return TRUE;
}

static gboolean ask_for_codemodel(const Project *project, GError **error)
{
    g_autofree char *directory = g_build_filename(project->directory, API, "query", CLIENT, NULL);
    g_autofree char *query = g_build_filename(directory, "codemodel-v2", NULL);

    g_mkdir_with_parents(directory, 0777);
    return g_file_set_contents_full(query, "", 0, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static gboolean configure(Project *project, const GPtrArray *settings, GError **error)
{
    /* Programs that find their libraries by a relative path also do so on a device. */
    g_autoptr(GPtrArray) words = strings_new();

    hw_add_words(words, "cmake", "-S", project->source, "-B", project->directory, "--no-warn-unused-cli",
                 "-DBUILD_TESTING=ON", "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON", NULL);
    if (project->preset)
        hw_add_words(words, "--preset", project->preset, NULL);
    hw_add_list(words, settings);
    prefer_fast_tools(project);
    if (!ask_for_codemodel(project, error))
        return FALSE;
    if (project->preset)
        copy_user_presets(project);

    const gboolean configured = project_run(project, "configuring", words, NULL, error);
    g_autoptr(GTree) cache = read_cache(project);
    add_hints(project, cache);
    return configured && (!project->preset || read_preset_environment(project, error)) &&
           read_reply(project, cache, error);
}

static void add_build_words(const Project *project, const GPtrArray *goals, GPtrArray *words)
{
    g_autoptr(GTree) cache = read_cache(project);
    g_autofree char *jobs = g_strdup_printf("%u", project->workspace->jobs);
    const char *generator = cached(cache, "CMAKE_GENERATOR");

    hw_add_words(words, "cmake", "--build", project->directory, "--parallel", jobs, NULL);
    if (*project->configuration)
        hw_add_words(words, "--config", project->configuration, NULL);
    if (goals->len)
        hw_add_words(words, "--target", NULL);
    hw_add_list(words, goals);
    if (strstr(generator, "Ninja"))
        hw_add_words(words, "--", "-k", "0", NULL);
    else if (strstr(generator, "Makefiles"))
        hw_add_words(words, "--", "-k", NULL);
}

const BuildSystem system_cmake = {.name = "cmake",
                                  .title = "CMake",
                                  .markers = (const char *const[]){"CMakeLists.txt", NULL},
                                  .programs = (const char *const[]){"cmake", NULL},
                                  .memory = (const char *const[]){"CMakeCache.txt", NULL},
                                  .example_option = "-DNAME=VALUE",
                                  .has_presets = TRUE,
                                  .configure = configure,
                                  .list_tests = ctest_list_tests,
                                  .add_build_words = add_build_words,
                                  .test_title = "ctest",
                                  .result_pattern = HW_CTEST_RESULT,
                                  .takes_jobs = TRUE,
                                  .add_test_commands = ctest_add_test_commands,
                                  .add_test_presets = cmake_add_test_presets,
                                  .add_trial_words = ctest_add_trial_words,
                                  .debug_options = (const char *const[]){"-DCMAKE_BUILD_TYPE=Debug", NULL},
                                  .release_options = (const char *const[]){"-DCMAKE_BUILD_TYPE=Release", NULL}};
