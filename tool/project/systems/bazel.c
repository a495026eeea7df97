/* Bazel: `query` finds the tests that may hold a file without fetching any dependency, and `cquery` then tells what
 * those hold in this configuration. Tests run from their runfiles, outside the sandbox, as under `bazel run`.
 *
 * No server is left behind. The output base lies beside the builds, and the build's directory has the links to it. */
#include "tool/project/suites.h"
#include "tool/project/systems/system.h"
#include <stdlib.h>
#include <string.h>

enum { SOME_PACKAGES_FAILED = 3 };

static const char *const source_attributes[] = {"srcs", "hdrs", "textual_hdrs", NULL};
static const char *const link_attributes[] = {"deps", "implementation_deps", "actual", NULL};

static void add_start(const Project *project, const char *command, GPtrArray *words)
{
    /* Each compilation mode has a directory of its own there. */
    const Build *owner = project->build->role == BUILD_FOR_CHECK ? project->build->base : project->build;
    g_autofree char *base = g_strdup_printf("--output_base=%s/bazel/%s", project->workspace->repo->state, owner->name);

    hw_add_words(words, system_program(project->system), "--batch", base, command, "--color=no", "--curses=no", NULL);
}

/* The start of a command that analyses or builds. */
static void add_configured_start(const Project *project, const char *command, GPtrArray *words)
{
    g_autofree char *links = g_strdup_printf("--symlink_prefix=%s/bazel-", project->directory);
    g_autofree char *jobs = g_strdup_printf("--jobs=%u", project->workspace->jobs);

    add_start(project, command, words);
    hw_add_words(words, jobs, NULL);
    hw_add_list(words, project->options);
    hw_add_words(words, links, "--build_runfile_links", NULL);
}

/* `query` refuses the options of a build, but needs those that say where other repositories are. */
static gboolean is_for_query(const char *option)
{
    return pattern_in(PATTERN("\\A--(?:(?:override_repository|override_module|distdir|repository_cache|"
                              "registry|vendor_dir|lockfile_mode|deleted_packages)="
                              "|(?:no)?(?:enable_bzlmod|enable_workspace|fetch)\\b)"),
                      option);
}

/* //a/b:c/d is a/b/c/d. NULL for a label of another repository. */
static char *path_of(const char *label)
{
    label += strspn(label, "@");
    if (!g_str_has_prefix(label, "//"))
        return NULL;
    label += strlen("//");
    return *label == ':' ? g_strdup(label + 1) : g_strdelimit(g_strdup(label), ":", '/');
}

/* What `query` tells of all the repository's rules, in every configuration at once. */
typedef struct {
    Project *project;
    GHashTable *users; /* an input's path -> GPtrArray of the labels of the rules that name it */
    GHashTable *tests; /* labels */
    char *rule;
} Graph;

static const char *attribute(const char **names, const char **values, const char *name)
{
    for (; *names; names++, values++)
        if (g_str_equal(*names, name))
            return *values;
    return "";
}

static void start_rule(Graph *graph, const char *class, const char *label)
{
    g_autofree char *path = path_of(label);
    g_autofree char *file = g_build_filename(graph->project->directory, "bazel-bin", path, NULL);

    g_free(graph->rule);
    graph->rule = g_strdup(label);
    if (g_str_equal(class, "cc_test"))
        g_hash_table_add(graph->tests, g_strdup(label));
    if (path && (g_str_equal(class, "cc_test") || g_str_equal(class, "cc_binary")))
        units_add(graph->project->units, UNIT_PROGRAM, label, label, file);
}

static void on_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, const char **names,
                       const char **values, gpointer data, G_GNUC_UNUSED GError **error)
{
    Graph *graph = data;
    const char *label = attribute(names, values, "name");
    g_autofree char *input = graph->rule && g_str_equal(element, "rule-input") ? path_of(label) : NULL;

    if (g_str_equal(element, "rule"))
        start_rule(graph, attribute(names, values, "class"), label);
    if (!input)
        return;
    if (!g_hash_table_contains(graph->users, input))
        g_hash_table_insert(graph->users, g_strdup(input), strings_new());
    g_ptr_array_add(g_hash_table_lookup(graph->users, input), g_strdup(graph->rule));
}

