/* Sums up the runs of one attempt, and asks for those that it lacks. */
#include "hw/batch.h"
#include "tool/sweep/proof/assess.h"
#include "tool/sweep/proof/policy.h"

/* A test is given up after so many runs that did not count as passes. */
enum { MOST_VAIN_RUNS = 200 };
enum { MOST_NAMED_TESTS = 50 };

const Attempt *attempt_of(const Assessment *assessment, const TargetState *state, Purpose purpose, const char *value)
{
    return record_attempt(state->record, assessment->change->id, purpose, value, state->with_disabled);
}

static Sum sum_of(const Tally *tally)
{
    const gboolean passed = tally->passes || tally->soft_passes;

    if (tally->failures && tally->runs && (passed || tally->other == OUTCOME_PASSED))
        return passed ? SUM_FLAKY : SUM_FAILED;
    if (tally->other != OUTCOME_PASSED)
        return SUM_OTHER;
    return passed ? SUM_PASSED : SUM_UNTRIED;
}

Summary summarise(const Attempt *attempt, const GPtrArray *tests)
{
    Summary summary = {.sum = SUM_PASSED};

    EACH (const char, test, tests) {
        const Tally *tally = attempt_tally(attempt, test);

        summary.seconds += tally->seconds;
        summary.cut_off |= tally->cut_off > 0;
        if (!summary.tally || sum_of(tally) > summary.sum ||
            (sum_of(tally) == summary.sum && tally->passes < summary.tally->passes))
            summary = (Summary){sum_of(tally), test, tally, NULL, summary.seconds, summary.cut_off};
    }
    summary.tally = summary.tally ? summary.tally : attempt_tally(NULL, NULL);
    summary.detail = summary.sum == SUM_OTHER ? summary.tally->other_detail : summary.tally->failure;
    if (summary.sum == SUM_PASSED)
        summary.detail = "passed";
    else if (summary.detail && tests->len > 1)
        summary.detail = interned("%s: %s", summary.test, summary.detail);
    return summary;
}

void call_needed_on(const Assessment *assessment, TargetState *state)
{
    const Attempt *attempt = attempt_of(assessment, state, PURPOSE_TRIAL, state->value);
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    state->needs_it = TRUE;
    EACH (const char, test, state->tests) {
        const Tally *tally = attempt_tally(attempt, test);

        if (sum_of(tally) != SUM_FAILED || (!tally->failed && state->tests->len == 1))
            continue;

        g_auto(GStrv) instances = g_strsplit(tally->failed ? tally->failed : test, "\n", -1);
        for (char **instance = instances; *instance; instance++)
            interned_append(names, intern(*instance));
    }

    const guint count = names->len;
    g_ptr_array_set_size(names, (int)MIN(count, MOST_NAMED_TESTS));

    g_autofree char *list = strings_join(names, ", ");
    if (count)
        state->failing = interned("failing on %s: %s%s", state->evidence.target, list,
                                  count > names->len ? interned(", and %u more", count - names->len) : "");
}

static guint tighter(guint limit, guint other)
{
    return limit && other ? MIN(limit, other) : MAX(limit, other);
}

void request_runs(Assessment *assessment, Request request, guint passes)
{
    const Attempt *attempt = attempt_of(assessment, request.state, request.purpose, request.value);
    const GPtrArray *asked = request.tests ? request.tests : request.state->tests;
    gboolean halving = FALSE;

    request.change = assessment->change;
    request.tests = g_ptr_array_new();
    EACH (const char, test, asked) {
        const Tally *tally = attempt_tally(attempt, test);

        if (passes ? tally->passes >= passes : sum_of(tally) != SUM_UNTRIED)
            continue;
        if (tally->runs - tally->passes > MOST_VAIN_RUNS) {
            doubt(assessment,
                  (Claim){OBLIGATION_REPEATED, STATE_OPEN,
                          interned("on %s, the runs of %s settle nothing", request.state->cell->target->name, test),
                          "`unskip explain` shows them"});
            continue;
        }
        interned_append(request.tests, test);
        request.times = MAX(request.times, MAX(passes, 1) - tally->passes);
        request.largest_batch = tighter(request.largest_batch, tally->largest_batch);
        request.largest_crowd = tighter(request.largest_crowd, tally->largest_crowd);
        halving |= tally->largest_batch || tally->largest_crowd;
    }
    /* Its setting would act on its other tests too, were they run for somebody else in the same process. */
    if (request.tests->len < request.state->tests->len && request.largest_batch != 1)
        request.largest_crowd = 1;
    if (halving)
        request.times = 1;
    if (request.tests->len)
        g_array_append_val(assessment->requests, request);
    else
        g_ptr_array_unref(request.tests);
}

