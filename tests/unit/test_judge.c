/* Verdicts and their proofs, from sweeps of the simulated lab. Tolerances are in test_search.c. */
#include "tests/unit/lab.h"
#include <string.h>

/* One workaround, and the only obligation that it does not meet, if there is one. */
typedef struct {
    const char *name;
    Conditions conditions;
    Plant plant;
    Verdict verdict;
    Obligation obligation;
    State state;
    const char *words; /* of the reason */
} Row;

#define ALL_MET VERDICT_STALE, OBLIGATION_COUNT, STATE_MET
#define OPEN(obligation) VERDICT_UNPROVEN, OBLIGATION_##obligation, STATE_OPEN
#define FAILED(verdict, obligation) VERDICT_##verdict, OBLIGATION_##obligation, STATE_FAILED

static const Row rows[] = {
    {"met/fix", {0}, {0}, ALL_MET, "passed 10 of 10 runs without the workaround on first"},
    {"met/verify", {.verifies = TRUE}, {0}, ALL_MET, "10 of 10"},
    {"met/two-targets", {.two_targets = TRUE}, {0}, ALL_MET, "on first, second"},
    {"met/compiled-on-one", {.two_targets = TRUE}, {.absent_on = ON_FIRST}, ALL_MET, "on second"},
    {"met/named-platform", {.two_targets = TRUE}, {.platform = "second"}, ALL_MET, NULL},
    {"met/supported-platform", {.two_targets = TRUE, .supported = "second"}, {0}, ALL_MET, NULL},

    {"covered/dead-place", {0}, {.has_dead_place = TRUE}, OPEN(COVERED), "defined(OTHER) was in force on no target"},
    {"covered/not-compiled", {0}, {.absent_on = ON_FIRST}, OPEN(COVERED), "it is not compiled"},
    {"covered/named-platform", {0}, {.platform = "second"}, OPEN(COVERED), "no target has those tags"},
    {"covered/not-compiled-on-named-platform",
     {.two_targets = TRUE},
     {.platform = "second", .absent_on = ON_SECOND},
     OPEN(COVERED),
     "no target with those tags ran it"},
    {"covered/supported-platform", {.supported = "second"}, {0}, OPEN(COVERED), "second, which the project supports"},
    {"covered/silent-target", {.two_targets = TRUE, .silent = ON_SECOND}, {0}, OPEN(COVERED), "gave no answer"},
    {"covered/only-target-down", {.down = ON_FIRST}, {0}, OPEN(COVERED), "on first, the target is down"},
    {"covered/one-target-down", {.two_targets = TRUE, .down = ON_SECOND}, {0}, OPEN(COVERED), "on second, the target"},
    {"covered/target-goes-down", {.two_targets = TRUE, .goes_down = ON_SECOND}, {0}, OPEN(COVERED), "is down"},
    {"covered/probe-error", {0}, {.probe_error = ERROR_AT_ITS_LINE}, OPEN(COVERED), "compile: error: no such thing"},

    {"control/broken-setup", {.setup_broken = TRUE}, {0}, OPEN(CONTROL), "so do all of its enabled neighbours"},

    {"fresh/probe-build", {.stale = ON_FIRST}, {0}, OPEN(FRESH), "built from another tree"},
    {"fresh/on-one-target", {.two_targets = TRUE, .stale = ON_SECOND}, {0}, OPEN(FRESH), "on second"},
    {"fresh/confirming-build", {.stale_after = TRUE}, {0}, OPEN(FRESH), "left an earlier program in place"},

    {"checked/no-assertion", {0}, {.asserts_nothing = TRUE}, OPEN(CHECKED), "no assertion ran"},

    {"alone/needs-company", {0}, {.needs_company = TRUE}, OPEN(ALONE), "but not by itself"},
    {"alone/breaks-neighbour", {0}, {.breaks_neighbour = TRUE}, FAILED(UNPROVEN, ALONE), "Lab.Neighbour"},
    {"alone/fails-among-others", {0}, {.fails_in_whole_run = TRUE}, FAILED(UNPROVEN, ALONE), "confirming run failed"},

    {"repeated/recalled-doubt", {0}, {.recalled_doubt = "it hung"}, OPEN(REPEATED), "is on record: it hung"},
    {"repeated/recalled-flake", {0}, {.recalled_flaky = "it hung"}, FAILED(FLAKY, REPEATED), "an earlier sweep"},

    {"same-edit/refusal", {0}, {.refusal = "a macro names it"}, FAILED(UNPROVEN, SAME_EDIT), "a macro names it"},
    {"same-edit/error", {0}, {.cleanup_error = ERROR_AT_ITS_LINE}, FAILED(UNPROVEN, SAME_EDIT), "does not compile"},

    {"needed/fails", {0}, {.fails_on = ON_FIRST}, FAILED(NEEDED, REPEATED), "on first: an assertion failed"},
    {"needed/crashes", {0}, {.fails_on = ON_FIRST, .crashes = TRUE}, FAILED(NEEDED, REPEATED), "it crashed"},
    {"needed/on-one-target", {.two_targets = TRUE}, {.fails_on = ON_SECOND}, FAILED(NEEDED, REPEATED), "on second:"},

    /* Ten trials come first, then the run alone, then the whole program. */
    {"flaky/first-trial", {0}, {.fails_in_run = 1}, FAILED(FLAKY, REPEATED), "both passes and fails"},
    {"flaky/last-trial", {0}, {.fails_in_run = 10}, FAILED(FLAKY, REPEATED), "both passes and fails"},
    {"flaky/run-alone", {0}, {.fails_in_run = 11}, FAILED(FLAKY, REPEATED), "both passes and fails"},
    {"flaky/confirming-run", {0}, {.fails_in_run = 12}, FAILED(FLAKY, REPEATED), "confirming run failed"},
    {"flaky/suspect", {0}, {.says_flaky = TRUE, .fails_in_run = 3000}, FAILED(FLAKY, REPEATED), NULL},
};

