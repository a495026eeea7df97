/* Tolerances. The lowest value is tried first: the project's default, a bound's earlier value, or else the floor. Then
 * at most eight steps find what each target needs, and the value that would be written is repeated.
 *
 * Every step follows from the bounds so far, so the search keeps no state of its own. */
#include "hw/batch.h"
#include "tool/model/labels.h"
#include "tool/sweep/assess.h"
#include <math.h>

enum { STEPS = 8, HEADROOM_PARTS = 128, MOST_PARTS_IN_A_STEP = 16, CROWDED = 8 };

static const double PRECISION = 1.003; /* of a need above the default */
static const double SLACK = 1e-6;      /* between a float and the same number as a double */
static const double NOT_THIN = 0.95;   /* the share of its default at which a crowded tolerance is tried */
static const double IMPOSSIBLE = -1;
static const double HUGE_FACTOR = 1e6;

/* One standing's part of the search. Its need lies above `fails`, and at or under `holds`. */
typedef struct {
    Standing *standing;
    double lowest;
    double fails, holds;
} Bounds;

/* Digits and an exponent, with no decimal point for the test's locale to misread. */
const char *search_value_text(const Candidate *candidate, double value)
{
    int exponent = value > 0 && !candidate->integer ? (int)floor(log10(value)) - 8 : 0;
    gint64 digits = llround(value / pow(10, exponent));

    for (; digits && digits % 10 == 0; exponent++)
        digits /= 10;
    return interned("%" G_GINT64_FORMAT "e%d", digits, exponent);
}

static Summary summary_at(const Assessment *assessment, const Standing *standing, const char *value)
{
    return summarise(attempt_of(assessment, standing, PURPOSE_TRIAL, value), standing->tests);
}

/* Steps can be compared only if they have the same inputs. The repeats then try others. */
static void try_once(Assessment *assessment, const Standing *standing, Aim aim, double value, guint largest_crowd)
{
    request_runs(assessment,
                 (Request){.standing = standing,
                           .purpose = PURPOSE_TRIAL,
                           .aim = aim,
                           .value = search_value_text(assessment->candidate, value),
                           .same_inputs = hw_suite_draws_inputs(standing->cell->suite),
                           .largest_crowd = largest_crowd},
                 0);
}

static double reported(const Standing *standing, const char *label, double otherwise)
{
    const double *value = g_hash_table_lookup(standing->record->defaults, label);

    return label ? (value ? *value : NAN) : otherwise;
}

/* What the tolerance would be on this target after a removal in this way; NAN if that is unknown, or looser. */
static double default_on(const Candidate *candidate, const Standing *standing, Fallback fallback)
{
    const Defaults *defaults = &candidate->defaults;
    const double written = reported(standing, defaults->empty_label, defaults->written);
    const double helper = reported(standing, defaults->helper_label, defaults->helper);
    const gboolean agrees = !defaults->helper_must_agree || fabs(helper - written) <= SLACK * written;
    const double value = fallback == FALLBACK_WRITTEN ? written : agrees ? helper : NAN;

    return value <= candidate->finding->number * (1 + SLACK) ? value : NAN;
}

/* FALLBACK_GUESSED if no way of removing it is safe on every target. */
static Fallback choose_fallback(const Assessment *assessment)
{
    for (Fallback fallback = FALLBACK_OMITTED; fallback <= FALLBACK_WRITTEN; fallback++) {
        const Fallback required = assessment->wide ? assessment->candidate->limits.fallback : FALLBACK_GUESSED;
        gboolean everywhere = required == FALLBACK_GUESSED || required == fallback;

        EACH_IN (const Standing, standing, assessment->standings)
            everywhere &= !standing->open || !isnan(default_on(assessment->candidate, standing, fallback));
        if (everywhere)
            return fallback;
    }
    return FALLBACK_GUESSED;
}

