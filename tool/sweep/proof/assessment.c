#include "tool/sweep/proof/assessment.h"

static void keep_first(Assessment *assessment, Claim claim)
{
    Claim *own = &assessment->proof[claim.obligation];

    if (own->reason && own->state != STATE_MET)
        return;
    *own = claim;
    if (!assessment->first_doubt)
        assessment->first_doubt = own;
}

void doubt(Assessment *assessment, Claim claim)
{
    assessment->lacks_more = TRUE;
    keep_first(assessment, claim);
}

void doubt_for_want_of_target(Assessment *assessment, const char *reason, const char *next)
{
    assessment->lacks_target = TRUE;
    keep_first(assessment, (Claim){OBLIGATION_COVERED, STATE_OPEN, reason, next});
}

gboolean assessment_lacks_only_target(const Assessment *assessment)
{
    return assessment->lacks_target && !assessment->lacks_more;
}

void meet(Assessment *assessment, Obligation obligation, const char *reason)
{
    if (!assessment->proof[obligation].reason)
        assessment->proof[obligation] = (Claim){obligation, STATE_MET, reason, NULL};
}

static const char *shortened(const char *detail)
{
    g_autofree char *line = text_line(detail ? detail : "", LONGEST_DETAIL);

    return intern(line);
}

void doubt_on(Assessment *assessment, TargetState *state, Obligation obligation, const char *detail, const char *next)
{
    state->open = FALSE;
    state->evidence.result = RESULT_INCONCLUSIVE;
    state->evidence.detail = detail;
    doubt(assessment,
          (Claim){obligation, STATE_OPEN, interned("on %s, %s", state->cell->target->name, shortened(detail)), next});
}

void doubt_backend(Assessment *assessment, TargetState *state, const char *sign)
{
    doubt_on(assessment, state, OBLIGATION_CONTROL, interned(BACKEND_DOWN "%s", sign),
             BACKEND_HELP "; `unskip doctor` says which ones run");
}

void call_flaky(Assessment *assessment, TargetState *state, const char *detail)
{
    state->open = FALSE;
    state->evidence.result = RESULT_FLAKY;
    state->evidence.detail = detail;
    state->evidence.lasting = TRUE;
    doubt(assessment,
          (Claim){OBLIGATION_REPEATED, STATE_FAILED,
                  interned("it both passes and fails on %s: %s", state->cell->target->name, shortened(detail)),
                  HELP_ON_RECORD});
}

const char *targets_with(const Assessment *assessment, Result result)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();

    EACH_IN (const TargetState, state, assessment->states)
        if (state->evidence.result == result)
            interned_add(targets, state->evidence.target);

    g_autofree char *names = strings_join(targets, ", ");
    return intern(names);
}

gboolean assessment_is_ready(const Assessment *assessment)
{
    return !assessment->waits && !assessment->requests->len && !assessment->first_doubt && !assessment->needed;
}

static void state_clear(gpointer state)
{
    g_ptr_array_unref(((TargetState *)state)->tests);
}

static void request_clear(gpointer request)
{
    g_ptr_array_unref(((Request *)request)->tests);
}

Assessment *assessment_new(const SweepInput *input, const Record *record, const Change *change, gboolean suspect)
{
    Assessment *assessment = g_new0(Assessment, 1);

    *assessment = (Assessment){.input = input,
                               .record = record,
                               .change = change,
                               .suspect = suspect,
                               .states = g_array_new(FALSE, FALSE, sizeof(TargetState)),
                               .requests = g_array_new(FALSE, FALSE, sizeof(Request))};
    g_array_set_clear_func(assessment->states, state_clear);
    g_array_set_clear_func(assessment->requests, request_clear);
    return assessment;
}

void assessment_free(Assessment *assessment)
{
    g_clear_pointer(&assessment->narrowed, assessment_free);
    g_array_unref(assessment->requests);
    g_array_unref(assessment->states);
    g_free(assessment);
}
