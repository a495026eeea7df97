#include "tool/sweep/assess.h"

#include "tool/sweep/limiting.h"
#include <math.h>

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

void doubt_on(Assessment *assessment, Standing *standing, Obligation obligation, const char *detail, const char *next)
{
    standing->open = FALSE;
    standing->evidence.result = RESULT_INCONCLUSIVE;
    standing->evidence.detail = detail;
    doubt(assessment, (Claim){obligation, STATE_OPEN,
                              interned("on %s, %s", standing->cell->target->name, shortened(detail)), next});
}

void doubt_backend(Assessment *assessment, Standing *standing, const char *sign)
{
    doubt_on(assessment, standing, OBLIGATION_CONTROL, interned(BACKEND_DOWN "%s", sign),
             "check the target's library path, and that its SDK has this backend; `unskip doctor` says which ones run");
}

void call_flaky(Assessment *assessment, Standing *standing, const char *detail)
{
    standing->open = FALSE;
    standing->evidence.result = RESULT_FLAKY;
    standing->evidence.detail = detail;
    standing->evidence.lasting = TRUE;
    doubt(assessment,
          (Claim){OBLIGATION_REPEATED, STATE_FAILED,
                  interned("it both passes and fails on %s: %s", standing->cell->target->name, shortened(detail)),
                  HELP_ON_RECORD});
}

const char *targets_with(const Assessment *assessment, Result result)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();

    EACH_IN (const Standing, standing, assessment->standings)
        if (standing->evidence.result == result)
            interned_add(targets, standing->evidence.target);

    g_autofree char *names = strings_join(targets, ", ");
    return intern(names);
}

gboolean assessment_is_ready(const Assessment *assessment)
{
    return !assessment->waits && !assessment->requests->len && !assessment->first_doubt && !assessment->needed;
}

static const Mishap *unexplained_in(const Attempt *attempt)
{
    g_autoptr(GList) tallies = g_hash_table_get_values(attempt->tallies);

    for (const GList *link = tallies; link; link = link->next) {
        const GPtrArray *mishaps = ((const Tally *)link->data)->mishaps;

        for (guint i = 0; mishaps && i < mishaps->len; i++)
            if (!((const Mishap *)mishaps->pdata[i])->explained)
                return mishaps->pdata[i];
    }
    return NULL;
}

/* A failure at the value that now passes, or at a looser one. */
static const char *settled_failure_in(const Assessment *assessment, const Standing *standing, const Attempt *attempt)
{
    const gboolean bears =
        attempt->value == standing->value ||
        (candidate_has_value(assessment->candidate) && literal_value(attempt->value) >= literal_value(standing->value));

    EACH (const char, test, standing->tests)
        if (bears && attempt->with_disabled == standing->with_disabled && attempt_tally(attempt, test)->settled_failure)
            return attempt_tally(attempt, test)->settled_failure;
    return NULL;
}

/* Failures that are on record without being a trial's own result: in a shared process, and in earlier sweeps. */
static void weigh_other_failures(Assessment *assessment, Standing *standing)
{
    const char *id = assessment->candidate->finding->id;
    const Remark *recalled = g_hash_table_lookup(standing->record->recalled, id);

    if (standing->evidence.result != RESULT_PASSED)
        return;
    if (recalled && recalled->kind == REMARK_FLAKY)
        call_flaky(assessment, standing, interned("in an earlier sweep of this tree: %s", recalled->text));
    else if (recalled)
        doubt_on(assessment, standing, OBLIGATION_REPEATED,
                 interned("a failure of this tree is on record: %s", recalled->text), HELP_ON_RECORD);
    standing->evidence.lasting = FALSE;
    EACH (const Attempt, attempt, lists_get(standing->record->attempts, id)) {
        const Mishap *mishap = attempt->value && *attempt->value == '-' ? NULL : unexplained_in(attempt);
        const char *settled = settled_failure_in(assessment, standing, attempt);

        if (settled && standing->evidence.result == RESULT_PASSED) {
            call_flaky(assessment, standing, interned("in an earlier sweep of this tree: %s", settled));
        } else if (mishap && !recalled) {
            doubt_on(assessment, standing, OBLIGATION_REPEATED, mishap->detail, HELP_ON_RECORD);
            standing->evidence.lasting = TRUE;
        }
    }
}