/* Whether the lowest value is one that the project has chosen, as the floor is not. */
static gboolean has_base(const Assessment *assessment)
{
    return assessment->fallback != FALLBACK_GUESSED || assessment->candidate->returns_to->len;
}

static double lowest_on(const Assessment *assessment, const Standing *standing)
{
    const Candidate *candidate = assessment->candidate;

    if (assessment->fallback != FALLBACK_GUESSED)
        return default_on(candidate, standing, assessment->fallback);
    return candidate->returns_to->len ? literal_value(candidate->returns_to->pdata[0]) : candidate->floor;
}

static void read_bounds(Assessment *assessment, Bounds *bounds)
{
    const Finding *finding = assessment->candidate->finding;
    Standing *standing = bounds->standing;

    bounds->fails = -1;
    bounds->holds = finding->number;
    EACH (const Attempt, attempt, lists_get(standing->record->attempts, finding->id)) {
        const double value = attempt->purpose == PURPOSE_TRIAL ? g_ascii_strtod(attempt->value, NULL) : NAN;
        const Summary summary = summarise(attempt, standing->tests);

        if (!(value >= 0 && value <= finding->number * (1 + SLACK)) || !standing->open)
            continue;
        if (summary.sum == SUM_PASSED) {
            bounds->holds = MIN(bounds->holds, value);
        } else if (summary.sum == SUM_FAILED) {
            bounds->fails = MAX(bounds->fails, value);
        } else if (summary.sum == SUM_FLAKY) {
            standing->evidence.passes = summary.tally->passes + summary.tally->soft_passes;
            standing->evidence.runs = standing->evidence.passes + summary.tally->failures;
            call_flaky(assessment, standing, summary.detail);
        } else if (summary.tally->backend_down) {
            doubt_backend(assessment, standing, summary.tally->backend_down);
        } else if (summary.sum == SUM_OTHER) {
            doubt_on(assessment, standing, OBLIGATION_CHECKED, summary.detail,
                     "add a target on which its tests run to their end");
        }
    }
    if (standing->open && bounds->fails >= bounds->holds * (1 - SLACK / 1000))
        call_flaky(assessment, standing,
                   interned("it passed at %.3g and failed at %.3g", bounds->holds, bounds->fails));
}

/* Whether so many tolerances share one of its tests that each cannot have runs of its own. */
static gboolean is_crowded(const Standing *standing)
{
    EACH (const char, test, standing->tests) {
        const GPtrArray *labels = ((const TestResult *)g_hash_table_lookup(standing->record->control, test))->labels;

        if (labels && labels->len > 2 * CROWDED) /* each has a label, and one that says how its call ended */
            return TRUE;
    }
    return FALSE;
}

/* Under the default only the headroom is of interest, and even steps serve it. */
static void step_under_default(Assessment *assessment, const Bounds *bounds)
{
    const gboolean integer = assessment->candidate->integer;
    const double low = MAX(bounds->fails, integer ? -1 : 0);

    if (bounds->holds - low <= (integer ? 1 : bounds->lowest / HEADROOM_PARTS * (1 + SLACK)))
        return;
    if (is_crowded(bounds->standing))
        try_once(assessment, bounds->standing, AIM_VALUE,
                 integer ? floor(bounds->lowest * NOT_THIN) : bounds->lowest * NOT_THIN, 0);
    else
        try_once(assessment, bounds->standing, AIM_VALUE,
                 integer ? floor((low + bounds->holds) / 2) : (low + bounds->holds) / 2, 1);
}

/* A step tries as many values at once as it takes to get to the wanted precision in STEPS steps. */
static void step_over_default(Assessment *assessment, const Bounds *bounds)
{
    const Candidate *candidate = assessment->candidate;
    const double start = MAX(bounds->lowest, candidate->floor);
    const double low = MAX(bounds->fails, start);
    const double high = bounds->holds;
    const double all = candidate->integer ? candidate->finding->number - start
                                          : log(candidate->finding->number / start) / log(PRECISION);
    const double left = candidate->integer ? high - low : log(high / low) / log(PRECISION);
    const double parts = MIN(CLAMP(ceil(pow(all, 1.0 / STEPS)), 2, MOST_PARTS_IN_A_STEP), ceil(left - SLACK));

    for (guint part = 1; part < parts; part++)
        try_once(assessment, bounds->standing, AIM_VALUE,
                 candidate->integer ? floor(low + (high - low) * part / parts) : low * pow(high / low, part / parts),
                 1);
}

