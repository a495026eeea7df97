/* All tolerances are searched together in at most ten rounds: the default, up to eight steps, and the proposal.
 * A step tries as many values at once as it takes to get to the wanted precision in the steps that are left. */
#include "tool/cleanup/cleanup.h"
#include "tool/sweep/stages.h"
#include <math.h>

enum { STEPS = 8, HEADROOM_CELLS = 128, MOST_VALUES_IN_A_STEP = 16 };

static const double PRECISION = 1.003;   /* of a need above the default */
static const double LOWEST_SHARE = 1e-6; /* of the current value, where the search begins without a default */
static const double WORTH_TIGHTENING = 0.9;

static gboolean is_searched(const Candidate *candidate)
{
    return candidate->finding->kind == KIND_TOLERANCE && !candidate->finding->verdict;
}

static Experiment *try_value(GPtrArray *experiments, Candidate *candidate, Check *check, double value, guint repeats)
{
    /* Digits and an exponent, with no decimal point for the test's locale to misread. */
    const int power = value > 0 && !candidate->finding->site->integer ? (int)floor(log10(value)) - 8 : 0;
    gint64 digits = llround(value / pow(10, power));
    int exponent = power;

    for (; digits && digits % 10 == 0; exponent++)
        digits /= 10;

    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT "e%d", digits, exponent);
    Experiment *experiment = experiments_add(experiments, candidate, check, text, repeats);
    experiment->value = value;
    return experiment;
}

static void try_everywhere(GPtrArray *experiments, Candidate *candidate, double value, guint repeats)
{
    EACH (Check, check, candidate->checks)
        if (check->open)
            try_value(experiments, candidate, check, value, repeats);
}

/* Narrows the check's bounds by one experiment, or closes it if that was neither a pass nor a failure. */
static void learn(const Experiment *experiment)
{
    Check *check = experiment->check;
    const Result result = experiment_conclude(experiment, NULL);

    if (result == RESULT_PASSED)
        check->holds = MIN(check->holds, experiment->value);
    else if (result == RESULT_FAILED)
        check->fails = MAX(check->fails, experiment->value);
    if (!check->open)
        return;
    if (result != RESULT_PASSED && result != RESULT_FAILED) {
        experiment_conclude(experiment, check->evidence);
        check->open = FALSE;
    } else if (check->fails >= check->holds) {
        check_close(check, RESULT_FLAKY, "it passed at %.3g and failed at %.3g", check->holds, check->fails);
    }
}

static gboolean try_defaults(Sweep *sweep, GError **error)
{
    g_autoptr(GPtrArray) experiments = experiments_new();

    EACH (Candidate, candidate, sweep->candidates) {
        const double standard = rule_default(candidate->finding->rule);

        if (!is_searched(candidate))
            continue;
        EACH (Check, check, candidate->checks) {
            check->fails = -1;
            check->holds = candidate->finding->number;
        }
        try_everywhere(experiments, candidate, isnan(standard) ? 0 : standard,
                       isnan(standard) ? 1 : candidate->repeats);
    }
    if (!trials_run(sweep, "trying tolerances at their defaults", experiments, error))
        return FALSE;
    EACH (const Experiment, experiment, experiments) {
        experiment_conclude(experiment, experiment->check->evidence);
        learn(experiment);
    }
    return TRUE;
}

static void add_step(GPtrArray *experiments, Candidate *candidate, Check *check, guint steps_left)
{
    const Finding *finding = candidate->finding;
    const double standard = rule_default(finding->rule);
    const gboolean integer = finding->site->integer;
    /* Under the default only the headroom is of interest, and even steps serve it. */
    const gboolean even = integer || check->holds <= standard;
    const double low = MAX(check->fails, even ? -integer : finding->number * LOWEST_SHARE);
    const double high = check->holds;

    if (high <= low)
        return;

    double cells = log(high / low) / log(PRECISION);
    if (even)
        cells = integer ? high - low : (high - low) / standard * HEADROOM_CELLS;
    if (cells <= 1 + 1e-6)
        return;

    const guint parts = (guint)CLAMP(ceil(pow(cells, 1.0 / steps_left) - 1e-6), 2, MOST_VALUES_IN_A_STEP);
    for (guint part = 1; part < parts; part++) {
        const double share = (double)part / parts;
        const double value = even ? low + (high - low) * share : low * pow(high / low, share);

        try_value(experiments, candidate, check, integer ? floor(value) : value, 1);
    }
}

