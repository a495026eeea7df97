#include "tool/sweep/costs.h"

#include "hw/batch.h"
#include "tool/sweep/proof/policy.h"

enum { RUNS_BESIDE_REPEATS = 2, RUNS_OF_A_SEARCH = 16 };

static const double GUESSED_RUN_SECONDS = 2;
static const double SCRIPT_SECONDS = 0.05; /* around each run of a bundle */
static const double FILLED_SHARE = 0.8;

struct Costs {
    const Config *config;
    GHashTable
        *times; /* interned "CELL ID", "CELL" for all of its findings, and "CELL " for the whole program -> Time */
};

static void add_time(const Time *time, gpointer data)
{
    GHashTable *times = data;
    const char *cell = cell_name(time->target, time->suite);

    g_hash_table_insert(times, (gpointer)interned("%s %s", cell, time->finding), g_memdup2(time, sizeof *time));
    if (!*time->finding)
        return;
    if (!g_hash_table_contains(times, cell))
        g_hash_table_insert(times, (gpointer)cell, g_new0(Time, 1));

    Time *sum = g_hash_table_lookup(times, cell);
    sum->seconds += time->seconds;
    sum->runs += time->runs;
}

Costs *costs_read(Ledger *ledger, const Config *config)
{
    Costs *costs = g_new0(Costs, 1);

    *costs = (Costs){config, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    ledger_each_time(ledger, add_time, costs->times);
    return costs;
}

void costs_free(Costs *costs)
{
    g_hash_table_unref(costs->times);
    g_free(costs);
}

static const Time *time_of(const Costs *costs, const Cell *cell, const char *finding)
{
    return g_hash_table_lookup(costs->times, interned("%s %s", cell->name, finding));
}

static double around_a_run(const Cell *cell)
{
    return hw_target_is_batch(cell->target) ? SCRIPT_SECONDS : 0;
}

gboolean costs_are_recorded(const Costs *costs, const Cell *cell)
{
    return g_hash_table_contains(costs->times, cell->name);
}

double costs_run(const Costs *costs, const Cell *cell)
{
    const Time *all = g_hash_table_lookup(costs->times, cell->name);

    return all ? all->seconds / MAX(all->runs, 1) + around_a_run(cell) : GUESSED_RUN_SECONDS;
}

double costs_whole(const Costs *costs, const Cell *cell)
{
    const Time *whole = time_of(costs, cell, "");

    return whole ? whole->seconds / MAX(whole->runs, 1) : 0;
}

double costs_to_prove(const Costs *costs, const Change *change, const Cell *cell)
{
    const Time *own = time_of(costs, cell, change->id);
    const double run = own ? own->seconds / MAX(own->runs, 1) + around_a_run(cell) : costs_run(costs, cell);
    const double round = run * MAX(1, own ? own->tests : MAX(change->tests.names->len, change->tests.users->len));
    const guint others = RUNS_BESIDE_REPEATS + (change_has_value(change) ? RUNS_OF_A_SEARCH : 0);
    const Repeats repeats = repeats_for(costs->config, change_may_be_flaky(change));

    return round * others + CLAMP(repeats.seconds, round * repeats.least, round * repeats.most);
}

double costs_as_before(const Costs *costs, const Change *change, const Cell *cell)
{
    const Time *own = time_of(costs, cell, change->id);

    return own ? own->seconds + own->runs * around_a_run(cell) : costs_to_prove(costs, change, cell);
}

double costs_to_confirm(const Costs *costs, const Cell *cell, guint members)
{
    const double tests = members * costs_run(costs, cell);

    return members ? MAX(costs_whole(costs, cell) + tests, costs->config->repeat_seconds) : 0;
}

gint64 costs_last_tried(const Costs *costs, const Change *change)
{
    gint64 sweep = 0;

    EACH (const Cell, cell, change->cells) {
        const Time *own = time_of(costs, cell, change->id);

        sweep = MAX(sweep, own ? own->sweep : 0);
    }
    return sweep;
}

double costs_bundle_room(const HwTarget *target)
{
    return target->max_minutes * 60 * USABLE_SHARE * FILLED_SHARE;
}
