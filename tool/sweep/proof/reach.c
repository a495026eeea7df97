/* The tests of a tolerance or a skip: those that got to it when the code ran as it stands. A test that may depend on it
 * and did not run to its end leaves a doubt. */
#include "tool/frameworks/framework.h"
#include "tool/model/labels.h"
#include "tool/sweep/proof/assess.h"

#define SKIPPED_HELP "add a target on which that test runs"

/* What the cells together show of one user. */
typedef struct {
    gboolean listed, reached;
} Sighting;

static const TestResult *control_of(const TargetState *state, const char *test)
{
    return g_hash_table_lookup(state->record->control, test);
}

static gboolean reaches(const Change *change, const TestResult *result)
{
    EACH (const char, label, change->tests.reach)
        if (interned_in(result->labels, label))
            return TRUE;
    return FALSE;
}

static void doubt_result(Assessment *assessment, TargetState *state, const TestResult *result)
{
    if (result->backend_down)
        doubt_backend(assessment, state, result->backend_down);
    else if (result->outcome == OUTCOME_FAILED)
        doubt_on(assessment, state, OBLIGATION_CONTROL,
                 interned("%s fails even with it: %s", result->name, result->detail), "mend that test first");
    else if (result->outcome != OUTCOME_PASSED && result->outcome != OUTCOME_ABSENT)
        doubt_on(assessment, state, OBLIGATION_COVERED, result->detail, SKIPPED_HELP);
}

static const char *disabled_instance(const TargetState *state, const char *test)
{
    const Framework *framework = framework_of_runner(state->cell->suite->runner);

    EACH (const Listed, listed, lists_get(state->record->instances, test))
        if (framework_is_off(framework, listed->instance))
            return listed->instance;
    return NULL;
}

/* Looks at a test that may depend on the change. One that has not run yet goes into `lacking`. */
static void look_at(Assessment *assessment, TargetState *state, const char *test, Sighting *sighting,
                    GPtrArray *lacking)
{
    const gboolean lists = hw_suite_lists(state->cell->suite);
    const TestResult *result = control_of(state, test);
    const char *disabled = disabled_instance(state, test);

    if (lists &&
        (!g_hash_table_contains(state->record->instances, test) || selection_leaves_to_others(assessment, state, test)))
        return;
    sighting->listed |= lists || !result || result->outcome != OUTCOME_ABSENT;
    if (disabled)
        doubt_on(assessment, state, OBLIGATION_COVERED,
                 interned("it is masked by another workaround: the test %s is disabled", disabled),
                 "once that test is enabled or deleted, sweep again");
    else if (!result)
        interned_append(lacking, test);
    else if (reaches(assessment->change, result))
        sighting->reached = TRUE;
    else if (lists && result->outcome == OUTCOME_ABSENT)
        doubt_on(assessment, state, OBLIGATION_COVERED, result->detail, "let main() keep the filter that it is given");
    else
        doubt_result(assessment, state, result);
}

static void look_at_user(Assessment *assessment, TargetState *state, const User *user, Sighting *sighting,
                         GPtrArray *lacking)
{
    gboolean by_name = FALSE;

    EACH (const char, name, user->names) {
        by_name |= g_hash_table_contains(state->record->instances, name);
        look_at(assessment, state, name, sighting, lacking);
    }
    if (!user->names->len && !hw_suite_lists(state->cell->suite))
        doubt_on(assessment, state, OBLIGATION_COVERED,
                 interned("a macro at %s:%u may make tests that use it, and this runner cannot list them",
                          user->lines.file, user->lines.first),
                 "name the macro under `tests` in a rule pack");
    for (guint line = user->lines.first; !by_name && line <= user->lines.last; line++)
        EACH (const Listed, listed, lists_get(state->record->at_line, GUINT_TO_POINTER(line)))
            if (lines_hold(&user->lines, listed->file, line))
                look_at(assessment, state, listed->test, sighting, lacking);
}

