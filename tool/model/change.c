#include "tool/model/change.h"

#include <math.h>
#include <string.h>

static void user_clear(gpointer data)
{
    User *user = data;

    g_ptr_array_unref(user->names);
    g_array_unref(user->calls);
    g_array_unref(user->guards);
}

const char *cell_name(const char *target, const char *suite)
{
    return interned("%s %s", target, suite);
}

Change *change_new(const char *id)
{
    Change *change = g_new0(Change, 1);

    *change = (Change){.id = intern(id),
                       .lines = g_array_new(FALSE, FALSE, sizeof(Lines)),
                       .cells = g_ptr_array_new(),
                       .scope = {.places = g_array_new(FALSE, FALSE, sizeof(Place)),
                                 .platforms = strings_new(),
                                 .included = strings_new(),
                                 .excluded = strings_new()},
                       .tests = {.names = g_ptr_array_new(),
                                 .masks = g_ptr_array_new(),
                                 .declared = g_array_new(FALSE, FALSE, sizeof(Lines)),
                                 .reach = g_ptr_array_new(),
                                 .users = g_array_new(FALSE, FALSE, sizeof(User))},
                       .method = {.renames = g_ptr_array_new(),
                                  .number = NAN,
                                  .defaults = {.written = NAN, .helper = NAN},
                                  .returns_to = g_ptr_array_new()},
                       .narrowing = {.conditions = g_array_new(FALSE, FALSE, sizeof(Condition)),
                                     .macros = g_array_new(FALSE, FALSE, sizeof(SkipMacro))}};
    g_array_set_clear_func(change->tests.users, user_clear);
    return change;
}

Change *change_for(const Finding *finding)
{
    Change *change = change_new(finding->id);

    change->finding = finding;
    change->file = intern(finding->file);
    change->says_flaky = finding->says_flaky;
    change->method.value = intern(finding->value);
    change->method.number = finding->number;
    EACH (const char, platform, finding->platforms)
        strings_add(change->scope.platforms, platform);
    return change;
}

void change_free(Change *change)
{
    GPtrArray *const lists[] = {change->cells,          change->scope.platforms, change->scope.included,
                                change->scope.excluded, change->tests.names,     change->tests.masks,
                                change->tests.reach,    change->method.renames,  change->method.returns_to};

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_array_unref(change->scope.places);
    g_array_unref(change->tests.declared);
    g_array_unref(change->tests.users);
    g_array_unref(change->lines);
    g_array_unref(change->narrowing.conditions);
    g_array_unref(change->narrowing.macros);
    g_free(change);
}

void change_add_place(Change *change, const char *label, const char *what)
{
    g_array_append_vals(change->scope.places, &(Place){label, what}, 1);
}

void change_obstruct(Change *change, Obligation obligation, const char *reason, const char *next)
{
    if (!change->obstacle.reason)
        change->obstacle = (Claim){obligation, STATE_OPEN, intern(reason), intern(next)};
}

gboolean change_is_tried(const Change *change)
{
    return !change->held && !change->obstacle.reason;
}

gboolean change_has_value(const Change *change)
{
    return change->method.value != NULL;
}

gboolean change_may_be_flaky(const Change *change)
{
    return change->says_flaky || change->was_flaky;
}

static gboolean ends_with_path(const char *path, const char *ending)
{
    const gsize before = strlen(path) - strlen(ending);

    return g_str_has_suffix(path, ending) && (!before || path[before - 1] == '/');
}

gboolean lines_hold(const Lines *lines, const char *file, guint line)
{
    if (line < lines->first || line > lines->last)
        return FALSE;
    while (g_str_has_prefix(file, "./") || g_str_has_prefix(file, "../"))
        file = strchr(file, '/') + 1;
    return ends_with_path(file, lines->file) || ends_with_path(lines->file, file);
}
