/* Whether a candidate is in force on each cell, and which tests answer for it there. */
#include "tool/frameworks/framework.h"
#include "tool/sweep/assess.h"

enum { MOST_DEATHS = 25 };

static void does_not_apply(Standing *standing, const char *detail)
{
    standing->open = FALSE;
    standing->evidence.result = RESULT_NOT_APPLICABLE;
    standing->evidence.detail = detail;
}

static gboolean is_off(const Standing *standing, const char *name)
{
    return framework_is_off(framework_of_runner(standing->cell->suite->runner), name);
}

/* The names that the program lists at the candidate's lines, or else those that the source suggests. */
static GPtrArray *names_of(const Candidate *candidate, const Standing *standing)
{
    GPtrArray *names = g_ptr_array_new();

    EACH_IN (const Lines, lines, candidate->declared)
        for (guint line = lines->first; line <= lines->last; line++)
            EACH (const Listed, listed, lists_get(standing->record->at_line, GUINT_TO_POINTER(line)))
                if (lines_hold(lines, listed->file, line) &&
                    is_off(standing, listed->test) == (candidate->renames->len > 0))
                    interned_add(names, listed->test);
    if (!names->len)
        g_ptr_array_extend(names, candidate->names, NULL, NULL);
    return names;
}

/* What the suite's command ran, or died in. */
static void choose_whole(Assessment *assessment, Standing *standing)
{
    g_ptr_array_extend(standing->tests, standing->record->died_in, NULL, NULL);
    EACH_IN (const TestResult, result, standing->record->whole->results)
        if (result->instance_of && result->outcome != OUTCOME_SKIPPED && result->outcome != OUTCOME_ABSENT)
            interned_append(standing->tests, result->name);
    if (!standing->tests->len)
        doubt_on(assessment, standing, OBLIGATION_CHECKED, "its command runs no test", "add a target on which it does");
}

static void choose_named(Assessment *assessment, Standing *standing)
{
    const Candidate *candidate = assessment->candidate;
    const gboolean lists = hw_suite_lists(standing->cell->suite);
    g_autoptr(GPtrArray) names = names_of(candidate, standing);
    gboolean is_enabled = FALSE;

    EACH (const char, name, names) {
        const char *enabled = name_renamed(name, candidate->renames);

        is_enabled |= candidate->declared->len && g_hash_table_contains(standing->record->instances, enabled);
        if (lists && !g_hash_table_contains(standing->record->instances, name))
            continue;
        interned_append(standing->tests, name);
        if (enabled != name && g_hash_table_contains(standing->record->instances, enabled))
            doubt_on(assessment, standing, OBLIGATION_SAME_EDIT,
                     interned("enabling it would collide with the test %s", enabled),
                     "rename or delete one of the two");
    }
    if (!standing->tests->len && is_enabled)
        does_not_apply(standing, "its macro leaves the test enabled");
    else if (!standing->tests->len)
        doubt_on(assessment, standing, OBLIGATION_COVERED,
                 "it is compiled, but the program does not list its test: its suite has no instantiation, or main() "
                 "sets a filter of its own",
                 "instantiate it, or let main() keep the filter that it is given");
}

static gboolean is_masked(const GPtrArray *masks, const char *instance)
{
    EACH (const char, mask, masks) {
        g_autoptr(Pattern) pattern = pattern_new(mask, NULL);

        if (pattern_in(pattern, instance))
            return TRUE;
    }
    return FALSE;
}

static void choose_instances(Assessment *assessment, Standing *standing)
{
    const Candidate *candidate = assessment->candidate;
    g_autoptr(Pattern) pattern = candidate->pattern ? pattern_new(candidate->pattern, NULL) : NULL;
    gboolean masked = FALSE;

    EACH (const Listed, listed,
          candidate->pattern ? standing->record->listed
                             : lists_get(standing->record->by_ending, candidate->case_name)) {
        if ((candidate->pattern && !pattern_in(pattern, listed->instance)) ||
            is_off(standing, name_renamed(listed->instance, candidate->renames)))
            continue;
        if (is_masked(candidate->masks, listed->instance))
            masked = TRUE;
        else
            interned_append(standing->tests, listed->instance);
    }
    if (!standing->tests->len && !masked && candidate->spread)
        does_not_apply(standing, "it matches no test");
    else if (!standing->tests->len)
        doubt_on(assessment, standing, OBLIGATION_COVERED,
                 masked ? "it is masked: other entries exclude all of its tests too" : "it matches no test",
                 masked ? "remove the other entries first" : "if its test is gone for good, `unskip edit` removes it");
}

/* A suite that is there already may have another class, and a renamed test would then fail for that alone. */
static gboolean keeps_disabled_names(const Assessment *assessment, const Standing *standing)
{
    const Candidate *candidate = assessment->candidate;
    const Summary renamed =
        summarise(attempt_of(assessment, standing, PURPOSE_TRIAL, standing->value), standing->tests);

    return candidate->renames->len && (g_hash_table_contains(standing->record->suites, candidate->joins) ||
                                       (renamed.sum == SUM_OTHER && renamed.tally->other == OUTCOME_ABSENT));
}