static gboolean ask(const Project *project, const GPtrArray *words, GString *answer, GError **error)
{
    const BuildStep step = {
        .doing = "querying", .words = words, .answer = answer, .partial_status = SOME_PACKAGES_FAILED};

    return project_run_step(project, &step, error);
}

/* The tests that depend on any of the project's files. */
static GPtrArray *tests_of_files(const Graph *graph)
{
    const Project *project = graph->project;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) paths = strings_new();
    GPtrArray *tests = strings_new();

    EACH (const char, file, project->files) {
        g_autofree char *absolute = g_build_filename(project->workspace->directories.source, file, NULL);

        hw_add_words(paths, path_below(project->source, absolute), NULL);
    }
    EACH (const char, path, paths) {
        const GPtrArray *users = g_hash_table_lookup(graph->users, path);

        for (guint i = 0; users && i < users->len; i++) {
            if (!g_hash_table_add(seen, users->pdata[i]))
                continue;
            g_ptr_array_add(paths, path_of(users->pdata[i]));
            if (g_hash_table_contains(graph->tests, users->pdata[i]))
                hw_add_words(tests, users->pdata[i], NULL);
        }
    }
    return tests;
}

/* Adds a unit without sources for each program, and returns the labels of the tests to look at. */
static GPtrArray *query_tests(Project *project, GError **error)
{
    static const GMarkupParser parser = {.start_element = on_element};
    g_autoptr(GHashTable) users =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GString) answer = g_string_new(NULL);
    Graph graph = {project, users, tests, NULL};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &graph, NULL);

    add_start(project, "query", words);
    EACH (const char, option, project->options)
        if (is_for_query(option))
            hw_add_words(words, option, NULL);
    hw_add_words(words, "--keep_going", "--output=xml", "kind('^(cc_.*|filegroup|alias) rule', //...)", NULL);

    const gboolean read = ask(project, words, answer, error) &&
                          g_markup_parse_context_parse(context, answer->str, (gssize)answer->len, error);
    g_free(graph.rule);
    return read ? tests_of_files(&graph) : NULL;
}

/* An object from label to rule, for the tests and with `deep` for the rules that they depend on. */
static Json *query_configured(const Project *project, const GPtrArray *tests, gboolean deep, GError **error)
{
    g_autofree char *labels = strings_join(tests, "\" \"");
    g_autofree char *query =
        g_strdup_printf(deep ? "kind('^(cc_.*|filegroup|alias) rule', deps(set(\"%s\")))" : "set(\"%s\")", labels);
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GString) answer = g_string_new(NULL);

    add_configured_start(project, "cquery", words);
    hw_add_words(words, "--noimplicit_deps", "--notool_deps", "--output=jsonproto", query, NULL);

    g_autoptr(Json) root = project_run(project, "analysing", words, answer, error)
                               ? answer_parse(answer->str, "Bazel's answer", error)
                               : NULL;
    Json *rules = root ? json_object() : NULL;
    EACH_JSON (result, json_object_get(root, "results")) {
        Json *rule = json_object_get(json_object_get(result, "target"), "rule");

        if (rule)
            json_object_set(rules, answer_text(rule, "name"), rule);
    }
    return rules;
}

static const Json *attribute_of(const Json *rule, const char *name)
{
    EACH_JSON (item, json_object_get(rule, "attribute"))
        if (g_str_equal(answer_text(item, "name"), name))
            return item;
    return NULL;
}

static void add_labels(GPtrArray *labels, const Json *rule, const char *const *attributes)
{
    for (; *attributes; attributes++) {
        const Json *item = attribute_of(rule, *attributes);

        answer_add_texts(labels, json_object_get(item, "stringListValue"));
        if (*answer_text(item, "stringValue"))
            hw_add_words(labels, answer_text(item, "stringValue"), NULL);
    }
}

