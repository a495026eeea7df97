/* A narrowing is a removal on the targets that passed. So it gets an assessment of its own, in which the failing
 * targets take no part, and which has to meet all that a removal does. */
#include "tool/sweep/proof/narrowing.h"
#include "tool/sweep/proof/facts.h"

/* Whether every target on which it is in force has either needed it or passed without it, and both have happened. */
static gboolean is_mixed(const Assessment *assessment)
{
    gboolean failed = FALSE;
    gboolean passed = FALSE;

    EACH_IN (const TargetState, state, assessment->states) {
        const Result result = state->evidence.result;

        if (!state->needs_it && result != RESULT_PASSED && result != RESULT_NOT_APPLICABLE)
            return FALSE;
        failed |= state->needs_it;
        passed |= !state->needs_it && result == RESULT_PASSED;
    }
    return failed && passed;
}

/* A failing target of which another suite passes, or one that shares its build with a passing one. */
static const TargetState *failing_beside_passing(const Assessment *assessment, gboolean same_target)
{
    EACH_IN (const TargetState, failing, assessment->states)
        EACH_IN (const TargetState, passing, assessment->states)
            if (failing->needs_it && !passing->needs_it && passing->evidence.result == RESULT_PASSED &&
                (same_target ? failing->cell->target == passing->cell->target
                             : g_strcmp0(failing->cell->target->build, passing->cell->target->build) == 0))
                return failing;
    return NULL;
}

static gboolean fails_on_releases_only(const Assessment *assessment)
{
    EACH_IN (const TargetState, state, assessment->states)
        if (state->needs_it && !config_release_of(assessment->input->config, state->cell->target))
            return FALSE;
    return TRUE;
}

/* Why nothing tells the targets apart, and what would. */
static const char *lacking_key(const Assessment *assessment)
{
    const NarrowingOptions *options = &assessment->change->narrowing;
    const TargetState *sharing = failing_beside_passing(assessment, FALSE);

    if (failing_beside_passing(assessment, TRUE))
        return NULL;
    if (facts_rival_causes(assessment))
        return interned(
            "it is not narrowed: %s differs from the other targets in %s, and any of those may be the cause; "
            "add a target that tells them apart, or give it a `guard`",
            assessment->narrowing.targets, facts_rival_causes(assessment));
    if (options->obstacle && !options->skippable)
        return interned("it cannot be narrowed: %s", options->obstacle);
    if (sharing && !options->skippable)
        return interned("it cannot be narrowed: %s shares its build with a target that passes, and `skip_with` serves "
                        "only for whole tests; give it a build and a `guard` of its own",
                        sharing->evidence.target);
    if (sharing || options->obstacle)
        return interned("to narrow it, give %s a `skip_with` that skips a test there and on no other target",
                        sharing ? sharing->evidence.target : assessment->narrowing.targets);
    if (fails_on_releases_only(assessment))
        return "to narrow it by version, give those of `sdk.releases` on which it fails a `guard` that is false in "
               "later ones, and whose macros its file can see";
    return interned("to narrow it, give %s a `guard` that is false on the other targets, and whose macros its file can "
                    "see",
                    assessment->narrowing.targets);
}

static void assess_the_rest(Assessment *assessment)
{
    Assessment *rest = assessment->narrowed = assess_narrowed(assessment);

    EACH_IN (Request, request, rest->requests) {
        g_ptr_array_ref(request->tests);
        g_array_append_vals(assessment->requests, request, 1);
    }
    if (rest->first_doubt || rest->needed || rest->proposed) {
        assessment->narrowing = (Narrowing){0};
        assessment->narrowing_help =
            interned("it is not narrowed: %s",
                     rest->first_doubt ? rest->first_doubt->reason : "the other targets need more than the default");
    }
}

void narrowing_assess(Assessment *assessment)
{
    const SweepInput *input = assessment->input;

    if (assessment->waits || assessment->requests->len || !is_mixed(assessment))
        return;
    EACH_IN (const TargetState, state, assessment->states)
        if (state->needs_it && state->cell->target->condition)
            return;
    if (assessment->first_doubt) {
        if (input->narrows)
            assessment->narrowing_help = interned("it is not narrowed: %s", assessment->first_doubt->reason);
        return;
    }
    if (assessment->change->narrowing.restored) {
        assessment->narrowing_help = "it is not narrowed, since `unskip restore` has undone that";
        return;
    }

    const Narrowing by_release = narrowing_choose(assessment, TRUE);
    assessment->narrowing = by_release.condition ? by_release : narrowing_choose(assessment, FALSE);
    if (!narrowing_spelling(&assessment->narrowing))
        assessment->narrowing_help = lacking_key(assessment);
    else if (input->narrows || by_release.condition)
        assess_the_rest(assessment);
}

gboolean narrowing_is_ready(const Assessment *assessment)
{
    return assessment->narrowed && narrowing_spelling(&assessment->narrowing) &&
           assessment_is_ready(assessment->narrowed);
}

/* The first finding at which the target saw the guard false; NULL if it saw it true anywhere, or has yet to answer. */
static const Finding *refuting(const SweepInput *input, const Record *record, const HwTarget *target, const char *guard)
{
    const Finding *first = NULL;

    EACH (const Change, change, input->changes) {
        EACH (const Cell, cell, change->cells) {
            const CellRecord *seen = record_cell(record, cell->name);

            if (cell->target != target || !g_hash_table_contains(record->probed_changes, change->id))
                continue;
            EACH_IN (const Condition, condition, change->narrowing.conditions) {
                if (condition->text != guard || !condition->known)
                    continue;
                if (!seen->answered || g_hash_table_contains(seen->labels, condition->label))
                    return NULL;
                if (!first && g_hash_table_contains(seen->labels, condition->known))
                    first = change->finding;
            }
        }
    }
    return first;
}

static gboolean check_guard(const SweepInput *input, const Record *record, const HwTarget *target, gconstpointer owner,
                            const char *guard, GError **error)
{
    const Finding *finding = guard ? refuting(input, record, target, intern(guard)) : NULL;

    return !finding || document_fail(input->config->document, owner, "guard", error,
                                     "`%s` is false in the build of target %s, at %s:%u and at every other workaround\n"
                                     "  help: it has to be true there, with the macros that the test files can see",
                                     guard, target->name, finding->file, finding->line);
}

gboolean narrowing_check_guards(const SweepInput *input, const Record *record, GError **error)
{
    EACH (const HwTarget, target, input->config->targets) {
        const Release *release = config_release_of(input->config, target);

        if (!check_guard(input, record, target, target, target->guard, error) ||
            (release && !check_guard(input, record, target, release, release->guard, error)))
            return FALSE;
    }
    return TRUE;
}
