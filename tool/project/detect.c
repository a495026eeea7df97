#include "tool/project/detect.h"

#include "tool/project/systems/system.h"
#include "tool/project/vendored.h"
#include <string.h>

static void detected_free(gpointer detected)
{
    g_free(((Detected *)detected)->directory);
    g_free(detected);
}

static gboolean is_marked(const BuildSystem *system, const char *root, const char *directory)
{
    for (const char *const *marker = system->markers; *marker; marker++) {
        g_autofree char *path = g_build_filename(root, directory ? directory : ".", *marker, NULL);

        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return TRUE;
    }
    return FALSE;
}

static void add_detected(GPtrArray *found, const BuildSystem *system, const char *directory)
{
    g_ptr_array_add(found, g_memdup2(&(Detected){system, g_strdup(directory)}, sizeof(Detected)));
}

static void look_in(const char *root, const char *directory, GPtrArray *found)
{
    for (const BuildSystem *const *system = build_systems; *system; system++)
        if (is_marked(*system, root, directory))
            add_detected(found, *system, directory);
}

static char *marker_text(const BuildSystem *system, const char *root, const char *directory)
{
    g_autofree char *path = g_build_filename(root, directory, *system->markers, NULL);
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* Whether the nearest build file above a directory takes it in. */
static gboolean is_entered(const BuildSystem *system, const char *root, const char *directory)
{
    g_autofree char *name = g_path_get_basename(directory);
    g_autofree char *escaped = pattern_escape(name);
    g_autoptr(Pattern) entering = pattern_new(
        interned("(?im)^[^#\\n]*\\b(?:add_subdirectory|subdir)\\s*\\((?:[^()]*[\\s/\"'])?%s[\\s/\"')]", escaped), NULL);

    for (const char *above = directory; !g_str_equal(above, ".");) {
        g_autofree char *parent = g_path_get_dirname(above);
        g_autofree char *text = marker_text(system, root, above = intern(parent));

        if (text)
            return pattern_in(entering, text);
    }
    return FALSE;
}

static gboolean is_known(const GPtrArray *found, const BuildSystem *system, const char *directory)
{
    EACH (const Detected, detected, found)
        if (detected->system == system && g_strcmp0(detected->directory, directory) == 0)
            return TRUE;
    return FALSE;
}

/* Adds the builds in a directory that are projects of their own. */
static void look_for_projects(const char *root, const char *directory, GPtrArray *found)
{
    for (const BuildSystem *const *system = build_systems; *system; system++) {
        g_autofree char *text = marker_text(*system, root, directory);

        if (text && pattern_in(PATTERN("(?im)^(?:\\xEF\\xBB\\xBF)?\\s*(?:project|module)\\s*\\("), text) &&
            !is_entered(*system, root, directory) && !is_known(found, *system, directory))
            add_detected(found, *system, directory);
    }
}

/* The directories that the files lie in or under, outermost first, interned. */
static GPtrArray *directories_over(const GPtrArray *files)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *directories = g_ptr_array_new();

    EACH (const char, file, files) {
        for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
            const char *directory = interned("%.*s", (int)(slash - file), file);

            if (g_hash_table_add(seen, (gpointer)directory))
                interned_append(directories, directory);
        }
    }
    return directories;
}

guint detect_count_under(const Detected *detected, const GPtrArray *files)
{
    guint count = 0;

    EACH (const char, file, files)
        count += !detected->directory || path_below(detected->directory, file);
    return count;
}

typedef struct {
    const char *root;
    const GPtrArray *files, *directories;
} Surroundings;

/* A system that builds the tests has its files among them. Its own may be the ones with findings. */
static int nearness(const Detected *detected, const Surroundings *around)
{
    gboolean is_near = FALSE;
    gboolean has_findings = FALSE;

    EACH (const char, directory, around->directories)
        is_near |= is_marked(detected->system, around->root, directory);
    EACH (const char, file, around->files)
        has_findings |= g_str_has_suffix(file, *detected->system->markers);
    return (detect_count_under(detected, around->files) > 0) * 8 + !detected->system->yields * 4 + has_findings * 2 +
           is_near;
}

static int compare_nearness(gconstpointer a, gconstpointer b, gpointer around)
{
    return nearness(*(const Detected *const *)b, around) - nearness(*(const Detected *const *)a, around);
}

GPtrArray *detect_all(const char *root, const GPtrArray *files)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(detected_free);
    g_autoptr(GPtrArray) names = strings_new();
    g_autoptr(GPtrArray) directories = directories_over(files);

    look_in(root, NULL, found);

    g_autoptr(GDir) directory = found->len ? NULL : g_dir_open(root, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (*name != '.' && !vendored_is_usual_name(name))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, strings_compare);
    EACH (const char, name, names)
        look_in(root, name, found);
    EACH (const char, over, directories)
        look_for_projects(root, over, found);
    g_ptr_array_sort_with_data(found, compare_nearness, &(Surroundings){root, files, directories});
    return found;
}

const char *detect_title(const Detected *detected)
{
    return detected->directory ? interned("%s in %s", detected->system->title, detected->directory)
                               : intern(detected->system->title);
}

char *detect_lines(const Detected *detected, const char *name, const GPtrArray *options, const char *preset,
                   const char *indent)
{
    g_autofree char *next = g_strconcat("\n", indent, NULL);
    GString *out = g_string_new(NULL);

    g_string_printf(out, "builds:\n  - name: %s\n    system: %s", name, detected->system->name);
    if (detected->directory)
        yaml_append_quoted(out, "\n    directory: ", detected->directory);
    if (preset)
        yaml_append_quoted(out, "\n    preset: ", preset);
    for (guint i = 0; options && i < options->len; i++)
        yaml_append_quoted(out, i ? ", " : "\n    options: [", options->pdata[i]);
    if (options && options->len)
        g_string_append_c(out, ']');
    g_string_replace(out, "\n", next, 0);
    return g_string_free(g_string_prepend(out, indent), FALSE);
}

gboolean detect_fail(GError **error)
{
    g_autoptr(GString) markers = g_string_new(NULL);

    for (const BuildSystem *const *system = build_systems; *system; system++)
        g_string_append_printf(markers, "%s%s", !markers->len ? "" : system[1] ? ", " : " or ", *(*system)->markers);
    return fail(error, STATUS_BAD_INPUT,
                "found no build system: the commit has no %s, and no " CONFIG_NAME " says how tests are built\n"
                "  help: `unskip init` writes one to start from, with lines such as these:\n"
                "    builds:\n"
                "      - name: " DEFAULT_BUILD "\n"
                "        command: make BUILD=\"$UNSKIP_BUILD_DIR\"\n"
                "    suites:\n"
                "      - {name: unit, runner: gtest, command: [unit_tests]}",
                markers->str);
}

static int merit(const Detected *detected, gboolean preset)
{
    return (preset && detected->system->has_presets) * 2 + (system_program(detected->system) != NULL);
}

const Detected *detect_likeliest(const GPtrArray *detected, gboolean preset)
{
    const Detected *best = NULL;

    EACH (const Detected, one, detected)
        if (!best || merit(one, preset) > merit(best, preset))
            best = one;
    return best;
}