/* Bazel allows no header that is not declared, so a test holds just the files that its rules name. */
static void read_sources(const Project *project, Unit *unit, const Json *rules)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) labels = strings_new();

    hw_add_list(unit->flags, project->options);
    hw_add_words(labels, unit->goal, NULL);
    EACH (char, label, labels) {
        const Json *rule = json_object_get(rules, label);
        g_autofree char *path = rule ? NULL : path_of(label);

        if (g_hash_table_contains(seen, label))
            continue;
        g_hash_table_add(seen, label);
        add_labels(labels, rule, source_attributes);
        add_labels(labels, rule, link_attributes);
        if (path)
            g_ptr_array_add(unit->sources, g_build_filename(project->source, path, NULL));
    }
}

/* Bazel 4 refuses to analyse a test that is not for this platform. Tells whether the log names any of these. */
static gboolean drop_incompatible(const Project *project, GPtrArray *tests)
{
    const guint count = tests->len;

    for (guint i = count; i-- > 0;)
        if (strstr(project->workspace->log->str, interned("Target %s is incompatible", (const char *)tests->pdata[i])))
            g_ptr_array_remove_index(tests, i);
    return tests->len < count;
}

static gboolean has_constraints(Json *rules)
{
    for (void *at = json_object_iter(rules); at; at = json_object_iter_next(rules, at))
        if (json_array_size(
                json_object_get(attribute_of(json_object_iter_value(at), "target_compatible_with"), "stringListValue")))
            return TRUE;
    return FALSE;
}

/* Later releases analyse such a test, and only refuse to build it. */
static gboolean keep_compatible(const Project *project, GPtrArray *tests, GError **error)
{
    static const char script[] =
        "def format(target):\n"
        "    is_out = \"IncompatiblePlatformProvider\" in (providers(target) or {})\n"
        "    return \"//%s:%s\" % (target.label.package, target.label.name) if is_out else \"\"\n";
    g_autofree char *file = g_build_filename(project->directory, "incompatible.cquery", NULL);
    g_autofree char *labels = strings_join(tests, "\" \"");
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GString) answer = g_string_new(NULL);

    add_configured_start(project, "cquery", words);
    hw_add_words(words, "--output=starlark", interned("--starlark:file=%s", file), interned("set(\"%s\")", labels),
                 NULL);
    if (!g_file_set_contents(file, script, -1, error) || !project_run(project, "analysing", words, answer, error))
        return FALSE;

    g_auto(GStrv) lines = g_strsplit(answer->str, "\n", -1);
    for (guint i = tests->len; i-- > 0;)
        if (g_strv_contains((const char *const *)lines, tests->pdata[i]))
            g_ptr_array_remove_index(tests, i);
    return TRUE;
}

static gboolean configure(Project *project, G_GNUC_UNUSED const GPtrArray *settings, GError **error)
{
    g_autoptr(GPtrArray) tests = query_tests(project, error);
    const char *compiler = g_environ_getenv(project->env, "CC");

    project->compiler = compiler && strstr(compiler, "clang") ? "clang" : "gcc";

    if (tests && !tests->len && project->workspace->log->len) {
        g_autofree char *end = workspace_log_end(project->workspace, project->build);

        return fail(error, STATUS_OUTSIDE_FAILED,
                    "Bazel could not load all packages, and the others have no test with findings:\n%s", end);
    }
    if (!tests || !tests->len)
        return tests != NULL;

    g_autoptr(Json) rules = query_configured(project, tests, TRUE, error);
    while (!rules && drop_incompatible(project, tests)) {
        g_clear_error(error);
        rules = tests->len ? query_configured(project, tests, TRUE, error) : json_object();
    }
    if (!rules || (has_constraints(rules) && !keep_compatible(project, tests, error)))
        return FALSE;
    EACH (Unit, unit, project->units)
        if (strings_contain(tests, unit->goal))
            read_sources(project, unit, rules);
    return TRUE;
}

