#include "tool/sweep/backend_summary.h"

#include "tool/base/text.h"
#include <string.h>

enum { MOST_NAMED = 6, LONGEST_SIGN = 200 };

/* The tests of one fixture, which is what picks a backend. */
typedef struct {
    const char *name, *sign;
    guint ran, down;
} Group;

static const char *shortened(const char *sign)
{
    g_autofree char *line = sign ? text_line(sign, LONGEST_SIGN) : NULL;

    return intern(line);
}

static GArray *groups_of(const HwJob *whole)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(whole->results), (GCompareFunc)strcmp);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));

    for (const GList *link = names; link; link = link->next) {
        const char *test = link->data;
        const HwResult *result = g_hash_table_lookup(whole->results, test);
        const char *name = interned("%.*s", (int)strcspn(test, "."), test);

        if (result->outcome != HW_PASSED && result->outcome != HW_FAILED)
            continue;
        if (!groups->len || g_array_index(groups, Group, groups->len - 1).name != name)
            g_array_append_vals(groups, &(Group){.name = name}, 1);

        Group *group = &g_array_index(groups, Group, groups->len - 1);
        group->ran++;
        group->down += result->backend_down != NULL;
        group->sign = group->sign ? group->sign : shortened(result->backend_down);
    }
    return groups;
}

/* "3 tests of A, B". */
static const char *count_of(guint tests, GPtrArray *groups)
{
    const guint all = groups->len;

    g_ptr_array_set_size(groups, (int)MIN(all, MOST_NAMED));

    g_autofree char *names = strings_join(groups, ", ");
    return interned("%u test%s of %s%s", tests, plural(tests), names,
                    all > groups->len ? interned(" and %u more", all - groups->len) : "");
}

/* A few tests may ask for a missing backend on purpose. */
static gboolean lacks_backend(const Group *group)
{
    return 2 * group->down >= group->ran;
}

/* The tests of the groups that lack their backend by this sign, or with NULL of those that have it. NULL if none do. */
static const char *tests_with(const GArray *groups, const char *sign)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint tests = 0;

    EACH_IN (const Group, group, groups) {
        if ((lacks_backend(group) ? group->sign : NULL) != sign)
            continue;
        interned_append(names, group->name);
        tests += sign ? group->down : group->ran - group->down;
    }
    return tests ? count_of(tests, names) : NULL;
}

BackendSummary backend_summary(const HwJob *whole)
{
    g_autoptr(GArray) groups = groups_of(whole);
    g_autoptr(GPtrArray) loaded = hw_job_loaded(whole);
    g_autofree char *libraries = loaded && loaded->len ? strings_join(loaded, ", ") : NULL;
    const char *sound = tests_with(groups, NULL);
    BackendSummary report = {.down = g_ptr_array_new()};

    EACH_IN (const Group, group, groups)
        if (lacks_backend(group))
            interned_add(report.down,
                         interned("%s ran without their backend: %s", tests_with(groups, group->sign), group->sign));
    if (whole->stray_sign && !report.down->len)
        interned_append(report.down, interned("outside its tests, the program says: %s", shortened(whole->stray_sign)));
    else if (sound && libraries)
        report.ran = interned("%s ran, and loaded %s", sound, libraries);
    else if (sound)
        report.ran = interned("%s ran, and none says that a backend did not start", sound);
    return report;
}
