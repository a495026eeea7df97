/* Tolerances. The lowest value is tried first: the project's default, a bound's earlier value, or else the floor. Then
 * at most eight steps on a ladder find what each target needs, and the value that would be written is repeated.
 *
 * Every step follows from the bounds so far, so the search keeps no state of its own. */
#include "hw/batch.h"
#include "tool/model/labels.h"
#include "tool/sweep/proof/assess.h"
#include "tool/sweep/proof/ladder.h"
#include <math.h>

enum { STEPS = 8, MOST_PARTS_IN_A_STEP = 16, CROWDED = 8 };

static const double SAME_NEED = 1.003; /* between targets that are named together */
static const double NOT_THIN = 0.95;   /* the share of its default at which a crowded tolerance is tried */

/* One state's part of the search. Its need lies above `fails`, and at or under `holds`. */
typedef struct {
    TargetState *state;
    double lowest;
    double fails, holds;
} Bounds;

static Summary summary_at(const Assessment *assessment, const TargetState *state, const char *value)
{
    return summarise(attempt_of(assessment, state, PURPOSE_TRIAL, value), state->tests);
}

/* Steps can be compared only if they have the same inputs. The repeats then try others. */
static void try_once(Assessment *assessment, const TargetState *state, Aim aim, double value, guint largest_crowd)
{
    request_runs(assessment,
                 (Request){.state = state,
                           .purpose = PURPOSE_TRIAL,
                           .aim = aim,
                           .value = ladder_setting(&assessment->change->method, value),
                           .same_inputs = hw_suite_draws_inputs(state->cell->suite),
                           .largest_crowd = largest_crowd},
                 0);
}

static double reported(const TargetState *state, const char *label, double otherwise)
{
    const double *value = g_hash_table_lookup(state->record->defaults, label);

    return label ? (value ? *value : NAN) : otherwise;
}

/* What the tolerance would be on this target after a removal in this way; NAN if that is unknown, or looser. */
static double default_on(const Change *change, const TargetState *state, Fallback fallback)
{
    const Defaults *defaults = &change->method.defaults;
    const double written = reported(state, defaults->empty_label, defaults->written);
    const double helper = reported(state, defaults->helper_label, defaults->helper);
    const gboolean agrees = !defaults->helper_must_agree || fabs(helper - written) <= LADDER_SLACK * written;
    const double omitted = defaults->helper_must_agree ? written : helper;
    const double value = fallback == FALLBACK_WRITTEN ? written : agrees ? omitted : NAN;

    return value <= change->method.number * (1 + LADDER_SLACK) ? value : NAN;
}

/* FALLBACK_GUESSED if no way of removing it is safe on every target. */
static Fallback choose_fallback(const Assessment *assessment)
{
    for (Fallback fallback = FALLBACK_OMITTED; fallback <= FALLBACK_WRITTEN; fallback++) {
        const Fallback required = assessment->wide ? assessment->change->narrowing.fallback : FALLBACK_GUESSED;
        gboolean everywhere = required == FALLBACK_GUESSED || required == fallback;

        EACH_IN (const TargetState, state, assessment->states)
            everywhere &= !state->open || !isnan(default_on(assessment->change, state, fallback));
        if (everywhere)
            return fallback;
    }
    return FALLBACK_GUESSED;
}

/* Whether the lowest value is one that the project has chosen, as the floor is not. */
static gboolean has_base(const Assessment *assessment)
{
    return assessment->fallback != FALLBACK_GUESSED || assessment->change->method.returns_to->len;
}

static double lowest_on(const Assessment *assessment, const TargetState *state)
{
    const Change *change = assessment->change;

    if (assessment->fallback != FALLBACK_GUESSED)
        return default_on(change, state, assessment->fallback);
    return change->method.returns_to->len ? literal_value(change->method.returns_to->pdata[0]) : change->method.floor;
}