/* The name of the workspace within runfiles: bazel-bin leads to execroot/NAME/bazel-out. */
static char *workspace_name(const Project *project)
{
    g_autofree char *link = g_build_filename(project->directory, "bazel-bin", NULL);
    g_autofree char *real = realpath(link, NULL);
    char *end = real ? g_strrstr(real, "/bazel-out/") : NULL;

    if (!end)
        return g_strdup("_main");
    *end = '\0';
    return g_path_get_basename(real);
}

static double timeout_of(const Json *rule)
{
    static const struct {
        const char *name;
        double seconds;
    } timeouts[] = {{"short", 60}, {"moderate", 300}, {"long", 900}, {"eternal", 3600}};

    for (gsize i = 0; i < G_N_ELEMENTS(timeouts); i++)
        if (g_str_equal(timeouts[i].name, answer_text(attribute_of(rule, "timeout"), "stringValue")))
            return timeouts[i].seconds;
    return 0;
}

/* Takes arguments and variables as written, and tells whether any has something to expand, such as $(location). */
static gboolean read_as_written(const Json *rule, GPtrArray *args, GPtrArray *env)
{
    gboolean expands = FALSE;

    EACH_JSON (item, json_object_get(attribute_of(rule, "args"), "stringListValue")) {
        const char *text = json_is_string(item) ? json_string_value(item) : "";
        g_auto(GStrv) words = NULL;

        expands |= strchr(text, '$') || !g_shell_parse_argv(text, NULL, &words, NULL);
        for (char **word = words; word && *word; word++)
            hw_add_words(args, *word, NULL);
    }
    EACH_JSON (pair, json_object_get(attribute_of(rule, "env"), "stringDictValue")) {
        expands |= strchr(answer_text(pair, "value"), '$') != NULL;
        g_ptr_array_add(env, g_strconcat(answer_text(pair, "key"), "=", answer_text(pair, "value"), NULL));
    }
    return expands;
}

static void take_variable(GPtrArray *env, const char *pair)
{
    EACH (char, known, env) {
        if (strncmp(known, pair, strcspn(known, "=") + 1) == 0) {
            g_free(known);
            env->pdata[known_index] = g_strdup(pair);
        }
    }
}

/* Bazel writes the script that would run the test: `cd DIR && exec env NAME=VALUE... SET-UP PROGRAM ARGS... "$@"`. */
static gboolean read_as_expanded(const Project *project, const char *label, GPtrArray *args, GPtrArray *env,
                                 GError **error)
{
    g_autofree char *file = g_build_filename(project->directory, "run.sh", NULL);
    g_autofree char *flag = g_strconcat("--script_path=", file, NULL);
    g_autofree char *program = path_of(label);
    g_autoptr(GPtrArray) command = strings_new();
    g_autoptr(GString) ignored = g_string_new(NULL);
    g_autofree char *script = NULL;
    g_auto(GStrv) words = NULL;

    add_configured_start(project, "run", command);
    hw_add_words(command, flag, label, NULL);
    if (!project_run(project, "reading a test of", command, ignored, error) ||
        !g_file_get_contents(file, &script, NULL, error) || !g_shell_parse_argv(script, NULL, &words, error))
        return FALSE;

    char **word = words;
    for (; *word && !g_str_equal(*word, program) && !(g_str_has_prefix(*word, "./") && g_str_equal(*word + 2, program));
         word++)
        take_variable(env, *word);
    if (!*word)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: cannot tell the arguments of %s from this script", file, label);
    g_ptr_array_set_size(args, 0);
    for (word++; *word && !g_str_equal(*word, "$@"); word++)
        hw_add_words(args, *word, NULL);
    return TRUE;
}

static void add_variable(GPtrArray *env, const char *name, const char *value)
{
    g_ptr_array_add(env, g_strconcat(name, "=", value, NULL));
}

