/* With several devices, the whole program runs beside the last repeats. That changes the order, and no verdict. */
#include "tests/unit/lab.h"

#define ON_BOARDS ((Conditions){.verifies = TRUE, .devices = TWO_BOARDS})

typedef struct {
    const char *name;
    Conditions conditions;
    guint beside_trials;
} Row;

static const Row rows[] = {
    {"boards", {.verifies = TRUE, .devices = TWO_BOARDS}, 1},
    {"one-device", {.verifies = TRUE}, 0},
    {"fix", {.devices = TWO_BOARDS}, 0},
    {"slots", {.verifies = TRUE, .devices = TWO_BOARDS_WITH_SLOTS}, 0},
    {"local-devices", {.verifies = TRUE, .devices = TWO_LOCAL_DEVICES}, 0},
    {"local-devices-of-two-targets", {.verifies = TRUE, .devices = TWO_LOCAL_DEVICES, .two_targets = TRUE}, 1},
    {"long-program", {.verifies = TRUE, .devices = TWO_BOARDS, .neighbour_seconds = 60}, 0},
};

static void test_row(gconstpointer data)
{
    const Row *row = data;
    g_autoptr(Swept) swept = lab_sweep(row->conditions, &(Plant){0}, 1);

    assert_verdict(swept->decisions->pdata[0], VERDICT_STALE, "passed 10 of 10 runs");
    g_assert_cmpuint(swept->beside_trials, ==, row->beside_trials);
    g_assert_cmpuint(swept->together, ==, row->conditions.two_targets ? 2 : 1);
}

/* Five trials come first, then the run alone, the whole program, and the other five. */
static void test_a_failure_counts_whenever_it_comes(void)
{
    for (guint run = 1; run <= 12; run++) {
        const Plant plants[] = {{.fails_in_run = run}, {0}};
        g_autoptr(Swept) swept = lab_sweep(ON_BOARDS, plants, G_N_ELEMENTS(plants));
        const Job *last =
            ((const Observation *)swept->record->gatherings->pdata[swept->record->gatherings->len - 1])->job;

        assert_verdict(swept->decisions->pdata[0], VERDICT_FLAKY, NULL);
        assert_verdict(swept->decisions->pdata[1], VERDICT_STALE, "passed 10 of 10 runs");
        g_assert_cmpint(last->purpose, ==, PURPOSE_TOGETHER);
        g_assert_cmpuint(last->members->len, ==, 1);
    }
}

static void test_verdicts_are_those_of_one_device(void)
{
    enum { SWEEPS = 200, PLANTS = 4 };
    static const Plant kinds[] = {
        {0},
        {.fails_on = ON_SECOND},
        {.fails_on = ON_FIRST, .crashes = TRUE},
        {.absent_on = ON_FIRST},
        {.asserts_nothing = TRUE},
        {.needs_company = TRUE},
        {.breaks_neighbour = TRUE},
        {.fails_in_whole_run = TRUE},
        {.refusal = "a macro names it"},
        {.value = "0.5", .need = {0.1, 0.2}},
        {.value = "0.5", .need = {0.001, 0.002}, .rule_default = 0.004},
        {.value = "0.5", .need = {0.001, 0.02}, .rule_default = 0.004},
        {.value = "0.5", .need = {0.49, 0.1}, .rule_default = 0.004},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint beside_trials = 0;

    for (guint sweep = 0; sweep < SWEEPS; sweep++) {
        Plant plants[PLANTS];

        for (guint i = 0; i < PLANTS; i++)
            plants[i] = kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))];

        g_autoptr(Swept) one = lab_sweep((Conditions){.verifies = TRUE, .two_targets = TRUE}, plants, PLANTS);
        g_autoptr(Swept) two =
            lab_sweep((Conditions){.verifies = TRUE, .two_targets = TRUE, .devices = TWO_BOARDS}, plants, PLANTS);
        EACH (const Decision, decision, one->decisions) {
            const Decision *other = two->decisions->pdata[decision_index];

            assert_verdict(other, decision->verdict, decision->reason);
            g_assert_cmpstr(other->proposed, ==, decision->proposed);
        }
        g_assert_cmpuint(two->together, ==, one->together);
        beside_trials += two->beside_trials;
    }
    g_assert_cmpuint(beside_trials, >, SWEEPS / 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_ROWS("/overlap", rows, test_row);
    g_test_add_func("/overlap/late-failure", test_a_failure_counts_whenever_it_comes);
    g_test_add_func("/overlap/same-verdicts", test_verdicts_are_those_of_one_device);
    return g_test_run();
}