static gboolean search(Sweep *sweep, GError **error)
{
    for (guint step = 1; step <= STEPS; step++) {
        g_autoptr(GPtrArray) experiments = experiments_new();
        g_autofree char *phase = g_strdup_printf("searching tolerances, step %u of at most %d", step, STEPS);

        EACH (Candidate, candidate, sweep->candidates)
            EACH (Check, check, candidate->checks)
                if (is_searched(candidate) && check->open && !verdict_is_foregone(candidate))
                    add_step(experiments, candidate, check, STEPS - step + 1);
        if (!trials_run(sweep, phase, experiments, error))
            return FALSE;
        EACH (const Experiment, experiment, experiments)
            learn(experiment);
    }
    return TRUE;
}

static double worst_need(const Candidate *candidate)
{
    double need = 0;

    EACH (const Check, check, candidate->checks)
        if (check->open)
            need = MAX(need, check->holds);
    return need;
}

static double with_margin(const Sweep *sweep, const Candidate *candidate)
{
    const double wanted = worst_need(candidate) * (1 + sweep->config->margin);
    const double unit = wanted > 0 ? pow(10, floor(log10(wanted)) - 2) : 1;

    /* For a whole-numbered error, 1.05 allows no more than 1 does. */
    return candidate->finding->site->integer ? floor(wanted + 1e-9) : ceil(wanted / unit - 1e-9) * unit;
}

/* Gives the verdict that the search allows, or a value that has yet to be tried. */
static void decide(const Sweep *sweep, Candidate *candidate, GPtrArray *experiments)
{
    Finding *finding = candidate->finding;
    const double proposal = with_margin(sweep, candidate);
    const char *platform = plan_missing_platform(sweep, candidate, TRUE);
    gboolean any_open = FALSE;

    EACH (const Check, check, candidate->checks) {
        any_open |= check->open;
        if (check->open && !verdict_is_foregone(candidate))
            check->evidence->need = check->holds;
    }
    if (!any_open || platform || verdict_is_foregone(candidate) ||
        worst_need(candidate) <= rule_default(finding->rule)) {
        verdict_from_evidence(sweep, candidate);
    } else if (proposal <= finding->number * WORTH_TIGHTENING * (1 + 1e-9)) {
        finding->proposed = literal_format(finding->value, proposal, finding->site->integer);
        try_everywhere(experiments, candidate, literal_value(finding->proposed), candidate->repeats);
    } else {
        g_autoptr(GPtrArray) worst = strings_new();

        EACH (const Check, check, candidate->checks)
            if (check->open && check->holds * PRECISION >= worst_need(candidate))
                strings_add(worst, check->cell->target->name);

        g_autofree char *targets = strings_join(worst, ", ");
        finding_judge(finding, VERDICT_NEEDED, "it needs %.3g of its %s on %s", worst_need(candidate), finding->value,
                      targets);
    }
}

gboolean stage_search(Sweep *sweep, GError **error)
{
    g_autoptr(GPtrArray) experiments = experiments_new();

    EACH (const Candidate, candidate, sweep->candidates)
        if (is_searched(candidate) && verdict_is_foregone(candidate))
            verdict_from_evidence(sweep, candidate);
    if (!try_defaults(sweep, error) || !search(sweep, error))
        return FALSE;
    EACH (Candidate, candidate, sweep->candidates)
        if (is_searched(candidate))
            decide(sweep, candidate, experiments);
    if (!trials_run(sweep, "trying the tightened tolerances", experiments, error))
        return FALSE;

    /* A failure here is at a value above one that passed. */
    EACH (const Experiment, experiment, experiments)
        if (experiment_conclude(experiment, experiment->check->evidence) == RESULT_FAILED)
            experiment->check->evidence->result = RESULT_FLAKY;
    EACH (const Candidate, candidate, sweep->candidates)
        if (is_searched(candidate))
            verdict_from_evidence(sweep, candidate);
    return TRUE;
}
