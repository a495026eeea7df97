/* The search over releases, against every history of a few releases. */
#include "tool/model/bisection.h"

enum { MOST_RELEASES = 64, MOST_FOR_ALL_HISTORIES = 6, SIGHTS = RELEASE_UNBUILT };

static Bisection *searched(const ReleaseOutcome *truth, guint count, guint *tries)
{
    g_autoptr(GPtrArray) versions = g_ptr_array_new();

    for (guint i = 0; i < count; i++)
        interned_append(versions, interned("%u", i));

    Bisection *bisection = bisection_new(NULL, "test", versions);
    *tries = 0;
    for (int next; (next = bisection_bearing(bisection).next) != NO_RELEASE; ++*tries) {
        g_assert_cmpint(bisection_at(bisection, next)->outcome, ==, RELEASE_UNTRIED);
        bisection_at(bisection, next)->outcome = truth[next];
    }
    return bisection;
}

static void test_one_change(void)
{
    for (guint count = 2; count <= MOST_RELEASES; count++) {
        for (guint change = 0; change <= count; change++) {
            ReleaseOutcome truth[MOST_RELEASES];
            guint tries = 0;

            for (guint i = 0; i < count; i++)
                truth[i] = i < change ? RELEASE_BEFORE : RELEASE_AFTER;

            g_autoptr(Bisection) bisection = searched(truth, count, &tries);
            g_assert_cmpstr(bisection_answer(bisection), ==, change && change < count ? interned("%u", change) : NULL);
            g_assert_cmpuint(tries, <=, g_bit_storage(count - 1) + 2);
        }
    }
}

/* Whatever the releases show, an answer has been seen with both of its neighbours. */
static void test_any_history(void)
{
    for (guint count = 1, histories = SIGHTS; count <= MOST_FOR_ALL_HISTORIES; count++, histories *= SIGHTS) {
        for (guint history = 0; history < histories; history++) {
            ReleaseOutcome truth[MOST_FOR_ALL_HISTORIES];
            guint tries = 0;

            for (guint i = 0, rest = history; i < count; i++, rest /= SIGHTS)
                truth[i] = RELEASE_BEFORE + rest % SIGHTS;

            g_autoptr(Bisection) bisection = searched(truth, count, &tries);
            const int first = bisection_bearing(bisection).first;
            if (!bisection_answer(bisection))
                continue;
            g_assert_cmpint(bisection_at(bisection, first - 1)->outcome, ==, RELEASE_BEFORE);
            g_assert_cmpint(bisection_at(bisection, first)->outcome, ==, RELEASE_AFTER);
            if ((guint)first + 1 < count)
                g_assert_cmpint(bisection_at(bisection, first + 1)->outcome, >, RELEASE_BEFORE);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bisection/one-change", test_one_change);
    g_test_add_func("/bisection/any-history", test_any_history);
    return g_test_run();
}
