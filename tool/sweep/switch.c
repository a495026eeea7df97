#include "tool/sweep/stages.h"

/* Whether the entry has a set of versions, as in {"name", "reason", {"opset9"}}. */
static gboolean has_versions(const Finding *finding)
{
    const Site *site = finding->site;

    for (int i = site->anchor; finding->kind == KIND_BROKEN_TEST && i < site->range.last; i++)
        if (token_is(site->source, i, "{") && !token_is(site->source, i + 1, "}"))
            return TRUE;
    return FALSE;
}

static guint cases_run(const Experiment *experiment)
{
    guint cases = 0;

    EACH (const Trial, trial, experiment->trials)
        cases += trial->outcome == OUTCOME_PASSED ? trial->cases : 0;
    return cases;
}

static void conclude(const Experiment *experiment, const Experiment *control)
{
    Check *check = experiment->check;
    const Finding *finding = experiment->candidate->finding;
    const Result result = experiment_conclude(experiment, check->evidence);
    const Outcome outcome = ((const Trial *)experiment->trials->pdata[0])->outcome;

    check->open = FALSE;
    if (result == RESULT_INCONCLUSIVE && finding->masked_by &&
        (outcome == OUTCOME_ABSENT || outcome == OUTCOME_SKIPPED))
        check_close(check, result, "it is masked by the entry at %s, so its test still does not run",
                    finding->masked_by);
    else if (result == RESULT_PASSED && control && cases_run(control) >= cases_run(experiment))
        check_close(check, RESULT_INCONCLUSIVE, "the target has no case of the versions that the entry lists");
}

gboolean stage_switch(Sweep *sweep, GError **error)
{
    g_autoptr(GPtrArray) experiments = experiments_new();
    g_autoptr(GHashTable) controls = g_hash_table_new(NULL, NULL);

    EACH (Candidate, candidate, sweep->candidates) {
        const Finding *finding = candidate->finding;

        if (finding->verdict || finding->kind == KIND_TOLERANCE)
            continue;
        EACH (Check, check, candidate->checks) {
            if (!check->open)
                continue;

            /* Where it cannot be removed anyway, one run still tells whether it is needed. */
            Experiment *experiment =
                experiments_add(experiments, candidate, check, finding->kind == KIND_DISABLED_TEST ? NULL : "off",
                                verdict_is_foregone(candidate) ? 1 : candidate->repeats);
            experiment->refuted = &candidate->refuted;
            if (has_versions(finding))
                g_hash_table_insert(controls, experiment, experiments_observe(experiments, check->cell, check->tests));
        }
    }
    if (!trials_run(sweep, "trying tests without their workarounds", experiments, error))
        return FALSE;
    EACH (const Experiment, experiment, experiments)
        if (experiment->candidate)
            conclude(experiment, g_hash_table_lookup(controls, experiment));
    EACH (const Candidate, candidate, sweep->candidates)
        if (!candidate->finding->verdict && candidate->finding->kind != KIND_TOLERANCE)
            verdict_from_evidence(sweep, candidate);
    return TRUE;
}
