/* Disabled tests, list entries and skips: each is switched off, and its tests have to pass and to check something. */
#include "tool/model/labels.h"
#include "tool/sweep/proof/assess.h"
#include "tool/sweep/proof/policy.h"
#include <string.h>

/* The rest of the first label that has this beginning and ending, without the ending; NULL if there is none. */
static const char *find_label(const GPtrArray *labels, const char *beginning, const char *ending)
{
    for (guint i = 0; labels && i < labels->len; i++) {
        const char *label = labels->pdata[i];

        if (g_str_has_prefix(label, beginning) && g_str_has_suffix(label, ending))
            return interned("%.*s", (int)(strlen(label) - strlen(beginning) - strlen(ending)),
                            label + strlen(beginning));
    }
    return NULL;
}

const char *why_unchecked(const GPtrArray *labels, gboolean with_helpers)
{
    const char *helper = with_helpers ? find_label(labels, LABEL_HELPER, LABEL_UNDONE) : NULL;

    if (find_label(labels, LABEL_DEATH, LABEL_UNDONE))
        return "a death test's child process died before it got to its statement";
    if (find_label(labels, LABEL_TEST, LABEL_UNDONE) && !find_label(labels, LABEL_BODY, LABEL_DONE))
        return "it passed without checking anything: no assertion ran";
    if (find_label(labels, LABEL_AFTER, LABEL_UNDONE))
        return "it passed without checking anything: no assertion ran after the skip";
    if (find_label(labels, LABEL_BODY, LABEL_UNDONE))
        return "it passed without checking anything in the end: its last check was bypassed";
    return helper ? interned("it passed, but the helper at %s went round its checks", helper) : NULL;
}

static void doubt_unchecked(Assessment *assessment, TargetState *state, const char *test, const char *why)
{
    doubt_on(assessment, state, OBLIGATION_CHECKED, state->tests->len > 1 ? interned("%s: %s", test, why) : why,
             "add a target on which its checks run; `words.assertion` in a rule pack names assertions that are not the "
             "framework's");
}

static void check_assertions(Assessment *assessment, TargetState *state, const Attempt *attempt)
{
    const gboolean lists = hw_suite_lists(state->cell->suite);

    EACH (const char, test, state->tests) {
        const Tally *tally = attempt_tally(attempt, test);
        const char *why = why_unchecked(tally->labels, !lists);

        if (!why && (lists || state->cell->suite->launch) && tally->passes &&
            !find_label(tally->labels, LABEL_TEST, ""))
            why =
                "its assertions could not be counted, since no file of the repository includes its framework's header "
                "for it";
        if (why && state->open)
            doubt_unchecked(assessment, state, test, why);
    }
}

/* A test's result with the code as it stands. Asks for it, and returns NULL, if there is none yet. */
static const TestResult *control_result(Assessment *assessment, const TargetState *state, const char *test)
{
    const TestResult *result = g_hash_table_lookup(state->record->control, test);

    if (!result) {
        const Request request = {.change = assessment->change,
                                 .state = state,
                                 .purpose = PURPOSE_CONTROL,
                                 .tests = g_ptr_array_new(),
                                 .times = 1,
                                 .largest_batch = 1};

        interned_append(request.tests, test);
        g_array_append_val(assessment->requests, request);
    }
    return result;
}

static void check_versions(Assessment *assessment, TargetState *state, Summary summary)
{
    const TestResult *before = control_result(assessment, state, summary.test);

    if (before && before->outcome == OUTCOME_PASSED && before->cases >= summary.tally->cases)
        doubt_on(assessment, state, OBLIGATION_COVERED, "the target has no case of the versions that the entry lists",
                 "add cases of those versions");
}

/* Its suite's other tests, or else its file's, or else the program's. */
static gboolean neighbours_all_fail(const TargetState *state, const char *test)
{
    const GPtrArray *instances = lists_get(state->record->instances, test);
    const GPtrArray *named = instances->len ? instances : lists_get(state->record->by_ending, test);
    const Listed *listed = named->len ? named->pdata[0] : &(Listed){.test = test};
    const char *const groups[] = {suite_of(listed->test), listed->file, intern("")};
    guint own_failures = 0;

    EACH (const char, own, state->tests)
        own_failures += interned_in(state->record->failing, own);
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++) {
        const Score *score = g_hash_table_lookup(state->record->scores, groups[i]);

        if (score && (score->passed || score->failed > own_failures))
            return !score->passed;
    }
    return FALSE;
}

/* Why the failure may be the set-up's and not the test's, or NULL. */
static const char *unsound(Assessment *assessment, const TargetState *state, Summary summary)
{
    if (hw_suite_lists(state->cell->suite) && assessment->change->file)
        return neighbours_all_fail(state, summary.test) ? "it fails, but so do all of its enabled neighbours" : NULL;
    if (!assessment->change->scope.reached)
        return NULL;
    if (summary.tally->missed)
        return "the program fails before it gets to this place";

    const TestResult *before = control_result(assessment, state, summary.test);
    return before && before->outcome == OUTCOME_FAILED && before->detail == summary.tally->failure
               ? "it fails in the same way with the workaround"
               : NULL;
}

