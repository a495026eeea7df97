#include "tool/model/bisection.h"

Bisection *bisection_new(const Finding *finding, const char *test, const GPtrArray *versions)
{
    Bisection *bisection = g_new0(Bisection, 1);

    *bisection = (Bisection){finding, test, g_array_new(FALSE, FALSE, sizeof(ReleaseResult))};
    EACH (const char, version, versions)
        g_array_append_vals(bisection->releases, &(ReleaseResult){.version = version}, 1);
    return bisection;
}

void bisection_free(Bisection *bisection)
{
    g_array_unref(bisection->releases);
    g_free(bisection);
}

ReleaseResult *bisection_at(const Bisection *bisection, int release)
{
    return &g_array_index(bisection->releases, ReleaseResult, release);
}

/* The first release from `from` on, going by `step`, that has this sight. */
static int find(const Bisection *bisection, int from, int step, ReleaseOutcome outcome)
{
    for (int i = from; i >= 0 && i < (int)bisection->releases->len; i += step)
        if (bisection_at(bisection, i)->outcome == outcome)
            return i;
    return NO_RELEASE;
}

static int middle_of_untried(const Bisection *bisection, int after, int before)
{
    g_autoptr(GArray) untried = g_array_new(FALSE, FALSE, sizeof(int));

    for (int i = after + 1; i < before; i++)
        if (bisection_at(bisection, i)->outcome == RELEASE_UNTRIED)
            g_array_append_val(untried, i);
    return untried->len ? g_array_index(untried, int, untried->len / 2) : NO_RELEASE;
}

static int untried_successor(const Bisection *bisection, int release)
{
    for (int i = release + 1; i < (int)bisection->releases->len; i++)
        if (bisection_at(bisection, i)->outcome < RELEASE_UNCLEAR)
            return bisection_at(bisection, i)->outcome == RELEASE_UNTRIED ? i : NO_RELEASE;
    return NO_RELEASE;
}

Bearing bisection_bearing(const Bisection *bisection)
{
    Bearing bearing = {(int)bisection->releases->len - 1, NO_RELEASE, NO_RELEASE, NO_RELEASE, NO_RELEASE};

    while (bearing.newest != NO_RELEASE && bisection_at(bisection, bearing.newest)->outcome == RELEASE_UNBUILT)
        bearing.newest--;
    if (bearing.newest != NO_RELEASE && bisection_at(bisection, bearing.newest)->outcome == RELEASE_UNTRIED)
        bearing.next = bearing.newest;
    if (bearing.newest == NO_RELEASE || bisection_at(bisection, bearing.newest)->outcome != RELEASE_AFTER)
        return bearing;
    bearing.first = find(bisection, 0, 1, RELEASE_AFTER);
    bearing.previous = find(bisection, bearing.first, -1, RELEASE_BEFORE);
    bearing.relapse = find(bisection, bearing.first, 1, RELEASE_BEFORE);
    bearing.next = middle_of_untried(bisection, bearing.previous, bearing.first);
    if (bearing.next == NO_RELEASE)
        bearing.next = untried_successor(bisection, bearing.first);
    return bearing;
}

const char *bisection_answer(const Bisection *bisection)
{
    const Bearing bearing = bisection_bearing(bisection);

    return bearing.first > 0 && bearing.previous == bearing.first - 1 && bearing.relapse == NO_RELEASE
               ? bisection_at(bisection, bearing.first)->version
               : NULL;
}
