/* The search for what a tolerance needs, and what it costs, from sweeps of the simulated lab. */
#include "tests/unit/lab.h"
#include "tool/sweep/proof/ladder.h"
#include <math.h>

/* The first build, the survey, the control, the lowest value, eight steps, the proof, the run alone, and four for the
 * cleanup. */
enum { MOST_ROUNDS = 18 };

static const double MARGIN = 1.05;
static const double PRECISION = 1.003;
static const double ROUNDING = 1.01; /* up to three digits */

typedef struct {
    const char *name;
    Plant plant; /* there is a second target if it has a need there */
    Verdict verdict;
    const char *words; /* of the reason */
} Row;

static const Row rows[] = {
    {"default/need-under", {.value = "0.05f", .rule_default = 0.004, .need = {0.001}}, VERDICT_STALE, NULL},
    {"default/need-equal", {.value = "0.05f", .rule_default = 0.004, .need = {0.004}}, VERDICT_STALE, NULL},
    {"default/need-just-above", {.value = "0.05f", .rule_default = 0.004, .need = {0.00401}}, VERDICT_LOOSE, NULL},
    {"default/need-above", {.value = "0.05f", .rule_default = 0.004, .need = {0.0105}}, VERDICT_LOOSE, "be 0.0111f:"},
    {"default/of-helper", {.value = "0.05f", .helper_default = 0.004, .need = {0.001}}, VERDICT_STALE, NULL},
    {"default/none", {.value = "0.05f", .need = {0.00105}}, VERDICT_LOOSE, "be 0.00111f:"},
    {"default/looser", {.value = "0.05f", .rule_default = 0.1, .need = {0.0105}}, VERDICT_LOOSE, "be 0.0111f:"},
    {"default/looser-than-the-rule-says",
     {.value = "0.01f", .rule_default = 0.004, .real_default = 0.05, .need = {0.001}},
     VERDICT_LOOSE,
     NULL},
    {"default/tighter-than-the-rule-says",
     {.value = "0.01f", .rule_default = 0.004, .real_default = 0.001, .need = {0.002}},
     VERDICT_LOOSE,
     NULL},

    {"worth/just", {.value = "1.0", .rule_default = 0.004, .need = {0.85}}, VERDICT_LOOSE, NULL},
    {"worth/not-with-margin", {.value = "1.0", .rule_default = 0.004, .need = {0.86}}, VERDICT_NEEDED, NULL},
    {"worth/within-a-tenth", {.value = "1.0", .rule_default = 0.004, .need = {0.95}}, VERDICT_NEEDED, "it needs 0.95"},
    {"worth/all-of-it", {.value = "1.0", .need = {1}}, VERDICT_NEEDED, "it needs 1 of its 1.0 on first"},

    {"integer/under", {.value = "9", .integer = TRUE, .rule_default = 1, .need = {1}}, VERDICT_STALE, NULL},
    {"integer/above", {.value = "9U", .integer = TRUE, .rule_default = 1, .need = {3}}, VERDICT_LOOSE, "be 3U:"},
    {"integer/margin", {.value = "1000", .integer = TRUE, .need = {100}}, VERDICT_LOOSE, "be 105:"},
    {"integer/zero", {.value = "2", .integer = TRUE, .need = {0}}, VERDICT_LOOSE, "be 0:"},
    {"integer/all-of-it", {.value = "2", .integer = TRUE, .need = {2}}, VERDICT_NEEDED, "it needs 2 of its 2"},

    {"targets/both-under", {.value = "0.5", .rule_default = 0.004, .need = {0.001, 0.003}}, VERDICT_STALE, NULL},
    {"targets/one-above", {.value = "0.5", .rule_default = 0.004, .need = {0.001, 0.105}}, VERDICT_LOOSE, "be 0.111:"},
    {"targets/both-above", {.value = "0.5", .rule_default = 0.004, .need = {0.105, 0.02}}, VERDICT_LOOSE, "be 0.111:"},
    {"targets/one-needs-it",
     {.value = "0.5", .rule_default = 0.004, .need = {0.001, 0.49}},
     VERDICT_NEEDED,
     "on second"},

    {"floor/stops-there", {.value = "1e-3f", .need = {0}}, VERDICT_LOOSE, "be 5e-7f:"},
    {"floor/is-there", {.value = "5e-7f", .need = {0}}, VERDICT_UNPROVEN, "as tight as it can sensibly be"},
    {"floor/is-under-it", {.value = "1e-8f", .need = {0}}, VERDICT_UNPROVEN, "as tight as it can sensibly be"},
    {"floor/far-away", {.value = "1e6", .need = {3e-5}}, VERDICT_LOOSE, NULL},

    {"use/negated",
     {.value = "0.5", .rule_default = 0.004, .use = USE_NEGATED, .need = {2}},
     VERDICT_UNPROVEN,
     "negated"},
    {"use/negated-without-default", {.value = "0.5", .use = USE_NEGATED, .need = {2}}, VERDICT_UNPROVEN, "negated"},
    {"use/overwritten",
     {.value = "0.5", .rule_default = 0.004, .use = USE_OVERWRITTEN},
     VERDICT_UNPROVEN,
     "not compare"},
    {"use/exact", {.value = "0.5", .rule_default = 0.004, .use = USE_EXACT}, VERDICT_STALE, NULL},

    {"flaky/at-the-default", {.value = "0.5", .rule_default = 0.004, .fails_in_run = 5}, VERDICT_FLAKY, NULL},
};

