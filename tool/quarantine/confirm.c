/* Looks at the draft with all workarounds: what failed must no longer, and what passed must still run. A workaround
 * that falls short gives way to the next larger one, and the draft is made anew. */
#include "tool/base/error.h"
#include "tool/git/draft.h"
#include "tool/quarantine/triage.h"
#include <string.h>

enum { MOST_DRAFTS = 5 };

static void escalate(Triage *triage, Failure *failure)
{
    if (failure->remedy == REMEDY_STATEMENT || !failure->test)
        triage_give_up(triage, failure, "it still failed with its workaround",
                       "check that the target's `guard` or `skip_with` holds there, or add one by hand");
    else
        failure->remedy++;
}

static gboolean stays_red(const Failure *failure, const GArray *after)
{
    EACH_IN (const SeenTest, seen, failure->seen) {
        const SeenTest *now = seen_test_is_treatable(seen) ? seen_tests_find(after, seen) : NULL;

        if (now && now->conduct != CONDUCT_PASSES && now->conduct != CONDUCT_FAILS_ALONE)
            return TRUE;
    }
    return FALSE;
}

/* An instance that passed, and no longer runs on its target. */
static const SeenTest *first_lost(const Failure *failure, const GArray *after)
{
    EACH_IN (const SeenTest, seen, failure->seen) {
        gboolean is_meant = FALSE;

        EACH_IN (const SeenTest, other, failure->seen)
            is_meant |=
                seen_test_is_treatable(other) && other->target == seen->target && other->instance == seen->instance;
        if (!is_meant && !seen_tests_find(after, seen))
            return seen;
    }
    return NULL;
}

static gboolean is_known(const Triage *triage, const SeenTest *seen)
{
    EACH (const Failure, failure, triage->failures)
        if (seen_tests_find(failure->seen, seen) && seen_test_is_treatable(seen_tests_find(failure->seen, seen)))
            return TRUE;
    return seen_tests_find(triage->left, seen) != NULL;
}

/* A test that comes and goes may have passed so far. One that has begun to fail for good misses a test that is off. */
static gboolean take_new_failure(Triage *triage, const SeenTest *seen, GArray *before)
{
    SeenTest *earlier = seen_tests_find(before, seen);

    if (earlier && seen->conduct == CONDUCT_FAILS) {
        triage->incomplete = TRUE;
        triage_leave(triage, seen, "it passed before, and needs a test that is now switched off",
                     "let it set up what it needs by itself");
        return FALSE;
    }
    if (earlier)
        *earlier = *seen;
    triage_admit(triage, seen, before);
    EACH (Failure, failure, triage->failures)
        if (failure->remedy == REMEDY_LOOSEN && seen_tests_find(failure->seen, seen))
            failure->remedy = REMEDY_SWITCH_OFF;
    return !seen_tests_find(triage->left, seen);
}

/* Tells whether the draft has to change. */
static gboolean revise(Triage *triage, GArray *before, const GArray *after)
{
    gboolean changes = FALSE;

    EACH (Failure, failure, triage->failures) {
        const SeenTest *lost = failure->remedy == REMEDY_NONE ? NULL : first_lost(failure, after);

        if (lost)
            triage_give_up(
                triage, failure,
                interned("its workaround also switched %s off on %s, where it passes", lost->instance, lost->target),
                "give the failing target a `guard` or `skip_with` that holds there alone");
        else if (failure->remedy != REMEDY_NONE && stays_red(failure, after))
            escalate(triage, failure);
        else
            continue;
        changes = TRUE;
    }
    EACH_IN (const SeenTest, seen, after)
        if (seen->conduct != CONDUCT_PASSES && !is_known(triage, seen))
            changes |= take_new_failure(triage, seen, before);
    return changes;
}

/* A header's prefix or tag hardly fails to compile. Tells whether any other workaround stands in a file with errors. */
static gboolean revise_for_errors(Triage *triage, const char *log)
{
    gboolean changes = FALSE;

    EACH (Failure, failure, triage->failures) {
        g_autofree char *name = g_path_get_basename(failure->file->source->path);

        if (failure->remedy == REMEDY_LOOSEN &&
            (strstr(log, interned("%s:", name)) || strstr(log, interned("%s(", name)))) {
            failure->remedy = REMEDY_SWITCH_OFF;
            changes = TRUE;
        }
    }
    return changes;
}

