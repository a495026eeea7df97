#include "tool/project/detect.h"

#include "tool/project/systems/system.h"
#include "tool/project/vendored.h"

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

static void look_in(const char *root, const char *directory, GPtrArray *found)
{
    for (const BuildSystem *const *system = build_systems; *system; system++) {
        if (!is_marked(*system, root, directory))
            continue;

        Detected *detected = g_new0(Detected, 1);
        *detected = (Detected){*system, g_strdup(directory)};
        g_ptr_array_add(found, detected);
    }
}

GPtrArray *detect_all(const char *root)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(detected_free);
    g_autoptr(GPtrArray) names = strings_new();

    look_in(root, NULL, found);

    g_autoptr(GDir) directory = found->len ? NULL : g_dir_open(root, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (*name != '.' && !vendored_is_usual_name(name))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, strings_compare);
    EACH (const char, name, names)
        look_in(root, name, found);
    return found;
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

static void fail_with_none(GError **error)
{
    g_autoptr(GString) markers = g_string_new(NULL);

    for (const BuildSystem *const *system = build_systems; *system; system++)
        g_string_append_printf(markers, "%s%s", !markers->len ? "" : system[1] ? ", " : " or ", *(*system)->markers);
    fail(error, STATUS_BAD_INPUT,
         "found no build system: the commit has no %s, and no " CONFIG_NAME " says how tests are built\n"
         "  help: `unskip init` writes one to start from, with lines such as these:\n"
         "    builds:\n"
         "      - name: " DEFAULT_BUILD "\n"
         "        command: make BUILD=\"$UNSKIP_BUILD_DIR\"\n"
         "    suites:\n"
         "      - {name: unit, runner: gtest, command: [unit_tests]}",
         markers->str);
}

static void fail_with_several(const GPtrArray *choices, GError **error)
{
    g_autofree char *lines = detect_lines(choices->pdata[0], DEFAULT_BUILD, NULL, NULL, "    ");
    g_autoptr(GString) names = g_string_new(NULL);

    EACH (const Detected, detected, choices)
        g_string_append_printf(names, "%s%s%s%s", detected_index ? " and " : "", detected->system->title,
                               detected->directory ? " in " : "", detected->directory ? detected->directory : "");
    fail(error, STATUS_BAD_INPUT,
         "found more than one build system: %s\n"
         "  help: say in " CONFIG_NAME " which builds the tests; `unskip init` writes these lines:\n%s",
         names->str, lines);
}

static int merit(const Detected *detected, gboolean preset)
{
    return (preset && detected->system->has_presets) * 4 + (system_program(detected->system) != NULL) * 2 +
           !detected->system->yields;
}

const Detected *detect_choose(const GPtrArray *detected, gboolean preset, GError **error)
{
    g_autoptr(GPtrArray) best = g_ptr_array_new();

    EACH (Detected, one, detected) {
        const int lead = best->len ? merit(one, preset) - merit(best->pdata[0], preset) : 0;

        if (lead > 0)
            g_ptr_array_set_size(best, 0);
        if (lead >= 0)
            g_ptr_array_add(best, one);
    }
    if (best->len == 1)
        return best->pdata[0];
    if (best->len)
        fail_with_several(best, error);
    else
        fail_with_none(error);
    return NULL;
}