static double need_of(const Plant *plant)
{
    return MAX(plant->need[0], plant->need[1]);
}

/* The most that may be proposed for this plant. */
static double ceiling_of(const Plant *plant)
{
    if (plant->integer)
        return floor(need_of(plant) * MARGIN + 1e-9);
    if (need_of(plant) <= LAB_FLOOR)
        return 5e-7;
    return need_of(plant) * MARGIN * PRECISION * ROUNDING;
}

static void check_proposal(const Plant *plant, const Decision *decision)
{
    g_assert_cmpint(decision->proposed != NULL, ==, decision->verdict == VERDICT_LOOSE);
    if (!decision->proposed)
        return;

    const double proposed = literal_value(decision->proposed);
    g_assert_cmpfloat(proposed, >=,
                      plant->integer               ? need_of(plant)
                      : need_of(plant) > LAB_FLOOR ? need_of(plant) * MARGIN - 1e-15
                                                   : LAB_FLOOR);
    g_assert_cmpfloat(proposed, <=, ceiling_of(plant));
    g_assert_cmpfloat(proposed, <=, decision->finding->number * WORTH_TIGHTENING * (1 + 1e-9));
    EACH_IN (const Evidence, evidence, decision->evidence) {
        g_assert_cmpuint(evidence->passes, >=, 10);
        g_assert_cmpfloat(evidence->need, >=, plant->need[evidence_index]);
    }
}

static void test_row(gconstpointer data)
{
    const Row *row = data;

    for (gboolean verifies = FALSE; verifies <= TRUE; verifies++) {
        const Conditions conditions = {.two_targets = row->plant.need[1] > 0, .verifies = verifies};
        g_autoptr(Swept) swept = lab_sweep(conditions, &row->plant, 1);

        assert_verdict(swept->decisions->pdata[0], row->verdict, row->words);
        check_proposal(&row->plant, swept->decisions->pdata[0]);
        g_assert_cmpuint(swept->rounds, <=, MOST_ROUNDS);
        g_assert_cmpuint(swept->builds, <=, 2 - verifies);
    }
}

static void test_a_looser_helper_gets_the_default_written_out(void)
{
    const Plant plants[] = {{.value = "0.01f", .rule_default = 0.004, .helper_default = 0.004},
                            {.value = "0.01f", .rule_default = 0.004, .helper_default = 0.05}};
    g_autoptr(Swept) swept = lab_sweep((Conditions){0}, plants, G_N_ELEMENTS(plants));

    g_assert_cmpuint(decisions_count(swept->decisions, VERDICT_STALE), ==, 2);
    g_assert_cmpint(g_array_index(swept->cleanup, Member, 0).fallback, ==, FALLBACK_OMITTED);
    g_assert_cmpint(g_array_index(swept->cleanup, Member, 1).fallback, ==, FALLBACK_WRITTEN);
}

static void test_headroom_under_the_default(void)
{
    const Plant plant = {.value = "0.05f", .rule_default = 0.004, .need = {0.001, 0.0039}};
    g_autoptr(Swept) swept = lab_sweep((Conditions){.two_targets = TRUE}, &plant, 1);
    const GArray *evidence = ((const Decision *)swept->decisions->pdata[0])->evidence;

    g_assert_cmpfloat_with_epsilon(g_array_index(evidence, Evidence, 0).headroom, 0.75, 0.01);
    g_assert_cmpfloat_with_epsilon(g_array_index(evidence, Evidence, 1).headroom, 0.025, 0.01);
}

static void test_a_quarantined_tolerance_returns_or_stays(void)
{
    const Plant plants[] = {
        {.value = "0.008f", .only_returns = TRUE, .rule_default = 0.004, .need = {0.001, 0.003}},
        {.value = "0.008f", .only_returns = TRUE, .rule_default = 0.004, .need = {0.001, 0.005}},
    };
    g_autoptr(Swept) swept = lab_sweep((Conditions){.two_targets = TRUE}, plants, G_N_ELEMENTS(plants));

    assert_verdict(swept->decisions->pdata[0], VERDICT_STALE, "without the workaround");
    assert_verdict(swept->decisions->pdata[1], VERDICT_NEEDED, "of its 0.008f on second");
}

/* A bundle's values come back as text, and have to be taken for the rungs that they were. */
static void test_rungs_survive_as_text(void)
{
    for (Ladder ladder = 0; ladder < LADDER_COUNT; ladder++) {
        for (int rung = ladder == LADDER_REAL ? -15000 : 0; rung < 15000; rung++) {
            const double value = g_ascii_strtod(ladder_text(ladder, ladder_value(ladder, rung)), NULL);

            g_assert_cmpint(ladder_rung_under(ladder, value), ==, rung);
            g_assert_cmpint(ladder_rung_over(ladder, value), ==, rung);
            g_assert_cmpfloat(ladder_value(ladder, rung + 1), >, value);
        }
    }
}

