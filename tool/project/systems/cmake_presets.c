/* A project's test presets. CTest says which ones hold on this machine, and their files what they are for. */
#include "tool/project/systems/ctest.h"

#include "tool/project/preset_files.h"

static void add_by_name(const PresetFile *file, gpointer presets)
{
    EACH_JSON (preset, json_object_get(file->root, "testPresets"))
        json_object_set(presets, answer_text(preset, "name"), (Json *)preset);
}

/* A preset's own value, or else that of the first parent that has one. `inner` is a key within that, or NULL. */
static const Json *inherited(const Json *presets, const char *name, const char *key, const char *inner)
{
    const Json *preset = name ? json_object_get(presets, name) : NULL;
    const Json *parents = json_object_get(preset, "inherits");
    const Json *value = inner ? json_object_get(json_object_get(preset, key), inner) : json_object_get(preset, key);

    if (!value && json_is_string(parents))
        return inherited(presets, json_string_value(parents), key, inner);
    EACH_JSON (parent, parents)
        value = value ? value : inherited(presets, json_string_value(parent), key, inner);
    return value;
}

void cmake_add_test_presets(const Project *project, GArray *found)
{
    g_autofree char *own = g_build_filename(project->source, "CMakePresets.json", NULL);
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(Json) presets = json_object();
    Match match;

    hw_add_words(words, "ctest", "--list-presets", NULL);
    if ((!project->preset && !g_file_test(own, G_FILE_TEST_EXISTS)) ||
        !project_run(project, "listing the presets of", words, answer, NULL))
        return;
    preset_files_visit(project->source, add_by_name, presets);
    for (guint at = 0; pattern_find(PATTERN("(?m)^  \"(?<name>[^\"]+)\""), answer->str, answer->len, at, &match);
         at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");
        const char *configuration = json_string_value(inherited(presets, name, "configuration", NULL));
        const TestPreset preset = {intern(name),
                                   intern(json_string_value(inherited(presets, name, "configurePreset", NULL))),
                                   intern(configuration ? configuration : ""),
                                   (guint)json_integer_value(inherited(presets, name, "execution", "jobs"))};

        if (preset.configure)
            g_array_append_val(found, preset);
    }
}