static void test_row(gconstpointer data)
{
    const Row *row = data;
    g_autoptr(Swept) swept = lab_sweep(row->conditions, &row->plant, 1);
    const Decision *decision = swept->decisions->pdata[0];

    assert_verdict(decision, row->verdict, row->words);
    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++) {
        const Claim *claim = &decision->proof[obligation];
        const gboolean passed_over = row->verdict != VERDICT_STALE && obligation != row->obligation &&
                                     g_str_equal(claim->reason, "it was not examined");
        const gboolean is_open = passed_over || (row->conditions.verifies && obligation == OBLIGATION_GREEN);
        const State expected = obligation == row->obligation ? row->state : is_open ? STATE_OPEN : STATE_MET;

        if (claim->state != expected)
            g_test_fail_printf("%s is %s: %s", obligation_names[obligation], state_names[claim->state], claim->reason);
        g_assert_cmpint(claim->obligation, ==, obligation);
        g_assert_true(claim->state == STATE_MET || claim->next);
    }
    if (row->state != STATE_MET)
        g_assert_cmpstr(decision->reason, ==, decision->proof[row->obligation].reason);
    if (row->verdict == VERDICT_NEEDED)
        g_assert_cmpint(decision->proof[OBLIGATION_CONTROL].state, ==, STATE_MET);
}

static void test_what_is_held_costs_nothing(void)
{
    g_autoptr(Swept) swept = lab_sweep((Conditions){0}, &(Plant){.held = "it is marked to be kept"}, 1);
    const Decision *decision = swept->decisions->pdata[0];

    assert_verdict(decision, VERDICT_HELD, "it is marked to be kept");
    g_assert_cmpuint(swept->rounds, ==, 0);
    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
        g_assert_cmpint(decision->proof[obligation].state, ==, STATE_OPEN);
}

