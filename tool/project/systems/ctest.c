#include "tool/project/systems/ctest.h"

#include <string.h>

#define NOT_BUILT "_NOT_BUILT"

/* CTest leaves out the command of a test whose program is not built. So it is given this file, which puts a program
 * that does exist before each command, and to which the build's own directories are added. */
static const char PREFIXING_FILE[] = "function(add_test)\n"
                                     "  set(words \"\")\n"
                                     "  math(EXPR last \"${ARGC} - 1\")\n"
                                     "  foreach(i RANGE 1 ${last})\n"
                                     "    string(APPEND words \" \\\"\\${ARGV${i}}\\\"\")\n"
                                     "  endforeach()\n"
                                     "  cmake_language(EVAL CODE \"_add_test(\\\"\\${ARGV0}\\\" /bin/sh ${words})\")\n"
                                     "endfunction()\n";

/* CMake 4.4's discover_tests runs its program whenever CTest starts, and CTest stops if that is not there. So for one
 * of the programs in `unskip_unbuilt`, a single test takes its place. The others get a word before their commands too.
 */
#define UNDISCOVERED "unskip" NOT_BUILT
static const char DISCOVERING_FILE[] =
    "function(discover_tests)\n"
    "  set(words \"\")\n"
    "  math(EXPR last \"${ARGC} - 1\")\n"
    "  foreach(i RANGE 1 ${last})\n"
    "    list(FIND unskip_unbuilt \"${ARGV${i}}\" at)\n"
    "    if(at GREATER -1)\n"
    "      add_test(" UNDISCOVERED " \"${ARGV${i}}\")\n"
    "      return()\n"
    "    endif()\n"
    "    string(APPEND words \" \\\"\\${ARGV${i}}\\\"\")\n"
    "  endforeach()\n"
    "  cmake_language(EVAL CODE \"_discover_tests(COMMAND /usr/bin/env ${words})\")\n"
    "endfunction()\n";

/* The tests as CTest lists them, and their launches in the same order. */
typedef struct {
    const Json *tests;
    GPtrArray *launches;
    GArray *steps; /* guint: those that set up or clean up a fixture */
} Listing;

static const Json *property(const Json *test, const char *name)
{
    EACH_JSON (item, json_object_get(test, "properties"))
        if (g_str_equal(answer_text(item, "name"), name))
            return json_object_get(item, "value");
    return NULL;
}

static char *joined(const char *first, const char *separator, const char *second)
{
    return g_strconcat(first, *first && *second ? separator : "", second, NULL);
}

/* The value after one operation of ENVIRONMENT_MODIFICATION; NULL leaves the variable as the test inherits it. */
static char *modified(const char *operation, const char *old, const char *operand)
{
    const char *separator = g_str_has_prefix(operation, "path_list")    ? ":"
                            : g_str_has_prefix(operation, "cmake_list") ? ";"
                                                                        : "";

    if (g_str_has_suffix(operation, "_append"))
        return joined(old, separator, operand);
    if (g_str_has_suffix(operation, "_prepend"))
        return joined(operand, separator, old);
    return g_str_equal(operation, "set") ? g_strdup(operand) : NULL;
}

static char **modify(const Project *project, char **env, const char *change)
{
    g_auto(GStrv) sides = g_strsplit(change, "=", 2);
    g_auto(GStrv) action = g_strv_length(sides) == 2 ? g_strsplit(sides[1], ":", 2) : NULL;

    if (!action || g_strv_length(action) != 2)
        return env;

    const char *own = g_environ_getenv(env, sides[0]);
    const char *old = own ? own : g_environ_getenv(project->env, sides[0]);
    g_autofree char *value = modified(action[0], old ? old : "", action[1]);
    return value ? g_environ_setenv(env, sides[0], value, TRUE) : g_environ_unsetenv(env, sides[0]);
}

