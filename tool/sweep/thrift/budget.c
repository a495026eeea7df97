#include "tool/sweep/thrift/budget.h"

#include "tool/sweep/batch/batch.h"
#include "tool/sweep/costs.h"
#include <string.h>

enum { MOST_WAVES_OF_BUNDLES = 2 }; /* each is a round trip */

typedef enum { WAS_STALE, NEVER_TRIED, STAYED } Promise;

typedef struct {
    Change *change;
    Promise promise;
    gint64 last_tried;
} Candidate;

/* An older workaround has seen more releases that may have mended it. One of unknown age comes last. */
static int compare_age(const char *first, const char *second, int (*compare)(const char *, const char *))
{
    return first && second ? compare(first, second) : !first - !second;
}

static int by_promise(gconstpointer a, gconstpointer b)
{
    const Candidate *first = a;
    const Candidate *second = b;
    const Finding *one = first->change->finding;
    const Finding *other = second->change->finding;

    if (first->promise != second->promise)
        return (int)first->promise - (int)second->promise;
    if (first->last_tried != second->last_tried)
        return first->last_tried < second->last_tried ? -1 : 1;
    if (!one || !other)
        return 0;

    const int by_sdk = compare_age(one->sdk_version, other->sdk_version, version_compare);
    return by_sdk ? by_sdk : compare_age(one->added_on, other->added_on, strcmp);
}

static GArray *candidates_of(const Executor *executor, const Costs *costs)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));

    EACH (Change, change, executor->input->changes) {
        if (!change->rests || g_hash_table_contains(executor->known, change->id))
            continue;

        const char *verdict = ledger_verdict(executor->ledger, change->id);
        const gboolean was_stale =
            verdict == intern(verdict_names[VERDICT_STALE]) || verdict == intern(verdict_names[VERDICT_LOOSE]);
        const gint64 last_tried = costs_last_tried(costs, change);
        const gboolean is_open = !verdict || verdict == intern(verdict_names[VERDICT_HELD]);
        g_array_append_vals(candidates,
                            &(Candidate){change,
                                         was_stale ? WAS_STALE
                                         : is_open ? NEVER_TRIED
                                                   : STAYED,
                                         last_tried},
                            1);
    }
    g_array_sort(candidates, by_promise);
    return candidates;
}

/* The time to confirm all that is taken up, but at most half of the limit, or nothing would ever be tried. */
static double reserve_for(const Executor *executor, const Costs *costs, GHashTable *members)
{
    double seconds = 0;

    EACH (const Cell, cell, executor->input->cells)
        seconds += costs_to_confirm(costs, cell, GPOINTER_TO_UINT(g_hash_table_lookup(members, cell)));
    return MIN(seconds, executor->budget.seconds / 2);
}

/* Counts the change as a member on its cells, and gives what its trials cost, with a first look at those. */
static double count_in(const Executor *executor, const Costs *costs, const Change *change, GHashTable *members)
{
    double seconds = 0;

    EACH (Cell, cell, change->cells) {
        const guint before = GPOINTER_TO_UINT(g_hash_table_lookup(members, cell));

        g_hash_table_insert(members, cell, GUINT_TO_POINTER(before + 1));
        seconds += costs_to_prove(costs, change, cell);
        if (!before && !record_cell(executor->record, cell->name)->whole)
            seconds += costs_whole(costs, cell);
    }
    return seconds;
}

static gboolean has_room_for_a_wave(const Executor *executor)
{
    EACH (const Cell, cell, executor->input->cells)
        if (hw_target_is_batch(cell->target) && executor->budget.waves >= MOST_WAVES_OF_BUNDLES)
            return FALSE;
    return executor->budget.seconds > 0 && !executor->budget.closed && executor_time_left(executor) > 0;
}

void budget_begin(Executor *executor)
{
    EACH (Change, change, executor->input->changes)
        change->rests |= executor->budget.seconds > 0 && change_is_tried(change);
}

gboolean budget_take_up(Executor *executor)
{
    Budget *budget = &executor->budget;

    if (!has_room_for_a_wave(executor))
        return FALSE;

    g_autoptr(Costs) costs = costs_read(executor->ledger, executor->input->config);
    g_autoptr(GArray) candidates = candidates_of(executor, costs);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    double planned = budget->spent;
    guint taken = 0;
    EACH (const Change, change, executor->input->changes)
        if (change_is_tried(change) && !change->rests)
            count_in(executor, costs, change, members);
    for (; taken < candidates->len; taken++) {
        Change *change = g_array_index(candidates, Candidate, taken).change;

        planned += count_in(executor, costs, change, members);

        /* Every sweep makes some headway: what is cut off keeps its runs for the next. */
        const double reserve = reserve_for(executor, costs, members);
        if (planned + reserve > budget->seconds && (taken || budget->waves))
            break;
        budget->reserve = reserve;
        change->rests = FALSE;
        EACH (const Cell, cell, change->cells)
            batch_foresee(executor, change, cell);
    }
    budget->waves += taken > 0;
    return taken > 0;
}

static gboolean stop_trials(Executor *executor, const GPtrArray *jobs)
{
    gboolean any = FALSE;

    EACH (const Job, job, jobs) {
        EACH_IN (const Trial, trial, job->trials) {
            Change *change = executor->input->changes->pdata[sweep_input_index(executor->input, trial->change)];

            any |= !change->rests;
            change->rests = TRUE;
        }
    }
    return any;
}

gboolean budget_steer(Executor *executor, const GPtrArray *jobs)
{
    const Job *next = jobs->len ? jobs->pdata[0] : NULL;

    if (executor->budget.seconds <= 0 || executor->budget.closed)
        return FALSE;
    if (next && (next->purpose == PURPOSE_TRIAL || next->purpose == PURPOSE_ALONE))
        return executor_time_left(executor) <= 0 && stop_trials(executor, jobs);
    if (next && !next->cleaned && next->purpose != PURPOSE_REWRITE && next->purpose != PURPOSE_TOGETHER &&
        next->purpose != PURPOSE_CHECK)
        return FALSE;
    executor->budget.closed = !executor->record->probed || !budget_take_up(executor);
    return !executor->budget.closed;
}

void budget_end(const Executor *executor)
{
    guint left = 0;

    EACH (const Change, change, executor->input->changes)
        left += change->rests;
    if (left && executor->budget.seconds > 0)
        diagnose("%.3g of %g device minutes are spent; %u workaround%s left for the next sweep",
                 executor->budget.spent / 60, executor->budget.seconds / 60, left, left == 1 ? " is" : "s are");
}