static gboolean add_launch(const Project *project, GPtrArray *launches, const Unit *unit, const Json *rule,
                           GError **error)
{
    g_autofree char *name = workspace_name(project);
    g_autofree char *path = path_of(unit->goal);
    g_autofree char *runfiles = g_strconcat(unit->file, ".runfiles", NULL);
    g_autofree char *workdir = g_build_filename(runfiles, name, NULL);
    g_autoptr(GPtrArray) args = strings_new();
    Launch *launch = launches_add(launches, unit->name, workdir);

    if (read_as_written(rule, args, launch->env) && !read_as_expanded(project, unit->goal, args, launch->env, error))
        return FALSE;
    launch->program = unit;
    launch->timeout = timeout_of(rule);
    g_ptr_array_add(launch->words, g_build_filename(workdir, path, NULL));
    hw_add_list(launch->words, args);
    hw_add_words(launch->files, runfiles, NULL);
    add_variable(launch->env, "TEST_SRCDIR", runfiles);
    add_variable(launch->env, "RUNFILES_DIR", runfiles);
    add_variable(launch->env, "TEST_WORKSPACE", name);
    add_variable(launch->env, "TEST_TARGET", unit->goal);
    add_variable(launch->env, "TEST_BINARY", path);
    add_variable(launch->env, "TEST_TMPDIR", LAUNCH_TMP);
    add_variable(launch->env, "TEST_UNDECLARED_OUTPUTS_DIR", LAUNCH_TMP);
    g_ptr_array_insert(launch->env, 0, g_strdup("TZ=UTC"));
    return TRUE;
}

/* Each test is started in one way, so nothing has to be known before the build. The rules are read again after each,
 * since a cleanup may edit a BUILD file. */
static GPtrArray *list_tests(Project *project, gboolean built, GError **error)
{
    g_autoptr(GPtrArray) launches = launches_new();
    g_autoptr(GPtrArray) tests = strings_new();

    if (!built)
        return g_steal_pointer(&launches);
    EACH (const Program, program, project->programs)
        hw_add_words(tests, program->unit->goal, NULL);

    g_autoptr(Json) rules = query_configured(project, tests, FALSE, error);
    EACH (const Program, program, project->programs)
        if (!rules || !add_launch(project, launches, program->unit, json_object_get(rules, program->unit->goal), error))
            return NULL;
    return g_steal_pointer(&launches);
}

static void add_build_words(const Project *project, const GPtrArray *goals, GPtrArray *words)
{
    add_configured_start(project, "build", words);
    hw_add_words(words, "--keep_going", "--", goals->len ? NULL : "//...", NULL);
    hw_add_list(words, goals);
}

static void add_test_commands(const Project *project, const ProjectCheck *check, const GPtrArray *names,
                              G_GNUC_UNUSED guint jobs, GPtrArray *commands)
{
    g_autoptr(GPtrArray) variables = check_variables(project->workspace, check);
    GPtrArray *words = strings_new();

    add_configured_start(project, "test", words);
    EACH (const char, pair, variables)
        g_ptr_array_add(words, g_strdup_printf("--test_env=%.*s", (int)strcspn(pair, "="), pair));
    hw_add_words(words, "--keep_going", "--test_output=errors", "--cache_test_results=no", "--", names ? NULL : "//...",
                 NULL);
    if (names)
        hw_add_list(words, names);
    g_ptr_array_add(commands, words);
}

const BuildSystem system_bazel = {.name = "bazel",
                                  .title = "Bazel",
                                  .markers =
                                      (const char *const[]){"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", NULL},
                                  .programs = (const char *const[]){"bazelisk", "bazel", NULL},
                                  .example_option = "--override_repository=NAME=/PATH",
                                  .yields = TRUE,
                                  .configure = configure,
                                  .list_tests = list_tests,
                                  .add_build_words = add_build_words,
                                  .test_title = "bazel test",
                                  .result_pattern = "^(?<name>\\S*//\\S+) +(?:PASSED|FLAKY|(?<skipped>SKIPPED)|"
                                                    "(?<failed>FAILED TO BUILD|FAILED|TIMEOUT|NO STATUS|INCOMPLETE))",
                                  .is_self_contained = TRUE,
                                  .add_test_commands = add_test_commands,
                                  .debug_options = (const char *const[]){"--compilation_mode=fastbuild", NULL},
                                  .release_options = (const char *const[]){"--compilation_mode=opt", NULL},
                                  .flag_options = (const char *const[]){"--copt=", "--linkopt=", NULL}};