static void read_environment(const Project *project, Launch *launch, const Json *test)
{
    g_autoptr(GPtrArray) pairs = strings_new();
    g_autoptr(GPtrArray) changes = strings_new();
    g_auto(GStrv) env = g_new0(char *, 1);

    answer_add_texts(pairs, property(test, "ENVIRONMENT"));
    answer_add_texts(changes, property(test, "ENVIRONMENT_MODIFICATION"));
    EACH (const char, pair, pairs) {
        g_auto(GStrv) sides = g_strsplit(pair, "=", 2);

        if (g_strv_length(sides) == 2)
            env = g_environ_setenv(env, sides[0], sides[1], TRUE);
    }
    EACH (const char, change, changes)
        env = modify(project, env, change);
    for (char **pair = env; *pair; pair++)
        hw_add_words(launch->env, *pair, NULL);
}

/* `add_test(name program)` leaves a bare name, and gtest_discover_tests leaves PROGRAM_NOT_BUILT until the build. */
static void read_bare_name(const Project *project, Launch *launch)
{
    const char *word = launch->words->pdata[0];

    EACH (const Unit, unit, project->units) {
        if (unit->kind != UNIT_PROGRAM || !unit->file)
            continue;
        if (g_str_has_prefix(word, unit->name) && g_str_has_prefix(word + strlen(unit->name), NOT_BUILT)) {
            launch->program = unit;
            launch->pending = TRUE;
        } else if (g_str_equal(word, strrchr(unit->file, '/') + 1)) {
            g_free(launch->words->pdata[0]);
            launch->words->pdata[0] = g_strdup(unit->file);
            return;
        }
    }
}

/* `cmake -E copy PROGRAM ...` and the like name a program without running it. */
static gboolean is_file_command(const GPtrArray *words)
{
    static const char *const running[] = {"env", "chdir", "time", NULL};

    return words->len > 2 && g_str_has_suffix(words->pdata[0], "cmake") && g_str_equal(words->pdata[1], "-E") &&
           !g_strv_contains(running, words->pdata[2]);
}

static void read_test(const Project *project, Listing *listing, const Json *test)
{
    const char *workdir = json_string_value(property(test, "WORKING_DIRECTORY"));
    g_autofree char *absolute = g_canonicalize_filename(workdir ? workdir : ".", project->directory);
    Launch *launch = launches_add(listing->launches, answer_text(test, "name"), absolute);
    const gboolean is_step = property(test, "FIXTURES_SETUP") || property(test, "FIXTURES_CLEANUP");
    const gboolean disabled = json_is_true(property(test, "DISABLED"));
    const guint index = listing->launches->len - 1;

    answer_add_texts(launch->words, json_object_get(test, "command"));
    if (launch->words->len)
        g_ptr_array_remove_index(launch->words, 0);
    if (launch->words->len && !strchr(launch->words->pdata[0], '/'))
        read_bare_name(project, launch);
    read_environment(project, launch, test);
    launch->timeout = json_number_value(property(test, "TIMEOUT"));
    launch->is_required = g_str_equal(launch->name, UNDISCOVERED);
    launch->pending |= launch->is_required;
    launch->last_resort = disabled || is_step;
    launch->foreign = json_is_true(property(test, "WILL_FAIL")) || is_file_command(launch->words);
    launch->excluded = (disabled || json_is_true(property(test, "WILL_FAIL"))) && launch->words->len;
    if (is_step && !disabled && launch->words->len)
        g_array_append_val(listing->steps, index);
}

static gboolean names_any(const Json *names, const GPtrArray *wanted)
{
    EACH_JSON (name, names)
        if (json_is_string(name) && strings_contain(wanted, json_string_value(name)))
            return TRUE;
    return FALSE;
}