static void take_evidence(Standing *standing, Summary summary)
{
    const gboolean failed = summary.sum == SUM_FAILED;

    standing->evidence.result = failed ? RESULT_FAILED : RESULT_PASSED;
    standing->evidence.passes = failed ? 0 : MAX(summary.tally->passes, 1);
    standing->evidence.runs = failed ? 1 : standing->evidence.passes;
    standing->evidence.detail = summary.detail;
}

static void search_on(Assessment *assessment, const Bounds *bounds)
{
    Standing *standing = bounds->standing;
    const Summary first = summary_at(assessment, standing, standing->value);

    if (first.sum == SUM_FAILED) {
        call_needed_on(assessment, standing);
        take_evidence(standing, first);
        step_over_default(assessment, bounds);
    } else if (!has_base(assessment)) {
        try_once(assessment, standing, AIM_VALUE, bounds->lowest, 0);
    } else if (first.tally->passes < assessment->inquiry->config->repeats) {
        request_repeats(assessment, standing, AIM_VALUE, first);
    } else {
        take_evidence(standing, first);
        step_under_default(assessment, bounds);
    }
}

/* Where it cannot be changed for want of another target, one run still tells how it fares here. */
static void try_without_search(Assessment *assessment, const Bounds *bounds)
{
    const Summary first = summary_at(assessment, bounds->standing, bounds->standing->value);

    if (first.sum == SUM_UNTRIED)
        try_once(assessment, bounds->standing, AIM_VALUE, bounds->lowest, 0);
    else
        take_evidence(bounds->standing, first);
}

static double with_margin(const Assessment *assessment, double need)
{
    const double wanted = MAX(need, assessment->candidate->floor) * (1 + assessment->inquiry->config->margin);
    const double unit = wanted > 0 ? pow(10, floor(log10(wanted)) - 2) : 1;

    /* For a whole-numbered error, 1.05 allows no more than 1 does. */
    return assessment->candidate->integer ? floor(wanted + 1e-9) : ceil(wanted / unit - 1e-9) * unit;
}

static void call_needed(Assessment *assessment, const GArray *all, double need)
{
    const Finding *finding = assessment->candidate->finding;
    g_autoptr(GPtrArray) worst = g_ptr_array_new();
    gboolean any_failed = FALSE;

    EACH_IN (const Bounds, bounds, all) {
        any_failed |= bounds->fails >= 0;
        if (bounds->holds * PRECISION >= need)
            interned_add(worst, bounds->standing->evidence.target);
    }

    g_autofree char *targets = strings_join(worst, ", ");
    if (any_failed)
        assessment->needed = interned("it needs %.3g of its %s on %s", need, finding->value, targets);
    else
        doubt(assessment, (Claim){OBLIGATION_SAME_EDIT, STATE_OPEN,
                                  "it has no default to fall back to, and is as tight as it can sensibly be",
                                  "mark it `// unskip: keep <reason>`"});
}

/* A batch target cannot wait for what the others need, so it repeats the value that it would choose alone. Where that
 * is no looser than `final`, it is the harder trial, and stands for it. */
