/* Disabled tests, list entries and skips: each is switched off, and its tests have to pass and to check something. */
#include "tool/model/labels.h"
#include "tool/sweep/assess.h"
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

const char *switch_hollow(const GPtrArray *labels, gboolean with_helpers)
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

static void doubt_hollow(Assessment *assessment, Standing *standing, const char *test, const char *why)
{
    doubt_on(assessment, standing, OBLIGATION_CHECKED, standing->tests->len > 1 ? interned("%s: %s", test, why) : why,
             "add a target on which its checks run; `words.assertion` in a rule pack names assertions that are not the "
             "framework's");
}

static void check_assertions(Assessment *assessment, Standing *standing, const Attempt *attempt)
{
    const gboolean lists = hw_suite_lists(standing->cell->suite);

    EACH (const char, test, standing->tests) {
        const Tally *tally = attempt_tally(attempt, test);
        const char *why = switch_hollow(tally->labels, !lists);

        if (!why && lists && tally->passes && !find_label(tally->labels, LABEL_TEST, ""))
            why =
                "its assertions could not be counted, since no file of the repository includes its framework's header "
                "for it";
        if (why && standing->open)
            doubt_hollow(assessment, standing, test, why);
    }
}

/* A test's result with the code as it stands. Asks for it, and returns NULL, if there is none yet. */
static const TestResult *control_result(Assessment *assessment, const Standing *standing, const char *test)
{
    const TestResult *result = g_hash_table_lookup(standing->record->control, test);

    if (!result) {
        const Request request = {.candidate = assessment->candidate,
                                 .standing = standing,
                                 .purpose = PURPOSE_CONTROL,
                                 .tests = g_ptr_array_new(),
                                 .times = 1,
                                 .largest_batch = 1};

        interned_append(request.tests, test);
        g_array_append_val(assessment->requests, request);
    }
    return result;
}

static void check_versions(Assessment *assessment, Standing *standing, Summary summary)
{
    const TestResult *before = control_result(assessment, standing, summary.test);

    if (before && before->outcome == OUTCOME_PASSED && before->cases >= summary.tally->cases)
        doubt_on(assessment, standing, OBLIGATION_COVERED,
                 "the target has no case of the versions that the entry lists", "add cases of those versions");
}

/* Its suite's other tests, or else its file's, or else the program's. */
static gboolean neighbours_all_fail(const Standing *standing, const char *test)
{
    const GPtrArray *instances = lists_get(standing->record->instances, test);
    const GPtrArray *named = instances->len ? instances : lists_get(standing->record->by_ending, test);
    const Listed *listed = named->len ? named->pdata[0] : &(Listed){.test = test};
    const char *const groups[] = {suite_of(listed->test), listed->file, intern("")};
    guint own_failures = 0;

    EACH (const char, own, standing->tests)
        own_failures += interned_in(standing->record->failing, own);
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++) {
        const Score *score = g_hash_table_lookup(standing->record->scores, groups[i]);

        if (score && (score->passed || score->failed > own_failures))
            return !score->passed;
    }
    return FALSE;
}

/* Why the failure may be the set-up's and not the test's, or NULL. */
static const char *unsound(Assessment *assessment, const Standing *standing, Summary summary)
{
    if (hw_suite_lists(standing->cell->suite))
        return neighbours_all_fail(standing, summary.test) ? "it fails, but so do all of its enabled neighbours" : NULL;
    if (!assessment->candidate->reached)
        return NULL;
    if (summary.tally->missed)
        return "the program fails before it gets to this place";

    const TestResult *before = control_result(assessment, standing, summary.test);
    return before && before->outcome == OUTCOME_FAILED && before->detail == summary.tally->failure
               ? "it fails in the same way with the workaround"
               : NULL;
}

/* A failure counts once it has come twice, at least once in a process of its own. A hang is not waited for again. */
static void weigh_failure(Assessment *assessment, Standing *standing, Summary summary, Aim aim)
{
    const Tally *tally = summary.tally;
    const char *why = NULL;

    standing->evidence.runs = tally->failures;
    if (!tally->lone_failures || (tally->failures < 2 && !tally->hung)) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();

        interned_append(one, summary.test);
        request_runs(assessment,
                     (Request){.standing = standing,
                               .purpose = PURPOSE_TRIAL,
                               .aim = aim,
                               .value = standing->value,
                               .tests = one,
                               .largest_batch = 1,
                               .largest_crowd = 1},
                     1);
    } else if ((why = unsound(assessment, standing, summary))) {
        doubt_on(assessment, standing, OBLIGATION_CONTROL, interned("%s: %s", why, summary.detail),
                 "mend the set-up: the target's `env`, or the suite's `workdir` or `data`");
    } else {
        call_needed_on(assessment, standing);
        standing->evidence.result = RESULT_FAILED;
        standing->evidence.detail = summary.detail;
    }
    standing->open = FALSE;
}