/* The fixtures that a test requires, with those that their steps require. */
static GPtrArray *fixtures_of(const Listing *listing, const Json *test)
{
    GPtrArray *fixtures = strings_new();

    answer_add_texts(fixtures, property(test, "FIXTURES_REQUIRED"));
    for (guint known = 0; known < fixtures->len;) {
        known = fixtures->len;
        for (guint i = 0; i < listing->steps->len; i++) {
            const Json *step = json_array_get(listing->tests, g_array_index(listing->steps, guint, i));

            if (!names_any(property(step, "FIXTURES_SETUP"), fixtures) &&
                !names_any(property(step, "FIXTURES_CLEANUP"), fixtures))
                continue;
            EACH_JSON (name, property(step, "FIXTURES_REQUIRED"))
                if (json_is_string(name))
                    strings_add(fixtures, json_string_value(name));
        }
    }
    return fixtures;
}

/* Adds the steps whose `role` property names one of the fixtures, each after those that it depends on. CTest has put
 * what fixtures imply into DEPENDS, and has refused any cycle. */
static void add_steps(const Listing *listing, const GPtrArray *fixtures, const char *role, GPtrArray *ordered)
{
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (guint i = 0; i < listing->steps->len; i++) {
        const guint index = g_array_index(listing->steps, guint, i);

        if (names_any(property(json_array_get(listing->tests, index), role), fixtures)) {
            g_array_append_val(waiting, index);
            g_ptr_array_add(names, ((Launch *)listing->launches->pdata[index])->name);
        }
    }
    while (waiting->len) {
        guint next = 0;

        while (
            next + 1 < waiting->len &&
            names_any(property(json_array_get(listing->tests, g_array_index(waiting, guint, next)), "DEPENDS"), names))
            next++;
        g_ptr_array_add(ordered, listing->launches->pdata[g_array_index(waiting, guint, next)]);
        g_array_remove_index(waiting, next);
        g_ptr_array_remove_index(names, next);
    }
}

static void add_dependencies(const Listing *listing, GHashTable *positions, Launch *launch, guint position)
{
    EACH_JSON (name, property(json_array_get(listing->tests, position), "DEPENDS")) {
        const guint other = GPOINTER_TO_UINT(g_hash_table_lookup(positions, json_string_value(name)));

        if (!other || g_ptr_array_find(launch->after, listing->launches->pdata[other - 1], NULL))
            continue;
        g_ptr_array_add(launch->after, listing->launches->pdata[other - 1]);
        add_dependencies(listing, positions, launch, other - 1);
    }
}

/* Makes a directory from which CTest runs the project's tests. Its file has `before` and `after` around them. */
static char *write_entry(const Project *project, const char *name, const char *before, const char *after,
                         GError **error)
{
    g_autofree char *directory = g_build_filename(project->workspace->directories.scratch, ".ctest", name, NULL);
    g_autofree char *file = g_build_filename(directory, "CTestTestfile.cmake", NULL);
    g_autoptr(GString) script = g_string_new(before);

    EACH (const char, root, project->test_roots)
        g_string_append_printf(script, "subdirs([====[%s]====])\n", root);
    g_string_append(script, after);
    g_mkdir_with_parents(directory, 0777);
    return g_file_set_contents(file, script->str, -1, error) ? g_steal_pointer(&directory) : NULL;
}

static void add_configuration(const Project *project, GPtrArray *words)
{
    if (*project->configuration)
        hw_add_words(words, "-C", project->configuration, NULL);
}

static char *listing_script(const Project *project)
{
    GString *script = g_string_new(PREFIXING_FILE);

    g_string_append_printf(script, "%sset(unskip_unbuilt", DISCOVERING_FILE);
    EACH (const Unit, unit, project->units)
        if (unit->kind == UNIT_PROGRAM && unit->file && !g_file_test(unit->file, G_FILE_TEST_EXISTS))
            g_string_append_printf(script, " [====[%s]====]", unit->file);
    return g_string_free(g_string_append(script, ")\n"), FALSE);
}