static void read_bounds(Assessment *assessment, Bounds *bounds)
{
    const Change *change = assessment->change;
    TargetState *state = bounds->state;

    bounds->fails = -1;
    bounds->holds = change->method.number;
    EACH (const Attempt, attempt, lists_get(state->record->attempts, change->id)) {
        const double value = attempt->purpose == PURPOSE_TRIAL ? g_ascii_strtod(attempt->value, NULL) : NAN;
        const Summary summary = summarise(attempt, state->tests);

        if (!(value >= 0 && value <= change->method.number * (1 + LADDER_SLACK)) || !state->open)
            continue;
        if (summary.sum == SUM_PASSED) {
            bounds->holds = MIN(bounds->holds, value);
        } else if (summary.sum == SUM_FAILED) {
            bounds->fails = MAX(bounds->fails, value);
        } else if (summary.sum == SUM_FLAKY) {
            state->evidence.passes = summary.tally->passes + summary.tally->soft_passes;
            state->evidence.runs = state->evidence.passes + summary.tally->failures;
            call_flaky(assessment, state, summary.detail);
        } else if (summary.tally->backend_down) {
            doubt_backend(assessment, state, summary.tally->backend_down);
        } else if (summary.sum == SUM_OTHER) {
            doubt_on(assessment, state, OBLIGATION_CHECKED, summary.detail,
                     "add a target on which its tests run to their end");
        }
    }
    if (state->open && bounds->fails >= bounds->holds * (1 - LADDER_SLACK / 1000))
        call_flaky(assessment, state, interned("it passed at %.3g and failed at %.3g", bounds->holds, bounds->fails));
}

/* Whether so many tolerances share one of its tests that each cannot have runs of its own. */
static gboolean is_crowded(const TargetState *state)
{
    EACH (const char, test, state->tests) {
        const GPtrArray *labels = ((const TestResult *)g_hash_table_lookup(state->record->control, test))->labels;

        if (labels && labels->len > 2 * CROWDED) /* each has a label, and one that says how its call ended */
            return TRUE;
    }
    return FALSE;
}

/* Under the default only the headroom is of interest, and even steps serve it. */
static void step_under_default(Assessment *assessment, const Bounds *bounds)
{
    const Ladder ladder = ladder_for_headroom(&assessment->change->method);
    const gboolean shares = ladder == LADDER_SHARE;
    const double unit = shares && bounds->lowest > 0 ? bounds->lowest : 1;
    const int low = ladder_rung_under(ladder, shares ? MAX(bounds->fails, 0) / unit : bounds->fails);
    const int left = ladder_rung_over(ladder, bounds->holds / unit) - low;

    if (left <= 1)
        return;
    if (is_crowded(bounds->state))
        try_once(assessment, bounds->state, AIM_VALUE,
                 shares ? bounds->lowest * NOT_THIN : floor(bounds->lowest * NOT_THIN), 0);
    else
        try_once(assessment, bounds->state, AIM_VALUE, ladder_value(ladder, low + left / 2) * unit, 1);
}

/* A step tries as many rungs at once as it takes to get to two neighbours in STEPS steps. */
static void step_over_default(Assessment *assessment, const Bounds *bounds)
{
    const Method *method = &assessment->change->method;
    const Ladder ladder = ladder_for_need(method);
    const double start = MAX(bounds->lowest, method->floor);
    const int all = ladder_rung_over(ladder, method->number) - ladder_rung_under(ladder, start);
    const int low = ladder_rung_under(ladder, MAX(bounds->fails, start));
    const int left = ladder_rung_over(ladder, bounds->holds) - low;
    const int wanted = (int)ceil(pow(MAX(all, 2), 1.0 / STEPS));
    const int parts = MIN(MIN(wanted, MOST_PARTS_IN_A_STEP), left);

    for (int part = 1; part < parts; part++)
        try_once(assessment, bounds->state, AIM_VALUE, ladder_value(ladder, low + left * part / parts), 1);
}

static void take_evidence(TargetState *state, Summary summary)
{
    const gboolean failed = summary.sum == SUM_FAILED;

    state->evidence.result = failed ? RESULT_FAILED : RESULT_PASSED;
    state->evidence.passes = failed ? 0 : MAX(summary.tally->passes, 1);
    state->evidence.runs = failed ? 1 : state->evidence.passes;
    state->evidence.detail = summary.detail;
}

static void search_on(Assessment *assessment, const Bounds *bounds)
{
    TargetState *state = bounds->state;
    const Summary first = summary_at(assessment, state, state->value);

    if (first.sum == SUM_FAILED) {
        call_needed_on(assessment, state);
        take_evidence(state, first);
        step_over_default(assessment, bounds);
    } else if (!has_base(assessment)) {
        try_once(assessment, state, AIM_VALUE, bounds->lowest, 0);
    } else if (first.tally->passes < assessment->input->config->repeats) {
        request_repeats(assessment, state, AIM_VALUE, first);
    } else {
        take_evidence(state, first);
        step_under_default(assessment, bounds);
    }
}