static void test_a_failure_counts_though_another_target_is_down(void)
{
    g_autoptr(Swept) swept =
        lab_sweep((Conditions){.two_targets = TRUE, .down = ON_SECOND}, &(Plant){.fails_on = ON_FIRST}, 1);

    assert_verdict(swept->decisions->pdata[0], VERDICT_NEEDED, "on first");
}

/* How often a sound workaround is tried, beside a sibling. The policy is 10 repeats, or 150 and 60 seconds. */
typedef struct {
    const char *name;
    Plant plant, sibling;
    guint passes;
    const char *bound;
} Suspect;

static const Suspect suspects[] = {
    {"none", {0}, {0}, 10, "26%"},
    {"by-comment", {.says_flaky = TRUE}, {0}, 3000, "0.1%"},
    {"by-ledger", {.was_flaky = TRUE}, {0}, 3000, "0.1%"},
    {"until-flaky-seconds", {.says_flaky = TRUE, .seconds = 0.125}, {0}, 480, NULL},
    {"at-least-flaky-repeats", {.says_flaky = TRUE, .seconds = 5}, {0}, 150, NULL},
    {"sibling-flakes", {.comment = "SDK bug"}, {.comment = "SDK bug", .fails_in_run = 4}, 3000, NULL},
    {"sibling-flakes-at-last", {.comment = "SDK bug"}, {.comment = "SDK bug", .fails_in_run = 12}, 3000, NULL},
    {"sibling-flaked-before", {.comment = "SDK bug"}, {.comment = "SDK bug", .was_flaky = TRUE}, 3000, NULL},
    {"sibling-only-fails", {.comment = "SDK bug"}, {.comment = "SDK bug", .fails_on = ON_FIRST}, 10, NULL},
    {"another-comment", {.comment = "SDK bug"}, {.comment = "slow", .fails_in_run = 4}, 10, NULL},
    {"no-comments", {0}, {.fails_in_run = 4}, 10, NULL},
};

static void test_suspect(gconstpointer data)
{
    const Suspect *row = data;
    const Plant plants[] = {row->plant, row->sibling};
    g_autoptr(Swept) swept = lab_sweep((Conditions){0}, plants, G_N_ELEMENTS(plants));
    const Decision *decision = swept->decisions->pdata[0];

    assert_verdict(decision, VERDICT_STALE, NULL);
    g_assert_cmpuint(g_array_index(decision->evidence, Evidence, 0).passes, ==, row->passes);
    if (row->bound)
        g_assert_nonnull(strstr(decision->proof[OBLIGATION_REPEATED].reason, row->bound));
}

/* One workaround spoils a job that it shares with sound ones. Wherever it stands, it alone is to stay. */
typedef struct {
    const char *name;
    Plant plant;
    Verdict verdict;
    guint most_builds; /* of `fix` */
    const char *words;
} Culprit;

static const Culprit culprits[] = {
    {"fails", {.fails_on = ON_FIRST}, VERDICT_NEEDED, 2, NULL},
    {"crashes", {.fails_on = ON_FIRST, .crashes = TRUE}, VERDICT_NEEDED, 2, "it crashed"},
    {"crashes-once", {.fails_in_run = 3, .crashes = TRUE}, VERDICT_FLAKY, 2, "it crashed"},
    {"held", {.held = "kept"}, VERDICT_HELD, 2, NULL},
    {"refused", {.refusal = "a macro names it"}, VERDICT_UNPROVEN, 2, "cannot be rewritten"},
    {"breaks-neighbour", {.breaks_neighbour = TRUE}, VERDICT_UNPROVEN, 3, "Lab.Neighbour"},
    {"fails-among-others", {.fails_in_whole_run = TRUE}, VERDICT_UNPROVEN, 3, "an assertion failed"},
    {"probe-error", {.probe_error = ERROR_AT_ITS_LINE}, VERDICT_UNPROVEN, 3, "its probe does not compile"},
    {"probe-error-elsewhere", {.probe_error = ERROR_ELSEWHERE}, VERDICT_UNPROVEN, 6, "no such thing"},
    {"probe-does-not-link", {.probe_error = ERROR_IN_LINKER}, VERDICT_UNPROVEN, 8, "undefined reference"},
};