/* It goes on in steps that are powers of two, so that tests can share their processes. */
static guint passes_within(Repeats repeats, guint passes, double seconds)
{
    if (passes < repeats.least || passes >= repeats.most || seconds >= repeats.seconds)
        return repeats.least;

    const double affordable = (repeats.seconds - seconds) / MAX(seconds, 1e-9) * passes;
    const guint step = 1U << (g_bit_storage((gulong)CLAMP(affordable, 1, 4.0 * passes)) - 1);

    return MIN(passes + step, repeats.most);
}

/* Each request costs a round trip. So the rest of the budget is asked for at once, and only if that is most of it. */
static guint passes_in_bundles(Repeats repeats, Summary summary)
{
    const Tally *tally = summary.tally;
    const gboolean topped_up = tally->most_times > 1 && tally->passes > tally->most_times;

    if (!tally->passes || (tally->passes >= repeats.least && (topped_up || summary.seconds >= repeats.seconds / 2)))
        return repeats.least;
    return (guint)CLAMP(repeats.seconds / MAX(summary.seconds, 1e-9) * tally->passes, repeats.least, repeats.most);
}

/* A suspect's tests share its budget. So do a tolerance's, which may be thousands, and those in a bundle. */
static guint wanted_passes(const Assessment *assessment, const TargetState *state, Summary summary, const Tally *own)
{
    const Config *config = assessment->input->config;
    const gboolean in_bundles = hw_target_is_batch(state->cell->target);
    const guint least = repeats_for(config, assessment->suspect || summary.cut_off).least;

    /* Where it cannot be removed anyway, one run still tells whether it is needed. And the first may show that. */
    if (assessment->first_doubt || assessment->needed ||
        (summary.sum == SUM_UNTRIED && !in_bundles && !change_has_value(assessment->change)))
        return 1;
    if (g_hash_table_contains(state->record->recalled, assessment->change->id))
        return least;
    if (in_bundles)
        return MAX(least, passes_in_bundles(repeats_for(config, assessment->suspect), summary));
    if (summary.tally->passes < least)
        return least;

    const guint together =
        passes_within(repeats_for(config, assessment->suspect), summary.tally->passes, summary.seconds);

    if (change_has_value(assessment->change))
        return together;
    return MAX(together, passes_within(repeats_for(config, FALSE), own->passes, own->seconds));
}

void request_repeats(Assessment *assessment, TargetState *state, Aim aim, Summary summary)
{
    state->evidence.result = summary.sum == SUM_PASSED ? RESULT_PASSED : RESULT_INCONCLUSIVE;
    state->evidence.runs = state->evidence.passes = summary.tally->passes;
    state->evidence.detail = summary.detail;

    const Attempt *attempt = attempt_of(assessment, state, PURPOSE_TRIAL, state->value);
    g_autoptr(GHashTable) by_passes = lists_new();
    g_autoptr(GPtrArray) counts = g_ptr_array_new();

    EACH (const char, test, state->tests) {
        gpointer passes = GUINT_TO_POINTER(wanted_passes(assessment, state, summary, attempt_tally(attempt, test)));

        if (!g_hash_table_contains(by_passes, passes))
            g_ptr_array_add(counts, passes);
        lists_add(by_passes, passes, test);
    }
    EACH (void, passes, counts)
        request_runs(assessment,
                     (Request){.state = state,
                               .purpose = PURPOSE_TRIAL,
                               .aim = aim,
                               .value = state->value,
                               .tests = (GPtrArray *)lists_get(by_passes, passes),
                               .largest_crowd = aim != AIM_VALUE},
                     GPOINTER_TO_UINT(passes));
}