/* Where it cannot be changed for want of another target, one run still tells how it fares here. */
static void try_without_search(Assessment *assessment, const Bounds *bounds)
{
    const Summary first = summary_at(assessment, bounds->state, bounds->state->value);

    if (first.sum == SUM_UNTRIED)
        try_once(assessment, bounds->state, AIM_VALUE, bounds->lowest, 0);
    else
        take_evidence(bounds->state, first);
}

static void call_needed(Assessment *assessment, const GArray *all, double need)
{
    const Method *method = &assessment->change->method;
    g_autoptr(GPtrArray) worst = g_ptr_array_new();
    gboolean any_failed = FALSE;

    EACH_IN (const Bounds, bounds, all) {
        any_failed |= bounds->fails >= 0;
        if (bounds->holds * SAME_NEED >= need)
            interned_add(worst, bounds->state->evidence.target);
    }

    g_autofree char *targets = strings_join(worst, ", ");
    if (any_failed)
        assessment->needed = interned("it needs %.3g of its %s on %s", need, method->value, targets);
    else
        doubt(assessment, (Claim){OBLIGATION_SAME_EDIT, STATE_OPEN,
                                  "it has no default to fall back to, and is as tight as it can sensibly be",
                                  "mark it `// unskip: keep <reason>`"});
}

/* A batch target cannot wait for what the others need, so it repeats the value that it would choose alone. Where that
 * is no looser than `final`, it is the harder trial, and stands for it. */
static const char *value_to_prove(const Assessment *assessment, const TargetState *state, double final)
{
    const char *best = ladder_setting(&assessment->change->method, final);
    guint most = 0;

    if (!hw_target_is_batch(state->cell->target))
        return best;
    EACH (const Attempt, attempt, lists_get(state->record->attempts, assessment->change->id)) {
        const double value = attempt->purpose == PURPOSE_TRIAL ? g_ascii_strtod(attempt->value, NULL) : NAN;
        const Summary summary = summarise(attempt, state->tests);
        const guint runs =
            summary.tally->passes + (attempt_of(assessment, state, PURPOSE_ALONE, attempt->value) != NULL);

        if (value >= 0 && value <= final * (1 + LADDER_SLACK / 100) && summary.sum == SUM_PASSED &&
            summary.tally->passes >= assessment->input->config->repeats && runs > most) {
            best = attempt->value;
            most = runs;
        }
    }
    return best;
}

/* The literal that a tolerance which stays is changed to, or NULL. An earlier one comes back as it was written. */
static const char *new_literal(const Assessment *assessment, double need, gboolean measured)
{
    const Method *method = &assessment->change->method;
    const double value = ladder_to_write(method, assessment->input->config->margin, need, measured);

    EACH (const char, earlier, method->returns_to)
        if (literal_value(earlier) == value)
            return earlier;

    g_autofree char *literal = isnan(value) ? NULL : literal_format(method->value, value, method->integer);
    return intern(literal);
}

/* Sets the value that the cleanup would leave. */
static void choose_value(Assessment *assessment, const GArray *all)
{
    const Change *change = assessment->change;
    gboolean removable = assessment->fallback != FALLBACK_GUESSED;
    gboolean measured = FALSE;
    double need = 0;

    EACH_IN (const Bounds, bounds, all) {
        need = MAX(need, bounds->holds);
        measured |= bounds->fails >= 0;
        removable &= bounds->fails < bounds->lowest * (1 - LADDER_SLACK);
    }
    if (!removable && !(assessment->proposed = new_literal(assessment, need, measured)))
        call_needed(assessment, all, need);
    EACH_IN (const Bounds, bounds, all) {
        const double final = assessment->proposed ? literal_value(assessment->proposed)
                             : removable          ? bounds->lowest
                                                  : change->method.number;

        bounds->state->value = value_to_prove(assessment, bounds->state, final);
        bounds->state->evidence.need = bounds->holds;
        bounds->state->evidence.need_measured = bounds->fails >= 0 || bounds->holds == 0;
        bounds->state->evidence.headroom = final > 0 ? MAX(0, 1 - bounds->holds / final) : 0;
    }
}

