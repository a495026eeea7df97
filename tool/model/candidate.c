#include "tool/model/candidate.h"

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

Candidate *candidate_new(const Finding *finding)
{
    Candidate *candidate = g_new0(Candidate, 1);

    *candidate = (Candidate){.finding = finding,
                             .cells = g_ptr_array_new(),
                             .places = g_array_new(FALSE, FALSE, sizeof(Place)),
                             .included = strings_new(),
                             .excluded = strings_new(),
                             .names = g_ptr_array_new(),
                             .masks = g_ptr_array_new(),
                             .declared = g_array_new(FALSE, FALSE, sizeof(Lines)),
                             .reach = g_ptr_array_new(),
                             .users = g_array_new(FALSE, FALSE, sizeof(User)),
                             .renames = g_ptr_array_new(),
                             .returns_to = g_ptr_array_new(),
                             .defaults = {.written = NAN, .helper = NAN},
                             .limits = {.conditions = g_array_new(FALSE, FALSE, sizeof(Condition)),
                                        .macros = g_array_new(FALSE, FALSE, sizeof(SkipMacro))},
                             .lines = g_array_new(FALSE, FALSE, sizeof(Lines))};
    g_array_set_clear_func(candidate->users, user_clear);
    return candidate;
}

void candidate_free(Candidate *candidate)
{
    GPtrArray *const lists[] = {candidate->cells, candidate->included, candidate->excluded, candidate->names,
                                candidate->masks, candidate->reach,    candidate->renames,  candidate->returns_to};

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_array_unref(candidate->places);
    g_array_unref(candidate->declared);
    g_array_unref(candidate->users);
    g_array_unref(candidate->lines);
    g_array_unref(candidate->limits.conditions);
    g_array_unref(candidate->limits.macros);
    g_free(candidate);
}

void candidate_add_place(Candidate *candidate, const char *label, const char *what)
{
    g_array_append_vals(candidate->places, &(Place){label, what}, 1);
}

void candidate_obstruct(Candidate *candidate, Obligation obligation, const char *reason, const char *next)
{
    if (!candidate->obstacle.reason)
        candidate->obstacle = (Claim){obligation, STATE_OPEN, intern(reason), intern(next)};
}

gboolean candidate_is_tried(const Candidate *candidate)
{
    return !candidate->held && !candidate->obstacle.reason;
}

gboolean candidate_has_value(const Candidate *candidate)
{
    return candidate->finding->value != NULL;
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