static void test_no_value_is_proposed_with_a_target_down(void)
{
    const Conditions outages[] = {{.two_targets = TRUE, .down = ON_SECOND},
                                  {.two_targets = TRUE, .goes_down = ON_SECOND}};

    for (gsize i = 0; i < G_N_ELEMENTS(outages); i++) {
        g_autoptr(Swept) swept = lab_sweep(outages[i], &(Plant){.value = "0.5", .need = {0.01, 0.1}}, 1);

        assert_verdict(swept->decisions->pdata[0], VERDICT_UNPROVEN, "on second, the target is down");
    }
}

/* The processes for `count` tolerances in one test, of which `failing` need more than their default. */
static guint processes_for(guint count, guint failing)
{
    g_autofree Plant *plants = g_new0(Plant, count);

    for (guint i = 0; i < count; i++)
        plants[i] = (Plant){.value = "0.05f", .test = "Crowded", .rule_default = 0.004, .need = {0.001}};
    for (guint i = 0; i < failing; i++)
        plants[i * count / failing + 1].need[0] = 0.01;

    g_autoptr(Swept) swept = lab_sweep((Conditions){0}, plants, count);
    EACH (const Decision, decision, swept->decisions) {
        assert_verdict(decision, plants[decision_index].need[0] > 0.004 ? VERDICT_LOOSE : VERDICT_STALE, NULL);
        check_proposal(&plants[decision_index], decision);
    }
    g_test_message("%u tolerances, %u failing: %u processes", count, failing, swept->processes);
    return swept->processes;
}

/* Halving finds one that fails, and those that fail share the first steps of that. */
static void test_processes_grow_with_the_tolerances_that_fail(void)
{
    enum { MOST_FOR_A_FAILURE = 140 };
    const guint base = processes_for(30, 0);

    g_assert_cmpuint(base, <=, 20);
    g_assert_cmpuint(processes_for(300, 0), ==, base);
    g_assert_cmpuint(processes_for(300, 1), <=, base + MOST_FOR_A_FAILURE);
    if (g_test_thorough())
        g_assert_cmpuint(processes_for(300, 30), <=, base + 30 * MOST_FOR_A_FAILURE / 4);
}

static Plant random_plant(GRand *random)
{
    Plant plant = {.integer = g_rand_int_range(random, 0, 4) == 0, .test = g_rand_boolean(random) ? "Shared" : NULL};

    plant.value = plant.integer ? interned("%d", g_rand_int_range(random, 1, 2000))
                                : interned("%de%d", g_rand_int_range(random, 1, 1000), g_rand_int_range(random, -6, 1));

    const double value = literal_value(plant.value);
    const double share = pow(2, g_rand_int_range(random, -10, 2));
    if (g_rand_boolean(random))
        plant.rule_default = plant.integer ? ceil(value * share) : literal_value(interned("%.3g", value * share));
    for (guint target = 0; target < MOST_TARGETS; target++) {
        const double need = value * pow(g_rand_double(random), 4);

        plant.need[target] = plant.integer ? round(need) : need;
    }
    return plant;
}

static void check_against_truth(const Plant *plant, const Decision *decision)
{
    const double value = decision->finding->number;

    check_proposal(plant, decision);
    if (plant->rule_default && plant->rule_default <= value && need_of(plant) <= plant->rule_default)
        assert_verdict(decision, VERDICT_STALE, NULL);
    else if (ceiling_of(plant) <= value * WORTH_TIGHTENING)
        assert_verdict(decision, VERDICT_LOOSE, NULL);
    else if (decision->verdict != VERDICT_LOOSE)
        assert_verdict(decision, VERDICT_NEEDED, NULL);
}

/* `-m thorough` tries many more. */
static void test_random_tolerances(void)
{
    for (guint seed = 0; seed < (g_test_thorough() ? 1000 : 30) && !g_test_failed(); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Plant plants[4];

        for (gsize i = 0; i < G_N_ELEMENTS(plants); i++)
            plants[i] = random_plant(random);

        g_autoptr(Swept) swept =
            lab_sweep((Conditions){.two_targets = TRUE, .verifies = seed % 2 == 1}, plants, G_N_ELEMENTS(plants));
        EACH (const Decision, decision, swept->decisions)
            check_against_truth(&plants[decision_index], decision);
        if (g_test_failed())
            g_test_message("with seed %u", seed);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_ROWS("/search", rows, test_row);
    g_test_add_func("/search/default/written-out", test_a_looser_helper_gets_the_default_written_out);
    g_test_add_func("/search/default/headroom", test_headroom_under_the_default);
    g_test_add_func("/search/returns", test_a_quarantined_tolerance_returns_or_stays);
    g_test_add_func("/search/ladder", test_rungs_survive_as_text);
    g_test_add_func("/search/targets/one-down", test_no_value_is_proposed_with_a_target_down);
    g_test_add_func("/search/crowded", test_processes_grow_with_the_tolerances_that_fail);
    g_test_add_func("/search/random", test_random_tolerances);
    return g_test_run();
}