/* Whether each call that the test gave the tolerance to made an assertion. */
static gboolean asserted_inside(const Change *change, const TargetState *state, const char *test)
{
    const TestResult *result = g_hash_table_lookup(state->record->control, test);
    gboolean asserted = FALSE;

    EACH (const char, label, change->tests.reach) {
        if (interned_in(result->labels, interned("%s" LABEL_UNDONE, label)))
            return FALSE;
        asserted |= interned_in(result->labels, interned("%s" LABEL_DONE, label));
    }
    return asserted;
}

/* Whether the test failed an assertion at some value. A crash shows that only if the tolerance stands in one. */
static gboolean fails_at_some_value(const Change *change, const TargetState *state, const char *test)
{
    EACH (const Attempt, attempt, lists_get(state->record->attempts, change->id)) {
        const Tally *tally = attempt_tally(attempt, test);

        if (attempt->purpose == PURPOSE_TRIAL && tally->failures &&
            g_ascii_strtod(attempt->value, NULL) < change->method.number &&
            (!tally->died || change->method.in_assertion))
            return TRUE;
    }
    return FALSE;
}

static void check_compared(Assessment *assessment, TargetState *state)
{
    const Change *change = assessment->change;
    const char *impossible = ladder_setting(&change->method, LADDER_IMPOSSIBLE);
    const Attempt *attempt = attempt_of(assessment, state, PURPOSE_TRIAL, impossible);
    g_autoptr(GPtrArray) untried = g_ptr_array_new();

    EACH (const char, test, state->tests) {
        const Tally *tally = attempt_tally(attempt, test);

        if (asserted_inside(change, state, test) || fails_at_some_value(change, state, test))
            continue;
        if (!tally->passes && !tally->soft_passes && !(tally->failures && tally->runs) &&
            tally->other == OUTCOME_PASSED)
            interned_append(untried, test);
        else if (state->open)
            doubt_on(assessment, state, OBLIGATION_CHECKED,
                     interned("%s does not compare with it: no impossible value fails an assertion, and none ran in "
                              "the call that it is given to",
                              test),
                     "add a target on which that comparison is made");
    }
    if (state->open)
        request_runs(assessment,
                     (Request){.state = state,
                               .purpose = PURPOSE_TRIAL,
                               .aim = AIM_IMPOSSIBLE,
                               .value = impossible,
                               .tests = untried,
                               .largest_crowd = 1},
                     0);
}

/* In a check that two things differ, a smaller tolerance is the looser one. */
static void check_not_negated(Assessment *assessment, TargetState *state)
{
    const double huge = ladder_huge(&assessment->change->method);
    const Summary summary = summary_at(assessment, state, ladder_setting(&assessment->change->method, huge));

    if (summary.sum > SUM_UNTRIED)
        doubt_on(assessment, state, OBLIGATION_SAME_EDIT,
                 interned("%s fails with a huge tolerance, so a check is negated, and a smaller one would weaken it",
                          summary.test),
                 "mark it `// unskip: keep <reason>`");
    else
        try_once(assessment, state, AIM_HUGE, huge, 0);
}

static void prove_value(Assessment *assessment, const GArray *all)
{
    EACH_IN (const Bounds, bounds, all) {
        check_not_negated(assessment, bounds->state);
        if (bounds->state->open)
            check_compared(assessment, bounds->state);
    }
    if (assessment->first_doubt) {
        g_array_set_size(assessment->requests, 0);
        return;
    }
    EACH_IN (const Bounds, bounds, all)
        request_repeats(assessment, bounds->state, AIM_VALUE,
                        summary_at(assessment, bounds->state, bounds->state->value));
    if (!assessment->requests->len)
        meet(assessment, OBLIGATION_CHECKED,
             "each of its tests fails at some value, or asserts in the call that it is given to");
}

void search_assess(Assessment *assessment)
{
    const Change *change = assessment->change;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Bounds));

    coverage_assess(assessment);
    assessment->fallback = choose_fallback(assessment);
    EACH_IN (TargetState, state, assessment->states) {
        Bounds bounds = {state, lowest_on(assessment, state), 0, 0};

        if (!state->open)
            continue;
        state->value = ladder_setting(&change->method, bounds.lowest);
        bounds.lowest = g_ascii_strtod(state->value, NULL);
        read_bounds(assessment, &bounds);
        g_array_append_val(all, bounds);
    }
    EACH_IN (const TargetState, state, assessment->states)
        assessment->waits |= state->record->failure != NULL;
    EACH_IN (const Bounds, bounds, all)
        if (assessment_lacks_only_target(assessment) && !assessment->waits && has_base(assessment) &&
            bounds->state->open)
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