static void weigh_other(Assessment *assessment, Standing *standing, Summary summary)
{
    const char *masked_by = assessment->candidate->finding->masked_by;

    if (masked_by && summary.tally->other != OUTCOME_UNCLEAR)
        doubt_on(assessment, standing, OBLIGATION_CHECKED,
                 interned("it is masked by the entry at %s, so its test still does not run", masked_by),
                 "remove that entry first");
    else
        doubt_on(assessment, standing, OBLIGATION_CHECKED, summary.detail,
                 "add a target on which its test runs to its end");
}

/* A run that misses the place shows that it is not in force only if it got far enough: to its test, or for a place
 * under a condition, to its own end. */
static gboolean was_passed_by(const Candidate *candidate, Summary summary)
{
    if (summary.sum == SUM_UNTRIED || !candidate->reached || candidate->reach->len || !summary.tally->missed)
        return FALSE;
    if (summary.tally->other == OUTCOME_ABSENT)
        return !candidate->trusts_runner || candidate->finding->guards->len || candidate->finding->providers->len;
    return summary.tally->other != OUTCOME_UNCLEAR;
}

static void weigh(Assessment *assessment, Standing *standing, Aim aim)
{
    const Candidate *candidate = assessment->candidate;
    const Attempt *attempt = attempt_of(assessment, standing, PURPOSE_TRIAL, standing->value);
    const Summary summary = summarise(attempt, standing->tests);

    if (summary.sum == SUM_OTHER && summary.tally->backend_down) {
        doubt_backend(assessment, standing, summary.tally->backend_down);
    } else if (summary.sum == SUM_FAILED) {
        weigh_failure(assessment, standing, summary, aim);
    } else if (summary.sum == SUM_FLAKY) {
        standing->evidence.passes = summary.tally->passes + summary.tally->soft_passes;
        standing->evidence.runs = standing->evidence.passes + summary.tally->failures;
        call_flaky(
            assessment, standing,
            summary.tally->lone_failures || summary.tally->soft_passes + summary.tally->passes > 1
                ? summary.detail
                : interned("it failed in a process with other tests, and passed another time: %s", summary.detail));
    } else if (was_passed_by(candidate, summary)) {
        standing->open = FALSE;
        standing->evidence.result = RESULT_NOT_APPLICABLE;
        standing->evidence.detail = "this place was not reached";
    } else if (summary.sum == SUM_OTHER) {
        weigh_other(assessment, standing, summary);
    } else if (!candidate->trusts_runner) {
        check_assertions(assessment, standing, attempt);
    } else if (candidate->has_versions && summary.tally->passes) {
        check_versions(assessment, standing, summary);
    }
}

static void conclude(Assessment *assessment)
{
    const Standing *failed = NULL;

    EACH_IN (const Standing, standing, assessment->standings)
        if (!failed && standing->evidence.result == RESULT_FAILED)
            failed = standing;
    if (!failed)
        return;

    g_autofree char *detail = text_line(failed->evidence.detail, 200);
    assessment->needed =
        interned("it fails without the workaround on %s: %s", targets_with(assessment, RESULT_FAILED), detail);
}

void switch_assess(Assessment *assessment)
{
    const Candidate *candidate = assessment->candidate;
    const Aim aim = switch_aim(candidate);
    gboolean any_passed = FALSE;

    EACH_IN (Standing, standing, assessment->standings)
        if (standing->open)
            weigh(assessment, standing, aim);
    conclude(assessment);
    /* An entry shows only in its trial whether it is in force. */
    coverage_assess(assessment);
    EACH_IN (Standing, standing, assessment->standings) {
        if (standing->open)
            request_repeats(
                assessment, standing, aim,
                summarise(attempt_of(assessment, standing, PURPOSE_TRIAL, standing->value), standing->tests));
        any_passed |= standing->evidence.result == RESULT_PASSED;
    }
    if (any_passed)
        meet(assessment, OBLIGATION_CHECKED,
             candidate->trusts_runner ? "the runner says that its case ran"
                                      : "the code that it switched off ran to its last check");
}

Aim switch_aim(const Candidate *candidate)
{
    return candidate->pattern || candidate->case_name || candidate->whole ? AIM_INSTANCES : AIM_SWITCH;
}
