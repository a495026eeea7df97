/* Between a Job and hw/: the process that does it, and what that process showed, as an Observation. */
#include "tool/base/secrets.h"
#include "tool/model/labels.h"
#include "tool/sweep/execute/execute.h"
#include <string.h>

/* The listing, under the names that the job's tests run by. */
static GHashTable *listing_for(const CellRecord *cell, const Job *job)
{
    GHashTable *listing = hw_listing_new();

    /* Each test of a whole run has the timeout to itself, so hw/ has to know how many there are. */
    if (job->whole) {
        EACH (const Listed, listed, cell->listed)
            hw_listing_add(listing, listed->test, listed->instance);
        return listing;
    }
    EACH_IN (const Trial, trial, job->trials) {
        if (g_hash_table_contains(listing, trial->name) || (job->cleaned && trial->name != trial->test))
            continue;
        EACH (const Listed, listed, lists_get(cell->instances, trial->test))
            hw_listing_add(listing, trial->name,
                           trial->name == trial->test ? listed->instance
                                                      : name_renamed(listed->instance, job->settings));
    }
    EACH (const char, test, job->tests)
        if (!job->trials->len)
            EACH (const Listed, listed, lists_get(cell->instances, test))
                hw_listing_add(listing, test, listed->instance);
    return listing;
}

HwJob *observe_begin(const Executor *executor, Job *job, HwJobKind kind)
{
    const Cell *cell = sweep_input_cell(executor->input, job->cell);
    HwJob *process = hw_job_new(kind, cell->target, cell->suite, executor->input->config->timeout);
    GString *settings = g_string_new(SETTINGS_VARIABLE "=");

    EACH (const char, setting, job->settings)
        g_string_append_printf(settings, "%s,", setting);
    if (job->purpose == PURPOSE_TRIAL || job->purpose == PURPOSE_ALONE)
        g_string_append(settings, SETTING_BRIEF ",");
    g_ptr_array_add(process->env, g_string_free(settings, FALSE));
    EACH (const char, test, job->tests)
        g_ptr_array_add(process->tests, g_strdup(test));
    process->with_disabled = job->with_disabled;
    process->same_inputs = job->same_inputs;
    process->keeps_choice = kind == HW_JOB_LIST && job->whole;
    process->listing = kind != HW_JOB_LIST && hw_suite_lists(cell->suite)
                           ? listing_for(record_cell(executor->record, job->cell), job)
                           : NULL;
    process->data = job;
    return process;
}

static gboolean is_of_table(const char *label)
{
    static const char *const beginnings[] = {LABEL_ANSWER,   LABEL_STAMP,   LABEL_FACT,        LABEL_COMPILER,
                                             LABEL_COMPILED, LABEL_DEFAULT, HW_LABEL_WATCHING, HW_LABEL_LOADED};

    for (gsize i = 0; i < G_N_ELEMENTS(beginnings); i++)
        if (g_str_has_prefix(label, beginnings[i]))
            return TRUE;
    return FALSE;
}

static void add_once(GPtrArray *labels, GHashTable *seen, const char *label)
{
    if (g_hash_table_add(seen, (gpointer)label))
        interned_append(labels, label);
}

/* The labels of one test's hits, with X- where one of its instances began X and did not complete it. */
static GPtrArray *labels_of(const GPtrArray *hits)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) completed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *labels = g_ptr_array_new();

    EACH (const HwHit, hit, hits)
        if (g_str_has_suffix(hit->label, LABEL_DONE))
            g_hash_table_add(completed, g_strconcat(hit->instance, "\t", hit->label, NULL));
    EACH (const HwHit, hit, hits) {
        g_autofree char *completion = g_strconcat(hit->instance, "\t", hit->label, LABEL_DONE, NULL);

        add_once(labels, seen, intern(hit->label));
        if (!g_str_has_suffix(hit->label, LABEL_DONE) && !g_hash_table_contains(completed, completion))
            add_once(labels, seen, interned("%s" LABEL_UNDONE, hit->label));
    }
    return labels;
}

/* A program that lists no tests runs one at a time, and all that it hits is that test's. */
static void add_labels(Observation *observation, const HwJob *process)
{
    const char *only = hw_suite_lists(process->suite) ? NULL : observation->job->tests->pdata[0];
    g_autoptr(GHashTable) by_test = lists_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    EACH (const HwHit, hit, process->hits) {
        if (is_of_table(hit->label) || (!only && !*hit->test)) {
            add_once(observation->labels, seen, intern(hit->label));
            continue;
        }
        lists_add(by_test, only ? only : intern(hit->test), hit);
        if (!observation->job->whole && !g_str_equal(hit->test, hit->instance))
            lists_add(by_test, intern(hit->instance), hit);
    }
    EACH_IN (TestResult, result, observation->results)
        if (g_hash_table_contains(by_test, result->name))
            result->labels = labels_of(lists_get(by_test, result->name));
}

