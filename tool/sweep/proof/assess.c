#include "tool/sweep/proof/assess.h"

#include <math.h>

static const SharedFailure *unexplained_in(const Attempt *attempt)
{
    g_autoptr(GList) tallies = g_hash_table_get_values(attempt->tallies);

    for (const GList *link = tallies; link; link = link->next) {
        const GPtrArray *shared_failures = ((const Tally *)link->data)->shared_failures;

        for (guint i = 0; shared_failures && i < shared_failures->len; i++)
            if (!((const SharedFailure *)shared_failures->pdata[i])->explained)
                return shared_failures->pdata[i];
    }
    return NULL;
}

/* A failure at the value that now passes, or at a looser one. */
static const char *settled_failure_in(const Assessment *assessment, const TargetState *state, const Attempt *attempt)
{
    const gboolean bears =
        attempt->value == state->value ||
        (change_has_value(assessment->change) && literal_value(attempt->value) >= literal_value(state->value));

    EACH (const char, test, state->tests)
        if (bears && attempt->with_disabled == state->with_disabled && attempt_tally(attempt, test)->settled_failure)
            return attempt_tally(attempt, test)->settled_failure;
    return NULL;
}

/* Failures that are on record without being a trial's own result: in a shared process, and in earlier sweeps. */
static void weigh_other_failures(Assessment *assessment, TargetState *state)
{
    const char *id = assessment->change->id;
    const Remark *recalled = g_hash_table_lookup(state->record->recalled, id);

    if (state->evidence.result != RESULT_PASSED)
        return;
    if (recalled && recalled->kind == REMARK_FLAKY)
        call_flaky(assessment, state, interned("in an earlier sweep of this tree: %s", recalled->text));
    else if (recalled && recalled->kind == REMARK_WROTE)
        doubt_on(assessment, state, OBLIGATION_ALONE,
                 interned("its test writes to the tracked file %s", recalled->text),
                 "let it write elsewhere; if it is there to update that file, mark it `// unskip: keep <reason>`");
    else if (recalled)
        doubt_on(assessment, state, OBLIGATION_REPEATED,
                 interned("a failure of this tree is on record: %s", recalled->text), HELP_ON_RECORD);
    state->evidence.lasting = recalled && recalled->kind == REMARK_WROTE;
    EACH (const Attempt, attempt, lists_get(state->record->attempts, id)) {
        const SharedFailure *shared_failure = attempt->value && *attempt->value == '-' ? NULL : unexplained_in(attempt);
        const char *settled = settled_failure_in(assessment, state, attempt);

        if (settled && state->evidence.result == RESULT_PASSED) {
            call_flaky(assessment, state, interned("in an earlier sweep of this tree: %s", settled));
        } else if (shared_failure && !recalled) {
            doubt_on(assessment, state, OBLIGATION_REPEATED, shared_failure->detail, HELP_ON_RECORD);
            state->evidence.lasting = TRUE;
        }
    }
}

/* What a target showed before it went down stands only if that is a failure. */
static void weigh_outages(Assessment *assessment)
{
    EACH_IN (TargetState, state, assessment->states) {
        const Result result = state->evidence.result;

        if (state->record->failure && (result == RESULT_PASSED || result == RESULT_INCONCLUSIVE)) {
            assessment->first_doubt = NULL;
            assessment->proof[OBLIGATION_COVERED].reason = NULL;
            doubt_on(assessment, state, OBLIGATION_COVERED,
                     state->record->reached ? state->record->failure
                                            : interned("the target is down: %s", state->record->failure),
                     state->record->reached ? "`unskip doctor` tries the suite" : "`unskip doctor` tries the target");
        }
    }
    for (guint i = assessment->requests->len; i-- > 0;)
        if (g_array_index(assessment->requests, Request, i).state->record->failure)
            g_array_remove_index(assessment->requests, i);
}

static void meet_repeated(Assessment *assessment)
{
    guint passes = G_MAXUINT;

    EACH_IN (const TargetState, state, assessment->states)
        if (state->evidence.result == RESULT_PASSED)
            passes = MIN(passes, state->evidence.passes);
    meet(assessment, OBLIGATION_REPEATED,
         interned("%u %s the failure rate below %s at 95%% confidence", passes,
                  passes == 1 ? "pass bounds" : "passes bound", failure_rate_text(passes)));
}

static void add_states(Assessment *assessment)
{
    EACH (const Cell, cell, assessment->change->cells) {
        const CellRecord *record = record_cell(assessment->record, cell->name);
        const TargetState state = {.cell = cell,
                                   .record = record,
                                   .tests = g_ptr_array_new(),
                                   .value = intern(assessment->change->method.setting),
                                   .evidence = {.target = intern(cell->target->name),
                                                .suite = intern(cell->suite->name),
                                                .sdk = record->sdk,
                                                .result = RESULT_INCONCLUSIVE,
                                                .need = NAN,
                                                .headroom = NAN}};

        g_array_append_val(assessment->states, state);
    }
}

/* The targets that keep the workaround are in force, and are not tried. */
static void set_aside_kept(Assessment *assessment)
{
    EACH_IN (const TargetState, wide, assessment->wide->states) {
        TargetState *state = &g_array_index(assessment->states, TargetState, wide_index);

        if (!wide->needs_it)
            continue;
        state->open = FALSE;
        state->needs_it = TRUE;
        state->value = intern(TRIAL_KEPT);
    }
}

static Assessment *weigh_all(Assessment *assessment)
{
    const Change *change = assessment->change;
    const Record *record = assessment->record;

    if (change->obstacle.reason)
        doubt(assessment, change->obstacle);
    assessment->waits = change->rests || !g_hash_table_contains(record->probed_changes, change->id);
    if (assessment->waits)
        return assessment;
    add_states(assessment);
    scope_assess(assessment);
    if (assessment->wide)
        set_aside_kept(assessment);
    if (!assessment->waits && !assessment->requests->len)
        (change_has_value(change) ? search_assess : switch_assess)(assessment);
    if (assessment_is_ready(assessment) && change->file)
        alone_assess(assessment);
    if (!assessment->requests->len && !assessment->needed)
        EACH_IN (TargetState, state, assessment->states)
            weigh_other_failures(assessment, state);
    weigh_outages(assessment);
    if (assessment_is_ready(assessment))
        meet_repeated(assessment);
    return assessment;
}

Assessment *assess(const SweepInput *input, const Record *record, const Change *change, gboolean suspect)
{
    return weigh_all(assessment_new(input, record, change, suspect));
}

Assessment *assess_narrowed(const Assessment *wide)
{
    Assessment *assessment = assessment_new(wide->input, wide->record, wide->change, wide->suspect);

    assessment->wide = wide;
    return weigh_all(assessment);
}