/* What a target showed before it went down stands only if that is a failure. */
static void weigh_outages(Assessment *assessment)
{
    EACH_IN (Standing, standing, assessment->standings) {
        const Result result = standing->evidence.result;

        if (standing->record->failure && (result == RESULT_PASSED || result == RESULT_INCONCLUSIVE)) {
            assessment->first_doubt = NULL;
            assessment->proof[OBLIGATION_COVERED].reason = NULL;
            doubt_on(assessment, standing, OBLIGATION_COVERED,
                     standing->record->reached ? standing->record->failure
                                               : interned("the target is down: %s", standing->record->failure),
                     standing->record->reached ? "`unskip doctor` tries the suite"
                                               : "`unskip doctor` tries the target");
        }
    }
    for (guint i = assessment->requests->len; i-- > 0;)
        if (g_array_index(assessment->requests, Request, i).standing->record->failure)
            g_array_remove_index(assessment->requests, i);
}

static void meet_repeated(Assessment *assessment)
{
    guint passes = G_MAXUINT;

    EACH_IN (const Standing, standing, assessment->standings)
        if (standing->evidence.result == RESULT_PASSED)
            passes = MIN(passes, standing->evidence.passes);
    meet(assessment, OBLIGATION_REPEATED,
         interned("%u %s the failure rate below %s at 95%% confidence", passes,
                  passes == 1 ? "pass bounds" : "passes bound", failure_rate_text(passes)));
}

static void standing_clear(gpointer standing)
{
    g_ptr_array_unref(((Standing *)standing)->tests);
}

static void request_clear(gpointer request)
{
    g_ptr_array_unref(((Request *)request)->tests);
}

static Assessment *assessment_new(const Inquiry *inquiry, const Record *record, const Candidate *candidate,
                                  gboolean suspect)
{
    Assessment *assessment = g_new0(Assessment, 1);

    *assessment = (Assessment){.inquiry = inquiry,
                               .record = record,
                               .candidate = candidate,
                               .suspect = suspect,
                               .standings = g_array_new(FALSE, FALSE, sizeof(Standing)),
                               .requests = g_array_new(FALSE, FALSE, sizeof(Request))};
    g_array_set_clear_func(assessment->standings, standing_clear);
    g_array_set_clear_func(assessment->requests, request_clear);
    return assessment;
}

static void add_standings(Assessment *assessment)
{
    EACH (const Cell, cell, assessment->candidate->cells) {
        const CellRecord *record = record_cell(assessment->record, cell->name);
        const Standing standing = {.cell = cell,
                                   .record = record,
                                   .tests = g_ptr_array_new(),
                                   .value = intern(assessment->candidate->setting),
                                   .evidence = {.target = intern(cell->target->name),
                                                .suite = intern(cell->suite->name),
                                                .sdk = record->sdk,
                                                .result = RESULT_INCONCLUSIVE,
                                                .need = NAN,
                                                .headroom = NAN}};

        g_array_append_val(assessment->standings, standing);
    }
}

/* The targets that keep the workaround are in force, and are not tried. */
static void set_aside_kept(Assessment *assessment)
{
    EACH_IN (const Standing, wide, assessment->wide->standings) {
        Standing *standing = &g_array_index(assessment->standings, Standing, wide_index);

        if (!wide->needs_it)
            continue;
        standing->open = FALSE;
        standing->needs_it = TRUE;
        standing->value = intern(TRIAL_KEPT);
    }
}

static Assessment *weigh_all(Assessment *assessment)
{
    const Candidate *candidate = assessment->candidate;
    const Record *record = assessment->record;

    if (candidate->obstacle.reason)
        doubt(assessment, candidate->obstacle);
    assessment->waits = candidate->rests || !g_hash_table_contains(record->probed_findings, candidate->finding->id);
    if (assessment->waits)
        return assessment;
    add_standings(assessment);
    scope_assess(assessment);
    if (assessment->wide)
        set_aside_kept(assessment);
    if (!assessment->waits && !assessment->requests->len)
        (candidate_has_value(candidate) ? search_assess : switch_assess)(assessment);
    if (assessment_is_ready(assessment))
        alone_assess(assessment);
    if (!assessment->requests->len && !assessment->needed)
        EACH_IN (Standing, standing, assessment->standings)
            weigh_other_failures(assessment, standing);
    weigh_outages(assessment);
    if (assessment_is_ready(assessment))
        meet_repeated(assessment);
    return assessment;
}

Assessment *assess(const Inquiry *inquiry, const Record *record, const Candidate *candidate, gboolean suspect)
{
    Assessment *assessment = weigh_all(assessment_new(inquiry, record, candidate, suspect));

    limiting_assess(assessment);
    return assessment;
}

Assessment *assess_narrowed(const Assessment *wide)
{
    Assessment *assessment = assessment_new(wide->inquiry, wide->record, wide->candidate, wide->suspect);

    assessment->wide = wide;
    return weigh_all(assessment);
}

void assessment_free(Assessment *assessment)
{
    g_clear_pointer(&assessment->narrowed, assessment_free);
    g_array_unref(assessment->requests);
    g_array_unref(assessment->standings);
    g_free(assessment);
}