static const char *value_to_prove(const Assessment *assessment, const Standing *standing, double final)
{
    const char *best = search_value_text(assessment->candidate, final);
    guint most = 0;

    if (!hw_target_is_batch(standing->cell->target))
        return best;
    EACH (const Attempt, attempt, lists_get(standing->record->attempts, assessment->candidate->finding->id)) {
        const double value = attempt->purpose == PURPOSE_TRIAL ? g_ascii_strtod(attempt->value, NULL) : NAN;
        const Summary summary = summarise(attempt, standing->tests);
        const guint runs =
            summary.tally->passes + (attempt_of(assessment, standing, PURPOSE_ALONE, attempt->value) != NULL);

        if (value >= 0 && value <= final * (1 + SLACK / 100) && summary.sum == SUM_PASSED &&
            summary.tally->passes >= assessment->inquiry->config->repeats && runs > most) {
            best = attempt->value;
            most = runs;
        }
    }
    return best;
}

/* The literal that a tolerance which stays is tightened to, or NULL. A need that is only the floor gets a round number,
 * since digits would claim a measurement. */
static const char *tighter_literal(const Assessment *assessment, double need, gboolean measured)
{
    const Candidate *candidate = assessment->candidate;
    const double value = measured || candidate->integer ? with_margin(assessment, need) : pow(10, ceil(log10(need)));

    EACH (const char, earlier, candidate->returns_to)
        if (need <= literal_value(earlier) * (1 + SLACK))
            return earlier;
    if (value > candidate->finding->number * WORTH_TIGHTENING * (1 + 1e-9))
        return NULL;

    g_autofree char *literal = literal_format(candidate->finding->value, value, candidate->integer);
    return intern(literal);
}

/* Sets the value that the cleanup would leave. */
static void choose_value(Assessment *assessment, const GArray *all)
{
    const Candidate *candidate = assessment->candidate;
    gboolean removable = assessment->fallback != FALLBACK_GUESSED;
    gboolean measured = FALSE;
    double need = 0;

    EACH_IN (const Bounds, bounds, all) {
        need = MAX(need, bounds->holds);
        measured |= bounds->fails >= 0;
        removable &= bounds->fails < bounds->lowest * (1 - SLACK);
    }
    if (!removable && !(assessment->proposed = tighter_literal(assessment, need, measured)))
        call_needed(assessment, all, need);
    EACH_IN (const Bounds, bounds, all) {
        const double final = assessment->proposed ? literal_value(assessment->proposed)
                             : removable          ? bounds->lowest
                                                  : candidate->finding->number;

        bounds->standing->value = value_to_prove(assessment, bounds->standing, final);
        bounds->standing->evidence.need = bounds->holds;
        bounds->standing->evidence.need_measured = bounds->fails >= 0 || bounds->holds == 0;
        bounds->standing->evidence.headroom = final > 0 ? MAX(0, 1 - bounds->holds / final) : 0;
    }
}

/* Whether each call that the test gave the tolerance to made an assertion. */
static gboolean asserted_inside(const Candidate *candidate, const Standing *standing, const char *test)
{
    const TestResult *result = g_hash_table_lookup(standing->record->control, test);
    gboolean asserted = FALSE;

    EACH (const char, label, candidate->reach) {
        if (interned_in(result->labels, interned("%s" LABEL_UNDONE, label)))
            return FALSE;
        asserted |= interned_in(result->labels, interned("%s" LABEL_DONE, label));
    }
    return asserted;
}

/* Whether the test failed an assertion at some value. A crash shows that only if the tolerance stands in one. */
static gboolean fails_at_some_value(const Candidate *candidate, const Standing *standing, const char *test)
{
    EACH (const Attempt, attempt, lists_get(standing->record->attempts, candidate->finding->id)) {
        const Tally *tally = attempt_tally(attempt, test);

        if (attempt->purpose == PURPOSE_TRIAL && tally->failures &&
            g_ascii_strtod(attempt->value, NULL) < candidate->finding->number &&
            (!tally->died || candidate->in_assertion))
            return TRUE;
    }
    return FALSE;
}

