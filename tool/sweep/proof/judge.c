#include "tool/sweep/proof/judge.h"

#include "tool/sweep/proof/annotation.h"
#include "tool/sweep/proof/brought_in.h"
#include "tool/sweep/proof/confirm.h"
#include "tool/sweep/proof/green.h"
#include "tool/sweep/proof/narrowing.h"

enum { MOST_NAMED = 5 };

/* Whether it meets all the obligations that its own runs can. The other three are met by the cleanup as a whole. */
static gboolean is_proven(const Assessment *assessment)
{
    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
        if (obligation != OBLIGATION_ALONE && obligation != OBLIGATION_SAME_EDIT && obligation != OBLIGATION_GREEN &&
            assessment->proof[obligation].state != STATE_MET)
            return FALSE;
    return assessment_is_ready(assessment);
}

/* What the cleanup does for a change. `change` is NULL if it does nothing. */
static Member pick(const Review *review, const Assessment *assessment)
{
    const char *id = assessment->change->id;

    if (!assessment->change->file || g_hash_table_contains(review->blames, id))
        return (Member){0};
    if (review->input->confirms && narrowing_is_ready(assessment))
        return (Member){id, ACTION_NARROW, assessment->narrowed->fallback, NULL,
                        narrowing_to_text(&assessment->narrowing)};
    if (assessment->needed && review->input->annotates) {
        const Member annotation = annotation_of(review->input, assessment);

        return annotation.text ? annotation : (Member){0};
    }
    if (!is_proven(assessment))
        return (Member){0};
    return (Member){id, assessment->proposed ? ACTION_TIGHTEN : ACTION_REMOVE, assessment->fallback,
                    assessment->proposed, NULL};
}

GArray *judge_pick(const Review *review)
{
    GArray *cleanup = g_array_new(FALSE, FALSE, sizeof(Member));

    EACH (const Assessment, assessment, review->assessments) {
        const Member member = pick(review, assessment);

        if (member.change)
            g_array_append_val(cleanup, member);
    }
    return cleanup;
}

/* An assessment's evidence and claims, with what a blame changes in them. */
static void take_proof(Decision *decision, const Assessment *assessment, const Blame *blame)
{
    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
        decision->proof[obligation] = assessment->proof[obligation];
    if (blame)
        decision->proof[blame->claim.obligation] = blame->claim;
    EACH_IN (const TargetState, state, assessment->states) {
        Evidence evidence = state->evidence;

        if (blame && blame->cell == state->cell->name) {
            evidence.result = blame->flaky ? RESULT_FLAKY : RESULT_INCONCLUSIVE;
            evidence.runs += blame->flaky;
            evidence.detail = blame->detail;
            evidence.lasting = blame->lasting;
        }
        g_array_append_val(decision->evidence, evidence);
    }
}

/* Maps each cell to the first few tests that fail there with the code as it stands. */
static GHashTable *failing_anyway(const Review *review)
{
    GHashTable *by_cell = lists_new();

    EACH (const Cell, cell, review->input->cells) {
        const CellRecord *record = record_cell(review->record, cell->name);
        g_autoptr(GArray) bringers = record->failing->len ? brought_in_new(review->input, cell->name) : NULL;

        EACH (const char, name, record->failing)
            if (lists_get(by_cell, cell)->len < MOST_NAMED &&
                !brought_in_has(bringers, record, g_hash_table_lookup(record->control, name)))
                lists_add(by_cell, cell, name);
    }
    return by_cell;
}

static void name_failing_tests(Claim *control, const Assessment *assessment, GHashTable *by_cell)
{
    g_autoptr(GPtrArray) failing = g_ptr_array_new();

    EACH_IN (const TargetState, state, assessment->states)
        EACH (const char, name, lists_get(by_cell, state->cell))
            if (state->evidence.result != RESULT_NOT_APPLICABLE && failing->len < MOST_NAMED)
                interned_add(failing, name);

    g_autofree char *names = strings_join(failing, ", ");
    if (control->state == STATE_MET && failing->len)
        control->reason = interned("%s; these fail anyway, and prove nothing: %s%s", control->reason, names,
                                   failing->len == MOST_NAMED ? ", ..." : "");
}

/* What a finding that only lacks a target did on those that there are. */
static void note_results_so_far(Decision *decision, const Assessment *assessment)
{
    const char *failed = targets_with(assessment, RESULT_FAILED);
    const char *passed = targets_with(assessment, RESULT_PASSED);

    if (*failed)
        strings_add(decision->notes, interned("it fails without the workaround on %s", failed));
    else if (*passed)
        strings_add(decision->notes, interned("it passes without the workaround on %s, and waits for another target",
                                              decision->passes_on = passed));
}

