#include "tool/project/preset_secrets.h"

#include "tool/base/secrets.h"
#include "tool/project/preset_files.h"
#include <string.h>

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

static void add_secrets(const PresetFile *file, G_GNUC_UNUSED gpointer data)
{
    static const char *const kinds[] = {"configurePresets", "buildPresets", "testPresets"};

    add_inherited(file->text);
    for (gsize i = 0; file->own && i < G_N_ELEMENTS(kinds); i++)
        add_environments(json_object_get(file->root, kinds[i]));
}

void preset_secrets_add(const Config *config, const char *root)
{
    g_autofree char *top = g_canonicalize_filename(".", root);

    preset_files_visit(top, add_secrets, NULL);
    EACH (const Build, build, config->builds) {
        g_autofree char *directory = build->directory ? g_canonicalize_filename(build->directory, root) : NULL;

        if (directory)
            preset_files_visit(directory, add_secrets, NULL);
    }
}