static void check_compared(Assessment *assessment, Standing *standing)
{
    const Candidate *candidate = assessment->candidate;
    const char *impossible = search_value_text(candidate, IMPOSSIBLE);
    const Attempt *attempt = attempt_of(assessment, standing, PURPOSE_TRIAL, impossible);
    g_autoptr(GPtrArray) untried = g_ptr_array_new();

    EACH (const char, test, standing->tests) {
        const Tally *tally = attempt_tally(attempt, test);

        if (asserted_inside(candidate, standing, test) || fails_at_some_value(candidate, standing, test))
            continue;
        if (!tally->passes && !tally->soft_passes && !(tally->failures && tally->runs) &&
            tally->other == OUTCOME_PASSED)
            interned_append(untried, test);
        else if (standing->open)
            doubt_on(assessment, standing, OBLIGATION_CHECKED,
                     interned("%s does not compare with it: no impossible value fails an assertion, and none ran in "
                              "the call that it is given to",
                              test),
                     "add a target on which that comparison is made");
    }
    if (standing->open)
        request_runs(assessment,
                     (Request){.standing = standing,
                               .purpose = PURPOSE_TRIAL,
                               .aim = AIM_IMPOSSIBLE,
                               .value = impossible,
                               .tests = untried,
                               .largest_crowd = 1},
                     0);
}

double search_huge_value(const Candidate *candidate)
{
    return MAX(candidate->finding->number, 1) * HUGE_FACTOR;
}

/* In a check that two things differ, a smaller tolerance is the looser one. */
static void check_not_negated(Assessment *assessment, Standing *standing)
{
    const double huge = search_huge_value(assessment->candidate);
    const Summary summary = summary_at(assessment, standing, search_value_text(assessment->candidate, huge));

    if (summary.sum > SUM_UNTRIED)
        doubt_on(assessment, standing, OBLIGATION_SAME_EDIT,
                 interned("%s fails with a huge tolerance, so a check is negated, and a smaller one would weaken it",
                          summary.test),
                 "mark it `// unskip: keep <reason>`");
    else
        try_once(assessment, standing, AIM_HUGE, huge, 0);
}

static void prove_value(Assessment *assessment, const GArray *all)
{
    EACH_IN (const Bounds, bounds, all) {
        check_not_negated(assessment, bounds->standing);
        if (bounds->standing->open)
            check_compared(assessment, bounds->standing);
    }
    if (assessment->first_doubt) {
        g_array_set_size(assessment->requests, 0);
        return;
    }
    EACH_IN (const Bounds, bounds, all)
        request_repeats(assessment, bounds->standing, AIM_VALUE,
                        summary_at(assessment, bounds->standing, bounds->standing->value));
    if (!assessment->requests->len)
        meet(assessment, OBLIGATION_CHECKED,
             "each of its tests fails at some value, or asserts in the call that it is given to");
}

void search_assess(Assessment *assessment)
{
    const Candidate *candidate = assessment->candidate;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Bounds));

    coverage_assess(assessment);
    assessment->fallback = choose_fallback(assessment);
    EACH_IN (Standing, standing, assessment->standings) {
        Bounds bounds = {standing, lowest_on(assessment, standing), 0, 0};

        if (!standing->open)
            continue;
        standing->value = search_value_text(candidate, bounds.lowest);
        bounds.lowest = g_ascii_strtod(standing->value, NULL);
        read_bounds(assessment, &bounds);
        g_array_append_val(all, bounds);
    }
    EACH_IN (const Standing, standing, assessment->standings)
        assessment->waits |= standing->record->failure != NULL;
    EACH_IN (const Bounds, bounds, all)
        if (assessment_lacks_only_target(assessment) && !assessment->waits && has_base(assessment) &&
            bounds->standing->open)
            try_without_search(assessment, bounds);
    if (assessment->first_doubt || assessment->waits)
        return;
    EACH_IN (const Bounds, bounds, all)
        search_on(assessment, bounds);
    if (assessment->requests->len)
        return;
    choose_value(assessment, all);
    if (!assessment->needed && !assessment->first_doubt)
        prove_value(assessment, all);
}
