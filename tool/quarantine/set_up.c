/* Tells a broken set-up from an SDK that has broken some tests. A quarantine would hide the former. */
#include "tool/base/error.h"
#include "tool/quarantine/triage.h"
#include <string.h>

/* So many failures at least are needed to say anything of a target, and of a part of one. */
enum { FEWEST_OF_A_TARGET = 3, FEWEST_OF_A_PART = 5 };

typedef struct {
    const char *what;
    guint fewest, failing, all;
    const SeenTest *example;
} Group;

/* A fixture that is named for a backend, such as QnnHTPBackendTests; or NULL. */
static const char *backend_of(const SeenTest *seen)
{
    const char *suite = seen->is_model || !strchr(seen->test, '.') ? "" : suite_of(seen->test);

    return pattern_in(PATTERN("(?i:backend|provider|delegate)|(?:[CGN]PU|HTP|DSP|CUDA|NNAPI|[CGN]pu|Htp|Dsp|Cuda|"
                              "Vulkan|OpenCL|Metal)(?![a-z])"),
                      suite)
               ? suite
               : NULL;
}

static void count_in(GArray *groups, const char *what, guint fewest, const SeenTest *seen, gboolean fails)
{
    Group *own = NULL;

    EACH_IN (Group, group, groups)
        own = group->what == what ? group : own;
    if (!own) {
        g_array_append_vals(groups, &(Group){.what = what, .fewest = fewest}, 1);
        own = &g_array_index(groups, Group, groups->len - 1);
    }
    own->all++;
    own->failing += fails;
    own->example = fails && !own->example ? seen : own->example;
}

/* The instances of one test count once, so that a test with many of them is not taken for a whole backend. */
static GArray *groups_of(const GArray *all, char *const *named)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));

    for (int failing = TRUE; failing >= FALSE; failing--) {
        EACH_IN (const SeenTest, seen, all) {
            const gboolean is_named = named && (g_strv_contains((const char *const *)named, seen->test) ||
                                                g_strv_contains((const char *const *)named, seen->instance));
            const gboolean fails =
                (seen_test_is_treatable(seen) || seen->conduct == CONDUCT_LACKS_BACKEND) && !is_named;
            const char *on = seen->target ? interned(" on %s", seen->target) : "";

            if (fails != failing ||
                !g_hash_table_add(counted,
                                  (gpointer)interned("%s %s%s", seen->suite ? seen->suite : "", seen->test, on)))
                continue;
            count_in(groups, interned("tests%s", on), FEWEST_OF_A_TARGET, seen, fails);
            if (seen->suite)
                count_in(groups, interned("tests of suite %s%s", seen->suite, on), FEWEST_OF_A_PART, seen, fails);
            if (backend_of(seen))
                count_in(groups, interned("tests of %s%s", backend_of(seen), on), FEWEST_OF_A_PART, seen, fails);
        }
    }
    return groups;
}

gboolean set_up_check(const GArray *seen, guint declared, char *const *named, GError **error)
{
    g_autoptr(GArray) groups = groups_of(seen, named);

    EACH_IN (const Group, group, groups) {
        /* Results without any pass may be an extract. */
        const guint all = group->all == group->failing ? MAX(group->all, declared) : group->all;

        if (group->failing * 2 > all && (group->failing >= group->fewest ||
                                         (group->failing == all && all > 1 && group->fewest == FEWEST_OF_A_TARGET)))
            return fail(error, STATUS_CHECK_FAILED,
                        "%u of the %u %s fail, so the set-up looks broken, and nothing is quarantined\n"
                        "  such as %s: %s\n"
                        "  help: `unskip doctor` tries the targets; if the tests are at fault, name them with --test",
                        group->failing, all, group->what, group->example->instance,
                        group->example->detail ? group->example->detail : "no message");
    }
    return TRUE;
}

gboolean set_up_may_lack_a_file(const Failure *failure)
{
    const Pattern *of_file = PATTERN("(?i)no such file|permission denied|read-only file system|(?<![\\w.])\\.\\./\\w|"
                                     "\\b(?:open|load|read|find)\\w* (?:\\S+ ){0,3}(?:file|directory)\\b|"
                                     "\\b(?:file|directory) (?:\\S+ )?(?:not found|does not exist)");

    return pattern_in(of_file, failure_first(failure)->detail);
}