/* A skip is in force only where it ended the test. */
static void take_hitters(Assessment *assessment, TargetState *state)
{
    const Change *change = assessment->change;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    EACH (const char, label, change->tests.reach) {
        if (g_hash_table_contains(state->record->outside, label))
            doubt_on(assessment, state, OBLIGATION_COVERED,
                     "it is reached outside any test, so no test can answer for it",
                     "try it by hand, and then `unskip edit` it");
        EACH (
            const TestResult, hitter,
            lists_get(state->record->hitters, change_has_value(change) ? label : interned("%s" LABEL_UNDONE, label))) {
            if (!g_hash_table_add(seen, (gpointer)hitter->name))
                continue;
            interned_append(state->tests, hitter->name);
            if (change_has_value(change))
                doubt_result(assessment, state, control_of(state, hitter->name));
        }
    }
}

static void request_control(Assessment *assessment, const TargetState *state, const GPtrArray *lacking)
{
    const Request request = {.change = assessment->change,
                             .state = state,
                             .purpose = PURPOSE_CONTROL,
                             .aim = AIM_OBSERVE,
                             .tests = g_ptr_array_copy((GPtrArray *)lacking, NULL, NULL),
                             .times = 1,
                             .largest_batch = state->record->control_spoiled};

    g_array_append_val(assessment->requests, request);
}

static void look_at_cell(Assessment *assessment, TargetState *state, Sighting *sightings)
{
    const Change *change = assessment->change;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    Sighting unused = {0};

    EACH_IN (const User, user, change->tests.users)
        look_at_user(assessment, state, user, &sightings[user_index], lacking);
    EACH_IN (const TargetState, other, assessment->states)
        for (guint i = 0; other->cell->suite == state->cell->suite && i < other->tests->len; i++)
            look_at(assessment, state, other->tests->pdata[i], &unused, lacking);
    EACH (const char, name, change->tests.names)
        if (!hw_suite_lists(state->cell->suite) && !control_of(state, name))
            interned_append(lacking, name);
    if (lacking->len && state->open)
        request_control(assessment, state, lacking);
}

/* Without `anywhere`, only a target on which some test got to the change will do. */
static void require_places(Assessment *assessment, const GArray *places, gboolean anywhere)
{
    EACH_IN (const Place, place, places) {
        gboolean in_force = FALSE;

        EACH_IN (const TargetState, state, assessment->states)
            in_force |= (anywhere || state->tests->len) && g_hash_table_contains(state->record->labels, place->label);
        if (!in_force)
            doubt(assessment,
                  (Claim){OBLIGATION_COVERED, STATE_OPEN, interned("%s was in force on no target", place->what),
                          "add a target on which it is"});
    }
}

/* A test that gets to the change brings the #if around it along. A target that the change's own guard keeps it
 * from may answer for a part of that. */
static void check_guards(Assessment *assessment, const Sighting *sightings)
{
    const Change *change = assessment->change;

    EACH_IN (const User, user, change->tests.users) {
        require_places(assessment, user->calls, TRUE);
        if (sightings[user_index].reached)
            require_places(assessment, user->guards, change->scope.guarded || change->narrowing.narrowed);
    }
}

void reach_choose_tests(Assessment *assessment)
{
    const GArray *users = assessment->change->tests.users;
    g_autofree Sighting *sightings = g_new0(Sighting, users->len + 1);
    gboolean any_test = FALSE;

    EACH_IN (TargetState, state, assessment->states)
        if (state->open)
            take_hitters(assessment, state);
    EACH_IN (TargetState, state, assessment->states) {
        if (state->open)
            look_at_cell(assessment, state, sightings);
        any_test |= state->tests->len > 0;
    }
    EACH_IN (const User, user, users) {
        const Sighting *sighting = &sightings[user_index];

        if (!any_test || assessment->requests->len || !user->names->len ||
            (sighting->listed && (sighting->reached || !user->direct)))
            continue;
        doubt_for_want_of_target(assessment,
                                 interned("the test %s at %s:%u uses it, and %s", (const char *)user->names->pdata[0],
                                          user->lines.file, user->lines.first,
                                          sighting->listed ? "gets to it on no target" : "is compiled on no target"),
                                 SKIPPED_HELP);
    }
    if (any_test && !assessment->requests->len)
        check_guards(assessment, sightings);
}
