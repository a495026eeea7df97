#include "tool/sweep/stages.h"

enum { LONGEST_DETAIL = 200 };

/* The first evidence with this result from a check that has been decided. */
static const Evidence *first_with(const Candidate *candidate, Result result)
{
    EACH (const Check, check, candidate->checks)
        if (check->evidence->result == result && (!check->open || check->evidence->runs))
            return check->evidence;
    return NULL;
}

gboolean verdict_is_foregone(const Candidate *candidate)
{
    return first_with(candidate, RESULT_INCONCLUSIVE) || first_with(candidate, RESULT_FLAKY);
}

char *verdict_targets(const Finding *finding, Result result)
{
    g_autoptr(GPtrArray) targets = strings_new();

    EACH (const Evidence, evidence, finding->evidence)
        if (evidence->result == result)
            strings_add(targets, evidence->target);
    return strings_join(targets, ", ");
}

static void judge_passes(Finding *finding)
{
    g_autofree char *targets = verdict_targets(finding, RESULT_PASSED);
    guint passes = G_MAXUINT;

    EACH (const Evidence, evidence, finding->evidence)
        if (evidence->result == RESULT_PASSED)
            passes = MIN(passes, evidence->passes);
    if (finding->proposed)
        finding_judge(finding, VERDICT_LOOSE, "%s can be %s: it passed %u of %u runs with that on %s", finding->value,
                      finding->proposed, passes, passes, targets);
    else
        finding_judge(finding, VERDICT_STALE, "it passed %u of %u runs without the workaround on %s", passes, passes,
                      targets);
}

void verdict_from_evidence(const Sweep *sweep, const Candidate *candidate)
{
    Finding *finding = candidate->finding;
    const char *platform = plan_missing_platform(sweep, candidate, TRUE);
    /* That a tolerance fails at its default does not yet make its value needed. */
    const Evidence *failed = finding->kind == KIND_TOLERANCE ? NULL : first_with(candidate, RESULT_FAILED);
    const Evidence *flaky = first_with(candidate, RESULT_FLAKY);
    const Evidence *unclear = first_with(candidate, RESULT_INCONCLUSIVE);
    const Evidence *telling = failed ? failed : flaky ? flaky : unclear;

    if (!telling && !first_with(candidate, RESULT_PASSED) && !first_with(candidate, RESULT_FAILED))
        telling = first_with(candidate, RESULT_NOT_APPLICABLE);

    g_autofree char *detail = telling ? text_line(telling->detail, LONGEST_DETAIL) : NULL;
    g_autofree char *targets = telling ? verdict_targets(finding, telling->result) : NULL;
    if (failed)
        finding_judge(finding, VERDICT_NEEDED, "it fails without the workaround on %s: %s", targets, detail);
    else if (flaky)
        finding_judge(finding, VERDICT_FLAKY, "it both passes and fails on %s: %s", targets, detail);
    else if (telling)
        finding_judge(finding, VERDICT_UNPROVEN, "on %s, %s", unclear ? unclear->target : targets, detail);
    else if (platform)
        finding_judge(finding, VERDICT_UNPROVEN, "it names the platform %s, and no target with those tags ran it",
                      platform);
    else
        judge_passes(finding);
}
