#include "tool/project/preset_files.h"

#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

typedef struct {
    const char *source;
    PresetVisitor visit;
    gpointer data;
    GPtrArray *seen;
    gboolean own;
} Walk;

/* With the macros that CMake allows in an `include`. */
static char *included_path(const Walk *walk, const char *directory, const char *written)
{
    g_autofree char *parent = g_path_get_dirname(walk->source);
    const char *const macros[][2] = {{"${fileDir}", directory},
                                     {"${sourceDir}", walk->source},
                                     {"${sourceParentDir}", parent},
                                     {"${sourceDirName}", text_base_name(walk->source)},
                                     {"${hostSystemName}", "Linux"},
                                     {"${pathListSep}", ":"},
                                     {"${dollar}", "$"}};
    g_autoptr(GString) path = g_string_new(written);
    Match match;

    for (guint at = 0; pattern_find(PATTERN("\\$penv\\{(?<name>[^}]+)\\}"), written, strlen(written), at, &match);
         at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");

        g_string_replace(path, interned("$penv{%s}", name), g_getenv(name) ? g_getenv(name) : "", 0);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(macros); i++)
        g_string_replace(path, macros[i][0], macros[i][1], 0);
    return g_canonicalize_filename(path->str, directory);
}

static void read_file(const Walk *walk, const char *directory, const char *written)
{
    g_autofree char *path = included_path(walk, directory, written);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *text = NULL;

    if (strings_contain(walk->seen, path) || !g_file_get_contents(path, &text, NULL, NULL))
        return;
    strings_add(walk->seen, path);

    g_autoptr(Json) root = answer_parse(text + strcspn(text, "{"), path, NULL);

    walk->visit(&(PresetFile){text, root, walk->own}, walk->data);
    EACH_JSON (include, json_object_get(root, "include"))
        if (json_is_string(include))
            read_file(walk, parent, json_string_value(include));
}

void preset_files_visit(const char *source, PresetVisitor visit, gpointer data)
{
    g_autoptr(GPtrArray) seen = strings_new();

    read_file(&(Walk){source, visit, data, seen, FALSE}, source, "CMakePresets.json");
    read_file(&(Walk){source, visit, data, seen, TRUE}, source, USER_PRESETS);
}
