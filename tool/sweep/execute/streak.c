#include "tool/sweep/execute/streak.h"

#include "tool/base/each.h"
#include <string.h>

static gboolean same_labels(const GPtrArray *one, const GPtrArray *other)
{
    if (!one || !other || !one->len)
        return (one ? one->len : 0) == (other ? other->len : 0);
    return one->len == other->len && memcmp(one->pdata, other->pdata, one->len * sizeof(gpointer)) == 0;
}

static gboolean go_alike(const Observation *one, const Observation *other)
{
    if (one->results->len != other->results->len || one->ending != other->ending ||
        !same_labels(one->labels, other->labels))
        return FALSE;
    EACH_IN (const TestResult, result, one->results) {
        const TestResult *twin = &g_array_index(other->results, TestResult, result_index);

        if (result->name != twin->name || result->outcome != twin->outcome || result->cases != twin->cases ||
            result->backend_down != twin->backend_down || !same_labels(result->labels, twin->labels))
            return FALSE;
    }
    return TRUE;
}

static double seconds_in_tests(const Observation *observation)
{
    double seconds = 0;

    EACH_IN (const TestResult, result, observation->results)
        seconds += result->seconds;
    return MIN(seconds, observation->seconds);
}

gboolean streak_extend(Observation *streak, const Observation *run)
{
    if (!go_alike(streak, run))
        return FALSE;

    /* What it takes to start a process counts at its least, so that a busy machine does not get fewer repeats. */
    const double around =
        MIN((streak->seconds - seconds_in_tests(streak)) / streak->runs, run->seconds - seconds_in_tests(run));
    const double within = seconds_in_tests(streak) + seconds_in_tests(run);

    EACH_IN (TestResult, result, streak->results)
        result->seconds += g_array_index(run->results, TestResult, result_index).seconds;
    streak->runs++;
    streak->seconds = within + around * streak->runs;
    return TRUE;
}