static void add_notes(Decision *decision, const Review *review, const Assessment *assessment)
{
    if (decision->mended_in)
        strings_add(decision->notes, interned("mended in %s", decision->mended_in));
    EACH_IN (const TargetState, state, assessment->states)
        if (state->failing && (decision->verdict == VERDICT_NEEDED || decision->narrow_to))
            strings_add(decision->notes, state->failing);
    if (decision->verdict == VERDICT_UNPROVEN && assessment_lacks_only_target(assessment))
        note_results_so_far(decision, assessment);
    if (!decision_cleans(decision) || !assessment->change->file)
        return;
    EACH_IN (const Remark, remark, review->record->rewritten->remarks)
        if (remark->kind == REMARK_NOTE && remark->subject == assessment->change->id)
            strings_add(decision->notes, remark->text);
    EACH_IN (const TargetState, state, assessment->states) {
        const char *filter = hw_suite_filter(state->cell->suite, state->cell->target);

        if (*state->cell->target->libraries && state->evidence.result == RESULT_PASSED &&
            !g_hash_table_contains(state->record->labels, intern(HW_LABEL_WATCHING)))
            strings_add(decision->notes,
                        interned("the program of suite %s cannot report what it loads, so on %s only its "
                                 "log vouches for the backend",
                                 state->cell->suite->name, state->cell->target->name));
        if (filter)
            strings_add(decision->notes, interned("the whole program of suite %s ran only as far as its filter %s goes",
                                                  state->cell->suite->name, filter));
    }
}

static const char *alone_reason(const Assessment *assessment)
{
    gboolean lists = FALSE;

    EACH_IN (const TargetState, state, assessment->states) {
        if (state->with_disabled && !assessment->input->confirms)
            return "it passed in a process of its own; only `fix` can run it under its new name, with the whole "
                   "program";
        lists |= hw_suite_lists(state->cell->suite);
    }
    if (!lists)
        return "each of its tests ran in a process of its own, as this runner's always do";
    return interned("%s passed in a process of its own, and the whole program passed as it did before",
                    assessment->sampled ? "each of a sample of its tests" : "each of its tests");
}

/* The obligations that the cleanup as a whole has met. */
static void add_confirmed_claims(Decision *decision, const Review *review, const Assessment *assessment)
{
    decision->proof[OBLIGATION_ALONE] = (Claim){OBLIGATION_ALONE, STATE_MET, alone_reason(assessment), NULL};
    decision->proof[OBLIGATION_SAME_EDIT] =
        (Claim){OBLIGATION_SAME_EDIT, STATE_MET,
                review->input->confirms ? "the rewrite does what was tried, and its own build passed"
                                        : "the rewrite does what was tried",
                NULL};
    decision->proof[OBLIGATION_GREEN] = green_claim(review, assessment);
}

static void judge_ready(Decision *decision, const Review *review, const Assessment *assessment)
{
    const char *targets = targets_with(assessment, RESULT_PASSED);
    guint passes = G_MAXUINT;

    EACH_IN (const Evidence, evidence, decision->evidence)
        if (evidence->result == RESULT_PASSED)
            passes = MIN(passes, evidence->passes);
    add_confirmed_claims(decision, review, assessment);
    decision->proposed = assessment->proposed;
    decision->verdict = assessment->proposed ? VERDICT_LOOSE : VERDICT_STALE;
    decision->reason =
        assessment->proposed
            ? interned("%s can %s %s: it passed %u of %u runs with that on %s", decision->finding->value,
                       strings_contain(decision->finding->earlier_values, assessment->proposed) ? "go back to" : "be",
                       assessment->proposed, passes, passes, targets)
            : interned("it passed %u of %u runs without the workaround on %s", passes, passes, targets);
}

static gboolean has_result(const Decision *decision, Result result)
{
    EACH_IN (const Evidence, evidence, decision->evidence)
        if (evidence->result == result)
            return TRUE;
    return FALSE;
}

static void conclude(Decision *decision, Verdict verdict, const Claim *claim)
{
    decision->verdict = verdict;
    decision->reason = claim->reason;
    decision->help = claim->next;
    decision->proposed = NULL;
}