static gboolean any_left_red(const Triage *triage)
{
    EACH_IN (const SeenTest, seen, triage->left)
        if (seen->conduct != CONDUCT_FAILS_ALONE)
            return TRUE;
    return FALSE;
}

/* What the project's own command finds beyond the suites has to have failed without the workarounds too. */
static gboolean weigh_checks(Triage *triage, Stages *stages, Claim *green, GError **error)
{
    g_autoptr(GArray) failed = seen_tests_new();
    g_autoptr(GArray) failed_before = seen_tests_new();
    const gboolean checked = look_read_checks(stages->sweep->input, stages->sweep->record, failed);

    if (failed->len &&
        !stages_run(stages, &triage->files->commit, USUAL_RELEASE,
                    (SweepOptions){.paths = triage->paths, .look = &(LookOrder){.extent = LOOK_AT_CHECKS}}, error))
        return FALSE;
    if (failed->len)
        look_read_checks(stages->sweep->input, stages->sweep->record, failed_before);
    EACH_IN (const SeenTest, seen, failed) {
        if (!seen_tests_find(failed_before, seen))
            return fail(error, STATUS_CHECK_FAILED,
                        "with the workarounds, %s fails in %s of %s, so they are not committed: %s", seen->instance,
                        seen->suite, seen->target, seen->detail ? seen->detail : "no message");
        triage->incomplete = TRUE;
        triage_leave(triage, seen, interned("%s finds it red, and no suite's test explains that", seen->suite),
                     "mend it by hand");
    }
    if (any_left_red(triage))
        *green = (Claim){OBLIGATION_GREEN, STATE_OPEN,
                         "With these workarounds, only the tests that were left as they are still fail.", "mend those"};
    else
        *green = (Claim){
            OBLIGATION_GREEN, STATE_MET,
            checked
                ? "With these workarounds the suites pass on every target, and so does the project's own test command."
                : "With these workarounds the suites pass on every target.",
            NULL};
    return TRUE;
}

static gboolean is_sound(const Sweep *draft, GError **error)
{
    const char *trouble = look_trouble(&draft->look, draft->input, draft->record);

    return !trouble || fail(error, STATUS_CHECK_FAILED, "with the workarounds, %s, so they are not committed", trouble);
}

static GArray *models_of(const Triage *triage)
{
    GArray *models = seen_tests_new();

    EACH (const Failure, failure, triage->failures)
        if (!failure->test)
            g_array_append_vals(models, failure->seen->data, failure->seen->len);
    return models;
}

GArray *confirm_remedies(Triage *triage, Stages *stages, GArray *before, Claim *green, GError **error)
{
    for (guint drafts = 0; drafts < MOST_DRAFTS; drafts++) {
        g_autoptr(GArray) files = remedies_write(triage);
        g_autoptr(GArray) models = models_of(triage);
        g_autoptr(GError) fault = NULL;
        const LookOrder order = {.extent = LOOK_TO_CONFIRM, .tests = models};
        git_oid draft;

        if (!files->len)
            return g_steal_pointer(&files);
        if (!draft_of_files(triage->repo, &triage->files->commit, files, &draft, error))
            return NULL;
        diagnose("confirming the workarounds");
        if (stages_run(stages, &draft, USUAL_RELEASE, (SweepOptions){.paths = triage->paths, .look = &order}, &fault)) {
            if (!revise(triage, before, stages->sweep->seen))
                return is_sound(stages->sweep, error) && weigh_checks(triage, stages, green, error)
                           ? g_steal_pointer(&files)
                           : NULL;
        } else if (!stages->unbuilt || !revise_for_errors(triage, fault->message)) {
            if (fault)
                g_propagate_prefixed_error(error, g_steal_pointer(&fault), "%s",
                                           stages->unbuilt ? "with the workarounds, " : "");
            return NULL;
        }
    }
    fail(error, STATUS_CHECK_FAILED,
         "each of %d drafts has shown new failures, so the set-up looks unsteady, and nothing is quarantined\n  help: "
         "`unskip doctor` tries the targets",
         MOST_DRAFTS);
    return NULL;
}
