/* Times are guessed until the cell has run something. A bundle that was filled too high stops by itself, and what it
 * left is shared out by measured times. */
#include "tool/sweep/batch/split.h"

#include "tool/sweep/batch/itinerary.h"

enum { RUNS_BESIDE_REPEATS = 2, RUNS_OF_A_SEARCH = 16 };

static const double GUESSED_RUN_SECONDS = 2;
static const double SCRIPT_SECONDS = 0.05; /* around each run */
static const double FILLED_SHARE = 0.8;

static double run_seconds(const Record *record, const Cell *cell)
{
    double seconds = 0;
    guint runs = 0;

    EACH (const Observation, observation, record->observations) {
        if (observation->job->cell == cell->name && !observation->job->whole && !observation->hung) {
            seconds += observation->seconds;
            runs += observation->job->tests->len;
        }
    }
    return runs ? seconds / runs + SCRIPT_SECONDS : GUESSED_RUN_SECONDS;
}

static double finding_seconds(const Executor *executor, const Errand *errand, double run)
{
    const Config *config = executor->input->config;
    const Change *change = errand->change;
    g_autoptr(GPtrArray) tests = errand_tests(errand);
    const double round = run * MAX(1, tests->len);
    const guint others = RUNS_BESIDE_REPEATS + (change_has_value(change) ? RUNS_OF_A_SEARCH : 0);

    if (change->says_flaky || change->was_flaky)
        return round * others + MAX(config->flaky_seconds, round * MAX(config->repeats, config->flaky_repeats));
    return round * (others + config->repeats);
}

static double seconds_for(const Executor *executor, const Errand *errand, double run)
{
    const Observation *whole = record_cell(executor->record, errand->cell->name)->whole;

    if (errand->kind == ERRAND_FINDING)
        return finding_seconds(executor, errand, run);
    if (errand->kind != ERRAND_JOB)
        return 0;
    return errand->job->times * (errand->job->whole && whole ? whole->seconds : run * errand->job->tests->len);
}

/* A finding's errand chooses its tests by what the look before it saw, so each bundle has a look at its cells. */
static void add_to(const Executor *executor, Bundle *bundle, const Errand *errand)
{
    Errand *look = NULL;

    if (errand->kind != ERRAND_LOOK && errand->kind != ERRAND_FINDING) {
        errands_add(bundle->errands, *errand);
        return;
    }
    EACH (Errand, earlier, bundle->errands)
        if (earlier->kind == ERRAND_LOOK && earlier->cell == errand->cell)
            look = earlier;
    if (!look) {
        errands_add(bundle->errands, (Errand){.kind = ERRAND_LOOK, .cell = errand->cell, .setbacks = errand->setbacks});
        look = bundle->errands->pdata[bundle->errands->len - 1];
    }
    look->whole |= !record_cell(executor->record, errand->cell->name)->whole &&
                   (errand->kind == ERRAND_LOOK ? errand->whole : errand->change->tests.reach->len > 0);
    if (errand->kind == ERRAND_FINDING)
        errands_add(bundle->errands, *errand);
}

static Bundle *add_bundle(GPtrArray *bundles, const HwTarget *target, guint trip, guint number)
{
    g_autofree char *random = g_uuid_string_random();

    return bundles_add(bundles, interned("%u-%s-%u", trip, target->name, number), text_digest(random), target);
}

static gboolean is_answered_anyway(const GPtrArray *queue, const Errand *errand)
{
    EACH (const Errand, other, queue)
        if (errand->kind == ERRAND_BUILD && other->kind != ERRAND_BUILD &&
            g_str_equal(other->cell->target->build, errand->cell->target->build))
            return TRUE;
    return FALSE;
}

static void split_target(const Executor *executor, const GPtrArray *queue, const HwTarget *target, guint trip,
                         GPtrArray *bundles)
{
    const double room = target->max_minutes * 60 * USABLE_SHARE * FILLED_SHARE;
    Bundle *bundle = NULL;
    guint count = 0;
    double filled = 0;

    EACH (const Cell, cell, executor->input->cells) {
        const double run = cell->target == target ? run_seconds(executor->record, cell) : 0;

        EACH (const Errand, errand, queue) {
            if (cell->target != target || errand->cell != cell || is_answered_anyway(queue, errand))
                continue;

            const double seconds = seconds_for(executor, errand, run);
            if (!bundle || (room > 0 && filled > 0 && filled + seconds > room)) {
                bundle = add_bundle(bundles, target, trip, ++count);
                filled = 0;
            }
            filled += seconds;
            add_to(executor, bundle, errand);
        }
    }
}

void split(const Executor *executor, GPtrArray *queue, guint trip, GPtrArray *bundles)
{
    g_autoptr(GPtrArray) staying = errands_new();

    EACH (const HwTarget, target, executor->input->config->targets)
        split_target(executor, queue, target, trip, bundles);
    EACH (const Errand, errand, queue)
        if (is_answered_anyway(queue, errand))
            errands_add(staying, *errand);
    g_ptr_array_set_size(queue, 0);
    g_ptr_array_extend_and_steal(queue, g_steal_pointer(&staying));
}