static void add_result(Observation *observation, const HwJob *process, const char *name)
{
    static const Outcome outcomes[] = {
        [HW_UNKNOWN] = OUTCOME_UNKNOWN, [HW_PASSED] = OUTCOME_PASSED, [HW_FAILED] = OUTCOME_FAILED,
        [HW_SKIPPED] = OUTCOME_SKIPPED, [HW_ABSENT] = OUTCOME_ABSENT, [HW_VANISHED] = OUTCOME_UNCLEAR};
    const HwResult *told = g_hash_table_lookup(process->results, name);
    const gboolean killed = !hw_suite_lists(process->suite) && told->outcome == HW_FAILED && hw_job_was_killed(process);
    g_autofree char *failed = told->failed ? strings_join(told->failed, "\n") : NULL;
    TestResult result = {.name = intern(name),
                         .instance_of = intern(told->test),
                         .outcome = outcomes[told->outcome],
                         .died = killed || g_strcmp0(process->ended_in, name) == 0,
                         .cases = told->cases,
                         .seconds = told->seconds,
                         .detail = secrets_masked(probes_unquote(told->detail)),
                         .failed = intern(failed),
                         .backend_down = secrets_masked(told->backend_down)};

    if (process->strays && result.outcome != OUTCOME_FAILED) {
        result.outcome = OUTCOME_UNCLEAR;
        result.detail = "the program ran other tests than it was asked for: its main() sets a filter of its own, or "
                        "its filters cannot tell two names apart";
    }
    g_array_append_val(observation->results, result);
}

/* In a whole run, a test with instances gets the result of its worst. */
static void add_tests_of_instances(Observation *observation)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    const guint count = observation->results->len;

    for (guint i = 0; i < count; i++) {
        const TestResult instance = g_array_index(observation->results, TestResult, i);

        if (instance.name == instance.instance_of)
            continue;
        if (!g_hash_table_contains(positions, instance.instance_of)) {
            g_hash_table_insert(positions, (gpointer)instance.instance_of, GUINT_TO_POINTER(observation->results->len));
            g_array_append_vals(observation->results,
                                &(TestResult){.name = instance.instance_of, .detail = instance.detail}, 1);
        }

        TestResult *test = &g_array_index(observation->results, TestResult,
                                          GPOINTER_TO_UINT(g_hash_table_lookup(positions, instance.instance_of)));
        test->cases++;
        test->backend_down = test->backend_down ? test->backend_down : instance.backend_down;
        test->detail = instance.outcome > test->outcome ? instance.detail : test->detail;
        test->outcome = MAX(test->outcome, instance.outcome);
    }
}

static void add_results(Observation *observation, const HwJob *process)
{
    g_autoptr(GList) instances =
        observation->job->whole ? g_list_sort(g_hash_table_get_keys(process->results), (GCompareFunc)strcmp) : NULL;

    for (const GList *instance = instances; instance; instance = instance->next)
        add_result(observation, process, instance->data);
    if (observation->job->whole)
        add_tests_of_instances(observation);
    else
        EACH (const char, test, process->tests)
            add_result(observation, process, test);
}

/* A process with one test can have no other to blame. */
static void charge_only_test(Observation *observation, const HwJob *process)
{
    TestResult *result = &g_array_index(observation->results, TestResult, 0);

    if (result->outcome == OUTCOME_ABSENT || result->outcome == OUTCOME_SKIPPED)
        observation->abrupt = FALSE;
    if (!observation->abrupt)
        return;
    result->died |= hw_suite_lists(process->suite) || hw_job_was_killed(process);
    if (result->outcome != OUTCOME_PASSED && result->outcome != OUTCOME_UNKNOWN)
        return;
    result->detail = interned("%sthe process %s", result->outcome == OUTCOME_PASSED ? "it passed, but then " : "",
                              observation->ending);
    result->outcome = hw_job_is_clean(process) ? OUTCOME_UNCLEAR : OUTCOME_FAILED;
}

static void add_ending(Observation *observation, const HwJob *process)
{
    g_autofree char *ending = hw_job_ending(process);
    gboolean any_failed = FALSE;
    gboolean untold = process->ended_in != NULL;

    EACH_IN (const TestResult, result, observation->results) {
        any_failed |= result->outcome >= OUTCOME_UNCLEAR;
        untold |= result->outcome == OUTCOME_UNKNOWN;
    }
    if (hw_job_is_clean(process) && !untold)
        return;
    observation->ending =
        interned("%s%s", secrets_masked(ending), hw_job_is_clean(process) ? ", but left no report" : "");
    observation->hung = process->timed_out;
    observation->abrupt = untold || !any_failed || hw_job_was_killed(process) || process->sanitizer_report;
    if (!observation->job->whole && observation->results->len == 1)
        charge_only_test(observation, process);
}

static void add_listing(Observation *observation, const HwJob *process)
{
    g_autoptr(GList) tests = g_list_sort(g_hash_table_get_keys(process->listing), (GCompareFunc)strcmp);

    for (const GList *test = tests; test; test = test->next) {
        const char *origin = g_hash_table_lookup(process->origins, test->data);
        const char *colon = strrchr(origin, ':');
        const GPtrArray *instances = g_hash_table_lookup(process->listing, test->data);

        EACH (const char, instance, instances)
            g_array_append_vals(observation->listed,
                                &(Listed){intern(test->data), intern(instance),
                                          interned("%.*s", (int)(colon - origin), origin),
                                          (guint)g_ascii_strtoull(colon + 1, NULL, 10)},
                                1);
    }
}

Observation *observe_end(const HwJob *process, const char *stamp)
{
    Observation *observation = observation_new(process->data);

    observation->failure = secrets_masked(process->failure);
    observation->reached = process->failure && process->reached;
    if (observation->failure)
        return observation;
    observation->stamp = stamp;
    observation->seconds = process->seconds;
    observation->labels_cut = process->hits_cut;
    observation->cut_off = process->cut_off;
    if (process->kind == HW_JOB_LIST) {
        add_listing(observation, process);
    } else {
        add_results(observation, process);
        add_ending(observation, process);
    }
    add_labels(observation, process);
    return observation;
}
