#include "tool/project/build_info.h"

#include "tool/base/error.h"
#include <string.h>

static void unit_free(gpointer data)
{
    Unit *unit = data;

    g_free(unit->name);
    g_free(unit->goal);
    g_free(unit->file);
    g_ptr_array_unref(unit->sources);
    g_ptr_array_unref(unit->include_directories);
    g_ptr_array_unref(unit->flags);
    g_ptr_array_unref(unit->links);
    g_hash_table_unref(unit->holds);
    g_hash_table_unref(unit->words);
    g_free(unit);
}

GPtrArray *units_new(void)
{
    return g_ptr_array_new_with_free_func(unit_free);
}

Unit *units_add(GPtrArray *units, UnitKind kind, const char *name, const char *goal, const char *file)
{
    Unit *unit = g_new0(Unit, 1);

    *unit = (Unit){.kind = kind,
                   .name = g_strdup(name),
                   .goal = g_strdup(goal),
                   .file = g_strdup(file),
                   .sources = strings_new(),
                   .include_directories = strings_new(),
                   .flags = strings_new(),
                   .links = g_ptr_array_new(),
                   .holds = g_hash_table_new(g_str_hash, g_str_equal),
                   .words = g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(units, unit);
    return unit;
}

void unit_add_flag(Unit *unit, const char *flag, const char *directory)
{
    static const char *const searching[] = {"-I", "-isystem", "-iquote", "-idirafter"};
    const char *previous = unit->flags->len ? unit->flags->pdata[unit->flags->len - 1] : "";

    for (gsize i = 0; i < G_N_ELEMENTS(searching); i++) {
        const char *path = g_str_has_prefix(flag, searching[i]) ? flag + strlen(searching[i]) : "";

        if (g_str_equal(previous, searching[i]))
            path = flag;
        if (*path)
            g_ptr_array_add(unit->include_directories, g_canonicalize_filename(path, directory));
    }
    g_ptr_array_add(unit->flags, g_strdup(flag));
}

GPtrArray *unit_with_libraries(const Unit *unit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *all = g_ptr_array_new();

    g_ptr_array_add(all, (gpointer)unit);
    EACH (const Unit, linking, all)
        EACH (Unit, linked, linking->links)
            if ((linked->kind == UNIT_STATIC_LIBRARY || linked->kind == UNIT_SHARED_LIBRARY) &&
                g_hash_table_add(seen, linked))
                g_ptr_array_add(all, linked);
    return all;
}

static void launch_free(gpointer data)
{
    Launch *launch = data;
    GPtrArray *const arrays[] = {launch->words, launch->env,   launch->set_up, launch->clean_up,
                                 launch->needs, launch->files, launch->after};

    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_free(launch->name);
    g_free(launch->workdir);

    g_free(launch);
}

GPtrArray *launches_new(void)
{
    return g_ptr_array_new_with_free_func(launch_free);
}

Launch *launches_add(GPtrArray *launches, const char *name, const char *workdir)
{
    Launch *launch = g_new0(Launch, 1);

    *launch = (Launch){.name = g_strdup(name),
                       .workdir = g_strdup(workdir),
                       .words = strings_new(),
                       .env = strings_new(),
                       .set_up = g_ptr_array_new(),
                       .clean_up = g_ptr_array_new(),
                       .needs = g_ptr_array_new(),
                       .after = g_ptr_array_new(),
                       .files = strings_new()};
    g_ptr_array_add(launches, launch);
    return launch;
}

static void switch_free(gpointer data)
{
    Switch *option = data;

    g_free(option->name);
    g_free(option->as_it_is);
    g_free(option->flipped);
    g_free(option);
}

GPtrArray *switches_new(void)
{
    return g_ptr_array_new_with_free_func(switch_free);
}

void switches_add(GPtrArray *switches, const char *name, gboolean on, const char *value, const char *other_value)
{
    Switch *option = g_new0(Switch, 1);

    *option = (Switch){g_strdup(name), g_strdup_printf("-D%s=%s", name, value),
                       g_strdup_printf("-D%s=%s", name, other_value), on};
    g_ptr_array_add(switches, option);
}

Json *answer_parse(const char *text, const char *origin, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_error_t problem;
    Json *root = json_loads(valid, 0, &problem);

    if (!root)
        fail(error, STATUS_OUTSIDE_FAILED, "cannot read %s: %s", origin, problem.text);
    return root;
}

Json *answer_load(const char *directory, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *text = NULL;

    if (g_file_get_contents(path, &text, NULL, NULL))
        return answer_parse(text, path, error);
    fail(error, STATUS_OUTSIDE_FAILED, "the build system did not write %s", path);
    return NULL;
}

const char *answer_text(const Json *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

void answer_add_texts(GPtrArray *texts, const Json *array)
{
    EACH_JSON (item, array)
        if (json_is_string(item))
            g_ptr_array_add(texts, g_strdup(json_string_value(item)));
}

const char *path_below(const char *directory, const char *path)
{
    const gsize length = strlen(directory);

    return g_str_has_prefix(path, directory) && strchr("/", path[length]) ? path + length + (path[length] == '/')
                                                                          : NULL;
}

char *path_as_glob(const char *path)
{
    return text_escape(path, "*?[\\");
}