/* A failure counts once it has come twice, at least once in a process of its own. A hang is not waited for again. */
static void weigh_failure(Assessment *assessment, TargetState *state, Summary summary, Aim aim)
{
    const Tally *tally = summary.tally;
    const char *why = NULL;

    state->evidence.runs = tally->failures;
    if (!tally->lone_failures || (tally->failures < FAILURES_THAT_COUNT && !tally->hung)) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();

        interned_append(one, summary.test);
        request_runs(assessment,
                     (Request){.state = state,
                               .purpose = PURPOSE_TRIAL,
                               .aim = aim,
                               .value = state->value,
                               .tests = one,
                               .largest_batch = 1,
                               .largest_crowd = 1},
                     1);
    } else if ((why = unsound(assessment, state, summary))) {
        doubt_on(assessment, state, OBLIGATION_CONTROL, interned("%s: %s", why, summary.detail),
                 "mend the set-up: the target's `env`, or the suite's `workdir` or `data`");
    } else {
        call_needed_on(assessment, state);
        state->evidence.result = RESULT_FAILED;
        state->evidence.detail = summary.detail;
    }
    state->open = FALSE;
}

static void weigh_other(Assessment *assessment, TargetState *state, Summary summary)
{
    const char *masked_by = assessment->change->finding ? assessment->change->finding->masked_by : NULL;

    if (masked_by && summary.tally->other != OUTCOME_UNCLEAR)
        doubt_on(assessment, state, OBLIGATION_CHECKED,
                 interned("it is masked by the entry at %s, so its test still does not run", masked_by),
                 "remove that entry first");
    else
        doubt_on(assessment, state, OBLIGATION_CHECKED, summary.detail,
                 "add a target on which its test runs to its end");
}

/* A run that misses the place shows that it is not in force only if it got far enough: to its test, or for a place
 * under a condition, to its own end. */
static gboolean was_passed_by(const Change *change, Summary summary)
{
    if (change->tests.anywhere)
        return summary.tally->other == OUTCOME_ABSENT;
    if (summary.sum == SUM_UNTRIED || !change->scope.reached || change->tests.reach->len || !summary.tally->missed)
        return FALSE;
    if (summary.tally->other == OUTCOME_ABSENT)
        return !change->method.trusts_runner || !change->finding || change->finding->guards->len ||
               change->finding->providers->len;
    return summary.tally->other != OUTCOME_UNCLEAR;
}

static void weigh(Assessment *assessment, TargetState *state, Aim aim)
{
    const Change *change = assessment->change;
    const Attempt *attempt = attempt_of(assessment, state, PURPOSE_TRIAL, state->value);
    const Summary summary = summarise(attempt, state->tests);

    if (summary.sum == SUM_OTHER && summary.tally->backend_down) {
        doubt_backend(assessment, state, summary.tally->backend_down);
    } else if (summary.sum == SUM_FAILED) {
        weigh_failure(assessment, state, summary, aim);
    } else if (summary.sum == SUM_FLAKY) {
        state->evidence.passes = summary.tally->passes + summary.tally->soft_passes;
        state->evidence.runs = state->evidence.passes + summary.tally->failures;
        call_flaky(
            assessment, state,
            summary.tally->lone_failures || summary.tally->soft_passes + summary.tally->passes > 1
                ? summary.detail
                : interned("it failed in a process with other tests, and passed another time: %s", summary.detail));
    } else if (was_passed_by(change, summary)) {
        state->open = FALSE;
        state->evidence.result = RESULT_NOT_APPLICABLE;
        state->evidence.detail = "this place was not reached";
    } else if (summary.sum == SUM_OTHER) {
        weigh_other(assessment, state, summary);
    } else if (!change->method.trusts_runner || (state->cell->suite->launch && state->cell->suite->program)) {
        check_assertions(assessment, state, attempt);
    } else if (change->method.has_versions && summary.tally->passes) {
        check_versions(assessment, state, summary);
    }
}

static void conclude(Assessment *assessment)
{
    const TargetState *failed = NULL;

    EACH_IN (const TargetState, state, assessment->states)
        if (!failed && state->evidence.result == RESULT_FAILED)
            failed = state;
    if (!failed)
        return;

    g_autofree char *detail = text_line(failed->evidence.detail, 200);
    assessment->needed =
        interned("it fails without the workaround on %s: %s", targets_with(assessment, RESULT_FAILED), detail);
}

void switch_assess(Assessment *assessment)
{
    const Change *change = assessment->change;
    const Aim aim = switch_aim(change);
    gboolean any_passed = FALSE;

    EACH_IN (TargetState, state, assessment->states)
        if (state->open)
            weigh(assessment, state, aim);
    conclude(assessment);
    /* An entry shows only in its trial whether it is in force. */
    coverage_assess(assessment);
    EACH_IN (TargetState, state, assessment->states) {
        if (state->open)
            request_repeats(assessment, state, aim,
                            summarise(attempt_of(assessment, state, PURPOSE_TRIAL, state->value), state->tests));
        any_passed |= state->evidence.result == RESULT_PASSED;
    }
    if (any_passed)
        meet(assessment, OBLIGATION_CHECKED,
             change->method.trusts_runner ? "the runner says that its case ran"
                                          : "the code that it switched off ran to its last check");
}

Aim switch_aim(const Change *change)
{
    return change->tests.pattern || change->tests.case_name ? AIM_INSTANCES : AIM_SWITCH;
}