/* `made` is what the confirmed cleanup does for it. */
static void weigh(Decision *decision, const Review *review, const Assessment *assessment, const Blame *blame,
                  Member made)
{
    static const Claim unfinished = {.reason = "the sweep ended before it was tried", .next = "sweep again"};
    const Claim *doubt = blame ? &blame->claim : assessment->first_doubt;

    if (assessment->change->held) {
        conclude(decision, VERDICT_HELD, &(Claim){.reason = assessment->change->held});
    } else if (assessment->needed) {
        decision->proof[OBLIGATION_REPEATED] =
            (Claim){OBLIGATION_REPEATED, STATE_FAILED, assessment->needed, "sweep again with the next SDK"};
        conclude(decision, VERDICT_NEEDED, &(Claim){.reason = assessment->needed});
    } else if (has_result(decision, RESULT_FLAKY)) {
        conclude(decision, VERDICT_FLAKY, &decision->proof[OBLIGATION_REPEATED]);
    } else if (doubt) {
        conclude(decision, VERDICT_UNPROVEN, doubt);
    } else if (made.change || (!assessment->change->file && is_proven(assessment))) {
        judge_ready(decision, review, assessment);
    } else {
        conclude(decision, VERDICT_UNPROVEN, &unfinished);
    }
}

/* Where only releases need it, the one after the last of those, if that was swept too. */
static const char *release_after_failures(const Assessment *assessment)
{
    const Config *config = assessment->input->config;
    guint next = 0;

    EACH_IN (const TargetState, state, assessment->states) {
        guint index = 0;

        if (state->needs_it &&
            !g_ptr_array_find(config->releases, config_release_of(config, state->cell->target), &index))
            return NULL;
        next = MAX(next, state->needs_it ? index + 1 : 0);
    }
    EACH_IN (const TargetState, state, assessment->states)
        if (next && next < config->releases->len && state->evidence.result == RESULT_PASSED &&
            config_release_of(config, state->cell->target) == config->releases->pdata[next])
            return ((const Release *)config->releases->pdata[next])->version;
    return NULL;
}

static void weigh_narrowing(Decision *decision, const Review *review, const Assessment *assessment, const Blame *blame,
                            Member made)
{
    const Narrowing *narrowing = &assessment->narrowing;
    const char *spelling = narrowing_spelling(narrowing);

    if (decision->verdict != VERDICT_NEEDED && decision->verdict != VERDICT_LOOSE)
        return;
    if (!spelling || (blame && assessment->narrowed)) {
        decision->help =
            spelling ? interned("it is not narrowed: %s", blame->claim.reason) : assessment->narrowing_help;
        return;
    }
    decision->narrow_to = spelling;
    if (made.action != ACTION_NARROW) {
        decision->help = interned("it passes on the other targets, so `unskip fix%s` could limit it to %s with `%s%s`",
                                  assessment->narrowed ? "" : " --narrow", narrowing->targets,
                                  narrowing->condition ? "#if " : "", spelling);
        return;
    }
    decision->narrowing = made.detail;
    /* The proof is that of the change which is made, on the targets that lose the workaround. */
    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
        decision->proof[obligation] = assessment->narrowed->proof[obligation];
    add_confirmed_claims(decision, review, assessment->narrowed);
    decision->mended_in = release_after_failures(assessment);
    EACH_IN (const TargetState, state, assessment->narrowed->states)
        if (!state->needs_it)
            g_array_index(decision->evidence, Evidence, state_index) = state->evidence;
    strings_add(decision->notes, interned("narrowed to %s with `%s%s`", narrowing->targets,
                                          narrowing->condition ? "#if " : "", spelling));
}

GPtrArray *judge(const Review *review)
{
    GPtrArray *decisions = decisions_new();
    g_autoptr(GHashTable) failing = failing_anyway(review);
    g_autoptr(GArray) cleanup = judge_pick(review);
    g_autoptr(GPtrArray) lacking = confirm_jobs(review, cleanup);

    EACH (const Assessment, assessment, review->assessments) {
        const Blame *blame = g_hash_table_lookup(review->blames, assessment->change->id);
        const Member made = lacking->len || review->isolating->len ? (Member){0} : pick(review, assessment);
        Decision *decision = decision_new(assessment->change->finding);

        take_proof(decision, assessment, blame);
        name_failing_tests(&decision->proof[OBLIGATION_CONTROL], assessment, failing);
        weigh(decision, review, assessment, blame, made);
        weigh_narrowing(decision, review, assessment, blame, made);
        if (decision->verdict == VERDICT_STALE)
            decision->mended_in = assessment->change->mended_in;
        for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
            if (!decision->proof[obligation].reason)
                decision->proof[obligation] =
                    (Claim){obligation, STATE_OPEN, "it was not examined",
                            decision->verdict == VERDICT_HELD ? "lift the hold" : "meet the other obligations first"};
        add_notes(decision, review, assessment);
        g_ptr_array_add(decisions, decision);
    }
    return decisions;
}
