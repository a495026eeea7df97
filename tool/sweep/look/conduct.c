/* What a look's runs say of each test. */
#include "tool/sweep/look/counts.h"
#include "tool/sweep/proof/policy.h"

static Conduct conduct_of(const Count *count, gboolean one_by_one)
{
    const Runs whole = count->whole;
    const Runs alone = count->alone;

    if (!whole.failures && !alone.failures)
        return CONDUCT_PASSES;
    if (count->backend_down)
        return CONDUCT_LACKS_BACKEND;
    if ((alone.failures && alone.passes) || (whole.failures && whole.passes))
        return CONDUCT_COMES_AND_GOES;
    if (count_needs_company(count))
        return CONDUCT_FAILS_AFTER_ANOTHER;
    return whole.passes && !one_by_one ? CONDUCT_FAILS_ALONE : CONDUCT_FAILS;
}

static SeenTest seen_test_of(const Look *look, const Counts *counts, const Count *count)
{
    const Cell *cell = counts->cell;
    const GPtrArray *instances = lists_get(counts->record->instances, count->test);
    const Listed *listed = instances->len ? instances->pdata[0] : &(Listed){0};
    const guint failures = count->whole.failures + count->alone.failures;
    g_autoptr(GPtrArray) unused = jobs_new();

    return (SeenTest){.test = count->test,
                      .instance = count->instance,
                      .target = intern(cell->target->name),
                      .suite = intern(cell->suite->name),
                      .runner = intern(cell->suite->runner),
                      .sdk = counts->record->sdk,
                      .file = listed->file,
                      .line = listed->line,
                      .is_model = !hw_suite_lists(cell->suite),
                      .conduct = conduct_of(count, g_hash_table_contains(look->one_by_one, cell->name)),
                      .failures = failures,
                      .runs = failures + count->whole.passes + count->alone.passes,
                      .died = count->died,
                      .detail = count->backend_down ? count->backend_down : count->detail,
                      .after = count_needs_company(count) ? counts_find_culprit(counts, count, unused) : NULL};
}

/* A run of all models names only those that fail. The others are there to be counted. */
static void add_nameless_passes(const Look *look, const Counts *counts, GArray *seen)
{
    for (guint i = counts->all->len; counts->all_cases && i < counts->all_cases->cases; i++) {
        const char *name = interned("#%u", i);
        const SeenTest passed = seen_test_of(look, counts, &(Count){.test = name, .instance = name, .alone.passes = 1});

        g_array_append_val(seen, passed);
    }
}

void look_read(const Look *look, const SweepInput *input, const Record *record, GArray *seen)
{
    EACH (const Cell, cell, input->cells) {
        g_autoptr(Counts) counts = counts_new(cell, record);

        EACH (const Count, count, counts->all) {
            const SeenTest test = seen_test_of(look, counts, count);

            if (test.runs)
                g_array_append_val(seen, test);
        }
        add_nameless_passes(look, counts, seen);
    }
}

static const char *trouble_on(const Look *look, const Cell *cell, const Record *record)
{
    g_autoptr(Counts) counts = counts_new(cell, record);
    const Observation *whole = counts->record->whole;
    const TestResult *all = counts->all_cases;
    gboolean explained = FALSE;

    if (counts->record->died_in->len > MOST_DEATHS)
        return interned("more than %d tests crash or hang", MOST_DEATHS);
    if (all && all->outcome >= OUTCOME_UNKNOWN && (!all->failed || !*all->failed) &&
        g_strcmp0(all->detail, HW_NOT_IMPLEMENTED) != 0)
        return interned(
            "the run of all models names none that fails, and ends so: %s; the suite's `cases` would tell them apart",
            all->detail);
    if (!whole || !whole->abrupt || look->order.extent == LOOK_AT_SOME)
        return NULL;
    EACH_IN (const TestResult, result, whole->results)
        explained |= result->outcome == OUTCOME_FAILED;
    EACH_IN (const TestResult, result, whole->results)
        explained &= result->outcome != OUTCOME_UNKNOWN;
    return explained ? NULL : interned("the program %s outside any test", whole->ending);
}

const char *look_trouble(const Look *look, const SweepInput *input, const Record *record)
{
    EACH (const Cell, cell, input->cells) {
        const char *trouble = trouble_on(look, cell, record);

        if (trouble)
            return interned("in suite %s on %s, %s", cell->suite->name, cell->target->name, trouble);
    }
    return NULL;
}

gboolean look_read_checks(const SweepInput *input, const Record *record, GArray *failed)
{
    EACH (const ProjectCheck, check, input->config->checks) {
        const Observation *observation = g_hash_table_lookup(record->checks, intern(check->name));

        for (guint i = 0; observation && i < observation->results->len; i++) {
            const TestResult *result = &g_array_index(observation->results, TestResult, i);

            if (result->outcome == OUTCOME_FAILED)
                g_array_append_vals(failed,
                                    &(SeenTest){.test = result->name,
                                                .instance = result->name,
                                                .target = intern(check->name),
                                                .suite = intern(check->title),
                                                .conduct = CONDUCT_FAILS,
                                                .failures = 1,
                                                .runs = 1,
                                                .detail = result->detail},
                                    1);
        }
    }
    return g_hash_table_size(record->checks) > 0;
}
