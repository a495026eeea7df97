#include "tool/model/seen_test.h"

#include "tool/base/each.h"

const char *const conduct_names[] = {"passes",        "fails", "comes-and-goes", "fails-after-another", "fails-alone",
                                     "lacks-backend", NULL};

GArray *seen_tests_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(SeenTest));
}

gboolean seen_test_is_treatable(const SeenTest *seen)
{
    return seen->conduct == CONDUCT_FAILS || seen->conduct == CONDUCT_COMES_AND_GOES;
}

SeenTest *seen_tests_find(const GArray *all, const SeenTest *like)
{
    EACH_IN (SeenTest, seen, all)
        if (seen->instance == like->instance && seen->target == like->target && seen->suite == like->suite)
            return seen;
    return NULL;
}