static Json *ask(const Project *project, GError **error)
{
    g_autofree char *script = listing_script(project);
    g_autofree char *directory = write_entry(project, "listing", script, "", error);
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GString) answer = g_string_new(NULL);

    hw_add_words(words, "ctest", "--show-only=json-v1", NULL);
    add_configuration(project, words);
    if (!directory ||
        !project_run_step(
            project,
            &(BuildStep){.doing = "listing the tests of", .words = words, .directory = directory, .answer = answer},
            error))
        return NULL;

    /* Listing tests at this point, gtest_discover_tests may print before the answer. */
    const char *start = *answer->str == '{' ? answer->str : strstr(answer->str, "\n{");
    return answer_parse(start ? start : answer->str, "CTest's list of tests", error);
}

GPtrArray *ctest_list_tests(Project *project, G_GNUC_UNUSED gboolean built, GError **error)
{
    g_autoptr(Json) root = ask(project, error);
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(guint));

    if (!root)
        return NULL;

    Listing listing = {json_object_get(root, "tests"), launches_new(), steps};
    EACH_JSON (test, listing.tests)
        read_test(project, &listing, test);
    EACH (Launch, launch, listing.launches)
        g_hash_table_insert(positions, launch->name, GUINT_TO_POINTER(launch_index + 1));
    EACH (Launch, launch, listing.launches) {
        g_autoptr(GPtrArray) fixtures = fixtures_of(&listing, json_array_get(listing.tests, launch_index));

        add_dependencies(&listing, positions, launch, launch_index);
        add_steps(&listing, fixtures, "FIXTURES_SETUP", launch->set_up);
        add_steps(&listing, fixtures, "FIXTURES_CLEANUP", launch->clean_up);
    }
    return listing.launches;
}

/* Adds the option that chooses names from `first` on, as many as CTest's expressions hold, and gives the next. */
static guint add_choice(const GPtrArray *names, guint first, GPtrArray *words)
{
    enum { LONGEST_EXPRESSION = 12000 };
    g_autoptr(GString) expression = g_string_new(NULL);

    for (; first < names->len && expression->len < LONGEST_EXPRESSION; first++) {
        g_autofree char *name = text_escape(names->pdata[first], "\\^$.|?*+()[]");

        g_string_append_printf(expression, "%s%s", expression->len ? "|" : "^(", name);
    }
    hw_add_words(words, "-R", g_string_append(expression, ")$")->str, NULL);
    return first;
}

char *ctest_add_trial_words(const Project *project, const Launch *launch, GPtrArray *words)
{
    g_autoptr(GPtrArray) names = strings_new();
    g_autofree char *program = g_find_program_in_path("ctest");

    hw_add_words(names, launch->name, NULL);
    EACH (const Launch, other, launch->after)
        hw_add_words(names, other->name, NULL);
    hw_add_words(words, program ? program : "ctest", "--output-on-failure", "-j", "1", NULL);
    add_configuration(project, words);
    add_choice(names, 0, words);
    return write_entry(
        project, text_digest(interned("%s %s", project->build->name, launch->name)), "",
        interned("set_tests_properties([====[%s]====] PROPERTIES DISABLED FALSE WILL_FAIL FALSE)\n", launch->name),
        NULL);
}

void ctest_add_test_commands(const Project *project, const ProjectCheck *check, const GPtrArray *names, guint jobs,
                             GPtrArray *commands)
{
    EACH (const char, root, project->test_roots) {
        guint next = 0;

        do {
            GPtrArray *words = strings_new();

            if (check->test_preset)
                hw_add_words(words, "ctest", "--preset", check->test_preset, "--test-dir", root, NULL);
            else
                hw_add_words(words, "cmake", "-E", "chdir", root, "ctest", NULL);
            hw_add_words(words, "--output-on-failure", "--no-tests=ignore", "-j", interned("%u", jobs), NULL);
            add_configuration(project, words);
            next = names ? add_choice(names, next, words) : 0;
            g_ptr_array_add(commands, words);
        } while (names && next < names->len);
    }
}