static void test_culprit(gconstpointer data)
{
    enum { COUNT = 5 };
    const Culprit *row = data;

    for (gboolean verifies = FALSE; verifies <= TRUE; verifies++) {
        for (guint place = 0; place < COUNT; place++) {
            Plant plants[COUNT] = {0};

            plants[place] = row->plant;

            g_autoptr(Swept) swept = lab_sweep((Conditions){.verifies = verifies}, plants, COUNT);
            EACH (const Decision, decision, swept->decisions)
                assert_verdict(decision, decision_index == place ? row->verdict : VERDICT_STALE,
                               decision_index == place ? row->words : NULL);
            g_assert_cmpuint(swept->builds, <=, row->most_builds - verifies);
        }
    }
}

static void test_several_culprits(void)
{
    const Plant plants[] = {{0}, {.breaks_neighbour = TRUE}, {.cleanup_error = ERROR_IN_LINKER},
                            {0}, {.breaks_neighbour = TRUE}, {0}};
    const Verdict verdicts[] = {VERDICT_STALE, VERDICT_UNPROVEN, VERDICT_UNPROVEN,
                                VERDICT_STALE, VERDICT_UNPROVEN, VERDICT_STALE};
    g_autoptr(Swept) swept = lab_sweep((Conditions){0}, plants, G_N_ELEMENTS(plants));

    for (gsize i = 0; i < G_N_ELEMENTS(verdicts); i++)
        assert_verdict(swept->decisions->pdata[i], verdicts[i], NULL);
}

/* Passes the observations through their JSON text into a new record, and judges that. */
static GPtrArray *judge_stored(const Swept *swept, guint count)
{
    g_autoptr(Record) record = record_new();

    for (guint i = 0; i < count; i++) {
        const Observation *original = swept->record->observations->pdata[i];
        g_autoptr(json_t) json = observation_to_json(original);
        g_autofree char *text = json_dumps(json, JSON_COMPACT);
        g_autoptr(json_t) read = json_loads(text, 0, NULL);
        Observation *observation = observation_from_json(read);

        observation->origin = original->origin;
        record_add(record, observation);
    }

    g_autoptr(Review) review = review_new(swept->input, record);
    return judge(review);
}

/* A sweep may be cut short within a round, too. */
static void test_nothing_is_stale_before_the_last_observation(void)
{
    const Plant plants[] = {{0}, {.fails_on = ON_SECOND}, {.value = "0.5", .need = {0.1, 0.2}}};
    g_autoptr(Swept) swept = lab_sweep((Conditions){.two_targets = TRUE}, plants, G_N_ELEMENTS(plants));
    const guint all = swept->record->observations->len;
    g_autoptr(GPtrArray) again = judge_stored(swept, all);

    assert_verdict(again->pdata[0], VERDICT_STALE, NULL);
    assert_verdict(again->pdata[2], VERDICT_LOOSE, NULL);
    EACH (const Decision, decision, swept->decisions)
        assert_verdict(again->pdata[decision_index], decision->verdict, decision->reason);
    for (guint count = 0; count < all; count++) {
        g_autoptr(GPtrArray) decisions = judge_stored(swept, count);

        EACH (const Decision, decision, decisions)
            g_assert_false(decision_cleans(decision));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_ROWS("/judge", rows, test_row);
    ADD_ROWS("/judge/suspect", suspects, test_suspect);
    ADD_ROWS("/judge/culprit", culprits, test_culprit);
    g_test_add_func("/judge/culprit/several", test_several_culprits);
    g_test_add_func("/judge/needed/another-target-down", test_a_failure_counts_though_another_target_is_down);
    g_test_add_func("/judge/held", test_what_is_held_costs_nothing);
    g_test_add_func("/judge/cut-short", test_nothing_is_stale_before_the_last_observation);
    return g_test_run();
}