static void choose_tests(Assessment *assessment, Standing *standing)
{
    const Candidate *candidate = assessment->candidate;

    const char *filter = hw_suite_filter(standing->cell->suite, standing->cell->target);

    if (candidate->in_filter && (!filter || !strstr(filter, candidate->in_filter)))
        does_not_apply(standing, "the suite's own filter does not have it, so its condition may not hold");
    else if (hw_suite_lists(standing->cell->suite) && candidate->whole)
        choose_whole(assessment, standing);
    else if (hw_suite_lists(standing->cell->suite) && (candidate->pattern || candidate->case_name))
        choose_instances(assessment, standing);
    else
        choose_named(assessment, standing);
    standing->with_disabled = keeps_disabled_names(assessment, standing);
}

/* A program that lists nothing is first heard when it runs for the candidate. */
static gboolean was_heard(const Assessment *assessment, const Standing *standing)
{
    const Candidate *candidate = assessment->candidate;

    if (hw_suite_lists(standing->cell->suite))
        return TRUE;
    return candidate->reach->len ? g_hash_table_size(standing->record->control) > 0
                                 : g_hash_table_contains(standing->record->tried, candidate->finding->id);
}

static void check_program(Assessment *assessment, Standing *standing)
{
    const CellRecord *record = standing->record;
    const char *compiled = assessment->candidate->compiled;
    const char *swallowed = assessment->record->probed->ending;

    if (record->stale)
        doubt_on(assessment, standing, OBLIGATION_FRESH,
                 "the program was built from another tree: the build left an earlier one in place", HELP_SWALLOWED);
    else if (!compiled && swallowed)
        doubt_on(assessment, standing, OBLIGATION_FRESH,
                 interned("the build ended well, but its log has an error: %s", swallowed), HELP_SWALLOWED);
    else if (compiled && was_heard(assessment, standing) && !record->answered)
        doubt_on(assessment, standing, OBLIGATION_COVERED,
                 interned("the program of suite %s gave no answer from its probes", standing->cell->suite->name),
                 "check that it is built from this tree, that it gets UNSKIP_HITS, and that the suite's `files` name "
                 "only what it holds");
    else if (compiled && was_heard(assessment, standing) && !g_hash_table_contains(record->labels, compiled))
        does_not_apply(standing, "it is not compiled");
}

static gboolean is_cut_short(const Observation *whole)
{
    EACH_IN (const TestResult, result, whole->results)
        if (result->outcome == OUTCOME_UNKNOWN)
            return TRUE;
    return FALSE;
}

static void check_whole_run(Assessment *assessment, Standing *standing)
{
    const Observation *whole = standing->record->whole;

    if (!whole && standing->record->died_in->len > MOST_DEATHS)
        doubt_on(assessment, standing, OBLIGATION_CONTROL,
                 interned("more than %d tests crash or hang with the code as it stands", MOST_DEATHS),
                 "leave them out with the suite's own filter");
    else if (!whole)
        assessment->waits = TRUE;
    else if (whole->abrupt && !whole->results->len)
        doubt_on(assessment, standing, OBLIGATION_CONTROL,
                 interned("with the code as it stands, the program %s before any test",
                          whole->ending ? whole->ending : "ended"),
                 "`unskip doctor` tries the suite");
    else if (is_cut_short(whole))
        doubt_on(assessment, standing, OBLIGATION_CONTROL,
                 interned("with the code as it stands, the program %s outside any test, so not all of it ran",
                          whole->ending),
                 "mend the fixture or environment that ends it, or leave its tests out with the suite's own filter");
    else if (whole->labels_cut)
        doubt_on(assessment, standing, OBLIGATION_CONTROL, "the probes of the whole program said more than can be read",
                 "sweep fewer paths at a time, or bound the suite with its own filter");
}

gboolean scope_needs_whole_run(const CellRecord *record)
{
    return !record->whole && record->died_in->len <= MOST_DEATHS;
}

static void open_standings(Assessment *assessment)
{
    EACH_IN (Standing, standing, assessment->standings) {
        standing->open = !standing->record->failure;
        if (standing->open && !standing->record->surveyed) {
            assessment->waits = TRUE;
            standing->open = FALSE;
        }
        if (standing->open)
            check_program(assessment, standing);
    }
}

void scope_assess(Assessment *assessment)
{
    gboolean any_open = FALSE;

    open_standings(assessment);
    EACH_IN (Standing, standing, assessment->standings)
        if (standing->open && hw_suite_lists(standing->cell->suite))
            check_whole_run(assessment, standing);
    if (assessment->waits)
        return;
    if (assessment->candidate->reach->len)
        reach_choose_tests(assessment);
    EACH_IN (Standing, standing, assessment->standings) {
        if (standing->open && !assessment->candidate->reach->len)
            choose_tests(assessment, standing);
        else if (standing->open && !standing->tests->len && !assessment->requests->len)
            does_not_apply(standing, candidate_has_value(assessment->candidate) ? "it was not reached by any test"
                                                                                : "it skips no test");
        any_open |= standing->open;
    }
    if (!any_open)
        return;
    meet(assessment, OBLIGATION_FRESH,
         assessment->candidate->compiled
             ? "each program gave the stamp of this tree"
             : "its file can carry no stamp; no program gave another tree's, and the build had no error");
    meet(assessment, OBLIGATION_CONTROL, "the code as it stands has run");
}
