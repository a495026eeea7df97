#include "tool/sweep/backend_summary.h"

#include "tool/base/text.h"
#include <string.h>

enum { MOST_NAMED = 6, LONGEST_SIGN = 200 };

/* The tests of one fixture, which is what picks a backend. */
typedef struct {
    const char *name, *sign;
    guint ran, down;
} Group;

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
        group->sign = group->sign ? group->sign : result->backend_down;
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

BackendSummary backend_summary(const HwJob *whole)
{
    g_autoptr(GArray) groups = groups_of(whole);
    g_autoptr(GPtrArray) loaded = hw_job_loaded(whole);
    g_autofree char *libraries = loaded && loaded->len ? strings_join(loaded, ", ") : NULL;
    g_autoptr(GPtrArray) sound = g_ptr_array_new();
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    const char *sign = NULL;
    guint ran = 0;
    guint down = 0;
    BackendSummary report = {0};

    /* A few tests may ask for a missing backend on purpose. */
    EACH_IN (const Group, group, groups) {
        const gboolean lacks_backend = 2 * group->down >= group->ran;

        interned_append(lacks_backend ? lacking : sound, group->name);
        ran += lacks_backend ? 0 : group->ran - group->down;
        down += lacks_backend ? group->down : 0;
        sign = lacks_backend && !sign ? group->sign : sign;
    }

    g_autofree char *line = text_line(sign ? sign : whole->stray_sign ? whole->stray_sign : "", LONGEST_SIGN);
    if (ran && (sign || !whole->stray_sign))
        report.ran = libraries ? interned("%s ran, and loaded %s", count_of(ran, sound), libraries)
                               : interned("%s ran, and none says that a backend did not start", count_of(ran, sound));
    if (*line)
        report.down = down ? interned("%s ran without their backend: %s", count_of(down, lacking), line)
                           : interned("outside its tests, the program says: %s", line);
    return report;
}
