/* A narrowing is a removal on the targets that passed. So it gets an assessment of its own, in which the failing
 * targets take no part, and which has to meet all that a removal does. */
#include "tool/sweep/limiting.h"

#include "tool/base/error.h"

/* Whether every target on which it is in force has either needed it or passed without it, and both have happened. */
static gboolean is_mixed(const Assessment *assessment)
{
    gboolean failed = FALSE;
    gboolean passed = FALSE;

    EACH_IN (const Standing, standing, assessment->standings) {
        const Result result = standing->evidence.result;

        if (!standing->needs_it && result != RESULT_PASSED && result != RESULT_NOT_APPLICABLE)
            return FALSE;
        failed |= standing->needs_it;
        passed |= !standing->needs_it && result == RESULT_PASSED;
    }
    return failed && passed;
}

/* A failing target of which another suite passes, or one that shares its build with a passing one. */
static const Standing *failing_beside_passing(const Assessment *assessment, gboolean same_target)
{
    EACH_IN (const Standing, failing, assessment->standings)
        EACH_IN (const Standing, passing, assessment->standings)
            if (failing->needs_it && !passing->needs_it && passing->evidence.result == RESULT_PASSED &&
                (same_target ? failing->cell->target == passing->cell->target
                             : g_strcmp0(failing->cell->target->build, passing->cell->target->build) == 0))
                return failing;
    return NULL;
}

static gboolean fails_on_releases_only(const Assessment *assessment)
{
    EACH_IN (const Standing, standing, assessment->standings)
        if (standing->needs_it && !config_release_of(assessment->inquiry->config, standing->cell->target))
            return FALSE;
    return TRUE;
}

/* Why nothing tells the targets apart, and what would. */
static const char *lacking_key(const Assessment *assessment)
{
    const Limits *limits = &assessment->candidate->limits;
    const Standing *sharing = failing_beside_passing(assessment, FALSE);

    if (failing_beside_passing(assessment, TRUE))
        return NULL;
    if (limits->obstacle && !limits->skippable)
        return interned("it cannot be narrowed: %s", limits->obstacle);
    if (sharing && !limits->skippable)
        return interned("it cannot be narrowed: %s shares its build with a target that passes, and `skip_with` serves "
                        "only for whole tests; give it a build and a `guard` of its own",
                        sharing->evidence.target);
    if (sharing || limits->obstacle)
        return interned("to narrow it, give %s a `skip_with` that skips a test there and on no other target",
                        sharing ? sharing->evidence.target : assessment->limit.targets);
    if (fails_on_releases_only(assessment))
        return "to narrow it by version, give those of `sdk.releases` on which it fails a `guard` that is false in "
               "later ones, and whose macros its file can see";
    return interned("to narrow it, give %s a `guard` that is false on the other targets, and whose macros its file can "
                    "see",
                    assessment->limit.targets);
}

static void assess_the_rest(Assessment *assessment)
{
    Assessment *rest = assessment->narrowed = assess_narrowed(assessment);

    EACH_IN (Request, request, rest->requests) {
        g_ptr_array_ref(request->tests);
        g_array_append_vals(assessment->requests, request, 1);
    }
    if (rest->first_doubt || rest->needed || rest->proposed) {
        assessment->limit = (Limit){0};
        assessment->limit_help =
            interned("it is not narrowed: %s",
                     rest->first_doubt ? rest->first_doubt->reason : "the other targets need more than the default");
    }
}

void limiting_assess(Assessment *assessment)
{
    const Inquiry *inquiry = assessment->inquiry;

    if (assessment->waits || assessment->requests->len || !is_mixed(assessment))
        return;
    if (assessment->first_doubt) {
        if (inquiry->narrows)
            assessment->limit_help = interned("it is not narrowed: %s", assessment->first_doubt->reason);
        return;
    }
    if (assessment->candidate->limits.restored) {
        assessment->limit_help = "it is not narrowed, since `unskip restore` has undone that";
        return;
    }

    const Limit by_release = limit_choose(assessment, TRUE);
    assessment->limit = by_release.condition ? by_release : limit_choose(assessment, FALSE);
    if (!limit_spelling(&assessment->limit))
        assessment->limit_help = lacking_key(assessment);
    else if (inquiry->narrows || by_release.condition)
        assess_the_rest(assessment);
}

gboolean limiting_is_ready(const Assessment *assessment)
{
    return assessment->narrowed && limit_spelling(&assessment->limit) && assessment_is_ready(assessment->narrowed);
}

/* The first finding at which the target saw the guard false; NULL if it saw it true anywhere, or has yet to answer. */
static const Finding *refuting(const Inquiry *inquiry, const Record *record, const HwTarget *target, const char *guard)
{
    const Finding *first = NULL;

    EACH (const Candidate, candidate, inquiry->candidates) {
        EACH (const Cell, cell, candidate->cells) {
            const CellRecord *seen = record_cell(record, cell->name);

            if (cell->target != target || !g_hash_table_contains(record->probed_findings, candidate->finding->id))
                continue;
            EACH_IN (const Condition, condition, candidate->limits.conditions) {
                if (condition->text != guard || !condition->known)
                    continue;
                if (!seen->answered || g_hash_table_contains(seen->labels, condition->label))
                    return NULL;
                if (!first && g_hash_table_contains(seen->labels, condition->known))
                    first = candidate->finding;
            }
        }
    }
    return first;
}

static gboolean check_guard(const Inquiry *inquiry, const Record *record, const HwTarget *target, gconstpointer owner,
                            const char *guard, GError **error)
{
    const Finding *finding = guard ? refuting(inquiry, record, target, intern(guard)) : NULL;

    return !finding || document_fail(inquiry->config->document, owner, "guard", error,
                                     "`%s` is false in the build of target %s, at %s:%u and at every other workaround\n"
                                     "  help: it has to be true there, with the macros that the test files can see",
                                     guard, target->name, finding->file, finding->line);
}

gboolean limiting_check_guards(const Inquiry *inquiry, const Record *record, GError **error)
{
    EACH (const HwTarget, target, inquiry->config->targets) {
        const Release *release = config_release_of(inquiry->config, target);

        if (!check_guard(inquiry, record, target, target, target->guard, error) ||
            (release && !check_guard(inquiry, record, target, release, release->guard, error)))
            return FALSE;
    }
    return TRUE;
}
