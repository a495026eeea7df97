#include "tool/sweep/stages.h"

static gboolean takes_part(const Candidate *candidate)
{
    const Finding *finding = candidate->finding;

    return !finding->verdict && (finding->kind == KIND_TOLERANCE || plan_needs_discovery(finding));
}

/* Runs each test once in each cell, and maps "cell test", and "cell @label", to the Trial that shows it. */
static GHashTable *observe(Sweep *sweep, GPtrArray *experiments, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    EACH (Cell, cell, sweep->cells) {
        g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GPtrArray) tests = g_ptr_array_new();

        EACH (const Candidate, candidate, sweep->candidates)
            EACH (const Check, check, candidate->checks)
                if (takes_part(candidate) && check->open && check->cell == cell)
                    EACH (char, test, check->tests)
                        if (g_hash_table_add(wanted, test))
                            g_ptr_array_add(tests, test);

        const Experiment *experiment = experiments_observe(experiments, cell, tests);
        EACH (Trial, trial, experiment->trials)
            g_hash_table_insert(seen, g_strdup_printf("%p %s", (void *)cell, trial->test), trial);
    }
    if (!trials_run(sweep, "finding the tests that reach each place", experiments, error))
        return NULL;
    EACH (const Experiment, experiment, experiments) {
        EACH (Trial, trial, experiment->trials) {
            g_auto(GStrv) labels = g_strsplit(trial->labels ? trial->labels : "", " ", -1);

            for (char **label = labels; *label; label++)
                if (g_str_has_prefix(*label, OUTSIDE_TESTS))
                    g_hash_table_insert(seen, g_strdup_printf("%p %s", (void *)experiment->cell, *label), trial);
        }
    }
    return g_steal_pointer(&seen);
}

static const Trial *observed(GHashTable *seen, const Check *check, const char *test)
{
    g_autofree char *key = g_strdup_printf("%p %s", (void *)check->cell, test);

    return g_hash_table_lookup(seen, key);
}

/* Keeps the tests that reach the place here. One that reaches it elsewhere but cannot run here leaves a doubt. */
static void narrow(const Finding *finding, Check *check, GHashTable *seen, GHashTable *relevant, const char *label)
{
    GPtrArray *reaching = strings_new();
    g_autofree char *outside = g_strconcat(OUTSIDE_TESTS, label, NULL);

    if (observed(seen, check, outside))
        check_close(check, RESULT_INCONCLUSIVE, "it is reached outside any test, so no test can answer for it");

    EACH (const char, test, check->tests) {
        const Trial *trial = observed(seen, check, test);
        const gboolean reached = trial_reached(trial, label);

        if (!g_hash_table_contains(relevant, test) && trial->outcome != OUTCOME_DOWN)
            continue;
        if (reached && (trial->outcome == OUTCOME_PASSED || finding->kind == KIND_SKIP))
            g_ptr_array_add(reaching, g_strdup(test));
        else if (trial->outcome == OUTCOME_FAILED)
            check_close(check, RESULT_INCONCLUSIVE, "%s fails even with it: %s", test, trial->detail);
        else if (trial->outcome != OUTCOME_PASSED && (trial->outcome != OUTCOME_ABSENT || check->cell->listing))
            check_close(check, RESULT_INCONCLUSIVE, "%s", trial->detail);
    }
    g_ptr_array_unref(check->tests);
    check->tests = reaching;
    if (check->open && !reaching->len)
        check_close(check, RESULT_NOT_APPLICABLE, "it was not reached by any test");
}

gboolean stage_discover(Sweep *sweep, GError **error)
{
    g_autoptr(GPtrArray) experiments = experiments_new();
    g_autoptr(GHashTable) seen = observe(sweep, experiments, error);

    if (!seen)
        return FALSE;
    EACH (const Candidate, candidate, sweep->candidates) {
        if (!takes_part(candidate))
            continue;

        g_autoptr(GHashTable) relevant = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autofree char *label = trials_label(candidate->finding);
        EACH (const Check, check, candidate->checks)
            EACH (const char, test, check->tests)
                if (check->open &&
                    (!plan_needs_discovery(candidate->finding) || trial_reached(observed(seen, check, test), label)))
                    g_hash_table_add(relevant, g_strdup(test));
        EACH (Check, check, candidate->checks)
            if (check->open)
                narrow(candidate->finding, check, seen, relevant, label);
    }
    return TRUE;
}
