#include "tool/project/preset_secrets.h"

#include "tool/base/json.h"
#include "tool/base/secrets.h"
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void add_inherited(const char *text)
{
    Match match;

    for (guint at = 0; pattern_find(PATTERN("\\$p?env\\{(?<name>[^}]+)\\}"), text, strlen(text), at, &match);
         at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");

        secret_add(name, g_getenv(name), SECRET_LOCAL);
    }
}

/* The text around a macro is what the user wrote. After a macro, one that begins with a slash goes on with a path. */
static void add_written(const char *name, const char *value)
{
    g_autofree char *parted = pattern_replace(PATTERN("\\$\\w*\\{[^}]*\\}(?:/[^:;$]*)?"), value, "\n");
    g_auto(GStrv) parts = g_strsplit(parted ? parted : value, "\n", -1);

    for (char **part = parts; *part; part++)
        if (**part)
            secret_add(name, *part, SECRET_LOCAL);
}

static void add_environments(const json_t *presets)
{
    for (gsize i = 0; i < json_array_size(presets); i++) {
        const char *name;
        json_t *value;

        json_object_foreach(json_object_get(json_array_get(presets, i), "environment"), name,
                            value) if (json_is_string(value)) add_written(name, json_string_value(value));
    }
}

static void read_file(const char *directory, const char *name, gboolean own, GPtrArray *seen)
{
    static const char *const kinds[] = {"configurePresets", "buildPresets", "testPresets"};
    g_autofree char *path = g_canonicalize_filename(name, directory);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *text = NULL;

    if (strings_contain(seen, path) || !g_file_get_contents(path, &text, NULL, NULL))
        return;
    strings_add(seen, path);
    add_inherited(text);

    g_autoptr(json_t) file =
        json_loads(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0), 0, NULL);
    const json_t *included = json_object_get(file, "include");
    for (gsize i = 0; own && i < G_N_ELEMENTS(kinds); i++)
        add_environments(json_object_get(file, kinds[i]));
    for (gsize i = 0; i < json_array_size(included); i++)
        if (json_is_string(json_array_get(included, i)))
            read_file(parent, json_string_value(json_array_get(included, i)), own, seen);
}

static void read_directory(const char *root, const char *relative, GPtrArray *seen)
{
    g_autofree char *directory = g_canonicalize_filename(relative, root);

    read_file(directory, "CMakePresets.json", FALSE, seen);
    read_file(directory, "CMakeUserPresets.json", TRUE, seen);
}

void preset_secrets_add(const Config *config, const char *root)
{
    g_autoptr(GPtrArray) seen = strings_new();

    read_directory(root, ".", seen);
    EACH (const Build, build, config->builds)
        if (build->directory)
            read_directory(root, build->directory, seen);
}
