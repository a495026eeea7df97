/* Counts what one process shows about each of its trials.
 *
 * A pass counts only from a process that then ended well. A failure counts for a change only if no other was set in
 * that test. What cannot be laid at one door is a shared failure, and halves the company that its trials may have next.
 */
#include "tool/sweep/record.h"

typedef struct {
    Record *record;
    CellRecord *cell;
    const Observation *observation;
    GHashTable *crowds;          /* test -> its Trials */
    GHashTable *shared_failures; /* test, or NULL for the process -> SharedFailure */
    GHashTable *outside;         /* labels hit outside any test */
    double overhead;             /* each test's share of the time that no test accounts for */
} Counting;

static void tally_free(gpointer data)
{
    Tally *tally = data;

    g_clear_pointer(&tally->labels, g_ptr_array_unref);
    g_clear_pointer(&tally->shared_failures, g_ptr_array_unref);
    g_free(tally);
}

void attempt_free(Attempt *attempt)
{
    g_hash_table_unref(attempt->tallies);
    g_free(attempt);
}

const Attempt *record_attempt(const CellRecord *cell, const char *id, Purpose purpose, const char *value,
                              gboolean with_disabled)
{
    EACH (const Attempt, attempt, lists_get(cell->attempts, id))
        if (attempt->purpose == purpose && attempt->value == value && attempt->with_disabled == with_disabled)
            return attempt;
    return NULL;
}

const Tally *attempt_tally(const Attempt *attempt, const char *test)
{
    static const Tally none = {0};
    const Tally *tally = attempt ? g_hash_table_lookup(attempt->tallies, test) : NULL;

    return tally ? tally : &none;
}

static Tally *tally_of(const Counting *counting, const Trial *trial)
{
    const Job *job = counting->observation->job;
    const Attempt *attempt =
        record_attempt(counting->cell, trial->change, job->purpose, trial->value, job->with_disabled);

    if (!attempt) {
        const Attempt fresh = {job->purpose, trial->value, job->with_disabled,
                               g_hash_table_new_full(NULL, NULL, NULL, tally_free)};

        attempt = g_memdup2(&fresh, sizeof fresh);
        lists_add(counting->cell->attempts, trial->change, attempt);
    }
    if (!g_hash_table_contains(attempt->tallies, trial->test))
        g_hash_table_insert(attempt->tallies, (gpointer)trial->test, g_new0(Tally, 1));
    return g_hash_table_lookup(attempt->tallies, trial->test);
}

static void share_shared_failure(const Counting *counting, Tally *tally, const char *test, SharedFailure what)
{
    if (!g_hash_table_contains(counting->shared_failures, test)) {
        SharedFailure *shared_failure = g_memdup2(&what, sizeof what);

        g_hash_table_insert(counting->shared_failures, (gpointer)test, shared_failure);
        g_ptr_array_add(counting->record->shared_failures, shared_failure);
    }
    if (!tally->shared_failures)
        tally->shared_failures = g_ptr_array_new();
    g_ptr_array_add(tally->shared_failures, g_hash_table_lookup(counting->shared_failures, test));
}

static void explain_shared_failures(const Tally *tally, gboolean by_death)
{
    for (guint i = 0; tally->shared_failures && i < tally->shared_failures->len; i++) {
        SharedFailure *shared_failure = tally->shared_failures->pdata[i];

        shared_failure->explained |= by_death || !shared_failure->needs_death;
    }
}

/* Once may be the network. Twice may be the test, however well its other runs went. */
static void count_cut_off(const Counting *counting, Tally *tally)
{
    const Observation *observation = counting->observation;

    tally->cut_off += observation->cut_off;
    if (tally->cut_off < 2)
        return;
    if (observation->job->tests->len == 1)
        explain_shared_failures(tally, TRUE);
    share_shared_failure(
        counting, tally, NULL,
        (SharedFailure){.detail = "the device was lost more than once while it ran", .needs_death = TRUE});
}

static void count_failure(const Counting *counting, Tally *tally, const TestResult *result)
{
    const Job *job = counting->observation->job;
    const guint crowd = lists_get(counting->crowds, result->name)->len;

    if (crowd > 1) {
        tally->largest_crowd = (crowd + 1) / 2;
        share_shared_failure(
            counting, tally, result->name,
            (SharedFailure){.detail =
                                interned("%s failed with several tolerances changed, and not again with fewer: %s",
                                         result->name, result->detail)});
        return;
    }
    if (result->outcome == OUTCOME_FAILED) {
        /* A resumed sweep hears of one failure twice: it recalls it, and then replays its run. */
        if (counting->observation->origin != FROM_THIS_SWEEP || !tally->recalled_failures)
            tally->failures++;
        else
            tally->recalled_failures--;
        tally->recalled_failures += counting->observation->origin != FROM_THIS_SWEEP;
        tally->lone_failures += job->tests->len == 1;
        tally->failure = result->detail;
        tally->failed = result->failed;
    } else {
        tally->other = result->outcome;
        tally->other_detail = result->detail;
    }
    tally->died |= result->died;
    tally->hung |= result->died && counting->observation->hung;
    if (tally->hung)
        g_hash_table_add(counting->record->hung,
                         (gpointer)((const Trial *)lists_get(counting->crowds, result->name)->pdata[0])->change);
    explain_shared_failures(tally, result->died);
}

static void count_pass(const Counting *counting, Tally *tally, const TestResult *result)
{
    if (counting->observation->ending) {
        tally->soft_passes++;
        return;
    }
    tally->passes += counting->observation->runs;
    tally->most_times = MAX(tally->most_times, counting->observation->job->times);
    tally->largest_batch = tally->largest_crowd = 0;
    tally->cases = result->cases;
    tally->seconds += result->seconds + counting->overhead;
    if (result->labels && !tally->labels)
        tally->labels = g_ptr_array_new();
    for (guint i = 0; result->labels && i < result->labels->len; i++)
        interned_add(tally->labels, result->labels->pdata[i]);
}

/* Without its backend, neither a pass nor a failure says anything. */
static void count_backend_down(const Counting *counting, Tally *tally, const Trial *trial, const TestResult *result)
{
    if (counting->observation->origin != FROM_THIS_SWEEP)
        return;
    tally->runs++;
    tally->other = OUTCOME_SKIPPED;
    tally->other_detail = tally->backend_down = result->backend_down;
    g_hash_table_add(counting->cell->tried, (gpointer)trial->change);
}

static void count_trial(const Counting *counting, const Trial *trial, const TestResult *result, gboolean unblamed)
{
    const Observation *observation = counting->observation;
    const gboolean went_wrong = result->outcome >= OUTCOME_UNCLEAR;
    Tally *tally = tally_of(counting, trial);

    if (result->backend_down) {
        count_backend_down(counting, tally, trial, result);
        return;
    }
    if (observation->origin == FROM_FINISHED_SWEEP) {
        if (result->outcome == OUTCOME_FAILED && lists_get(counting->crowds, result->name)->len == 1)
            tally->settled_failure = result->detail;
        return;
    }
    if (unblamed)
        share_shared_failure(
            counting, tally, NULL,
            (SharedFailure){.detail = interned("a process that it shared %s, and no test did so again",
                                               observation->ending ? observation->ending : "left no report"),
                            .needs_death = TRUE});
    if (went_wrong)
        count_failure(counting, tally, result);
    if (observation->origin != FROM_THIS_SWEEP)
        return;
    tally->runs += observation->runs;
    g_hash_table_add(counting->cell->tried, (gpointer)trial->change);
    if (observation->cut_off)
        count_cut_off(counting, tally);
    if (!went_wrong && (observation->abrupt || result->outcome == OUTCOME_UNKNOWN ||
                        (observation->cut_off && observation->job->tests->len > 1))) {
        tally->largest_batch = (observation->job->tests->len + 1) / 2;
        return;
    }
    tally->missed |=
        !interned_in(result->labels, trial->change) && !g_hash_table_contains(counting->outside, trial->change);
    if (result->outcome == OUTCOME_PASSED) {
        count_pass(counting, tally, result);
    } else if (!went_wrong) {
        tally->other = result->outcome;
        tally->other_detail = result->detail;
    }
    if (tally->failures && tally->passes + tally->soft_passes)
        g_hash_table_add(counting->record->flaky, (gpointer)trial->change);
}

void tallies_add(Record *record, CellRecord *cell, const Observation *observation)
{
    const Job *job = observation->job;
    g_autoptr(GHashTable) results = observation_results(observation);
    g_autoptr(GHashTable) crowds = lists_new();
    g_autoptr(GHashTable) shared_failures = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) outside = g_hash_table_new(NULL, NULL);
    gboolean unblamed = observation->abrupt;
    double unaccounted = observation->seconds;

    EACH (const char, label, observation->labels)
        g_hash_table_add(outside, (gpointer)label);
    EACH_IN (const TestResult, result, observation->results) {
        unblamed &= !result->died;
        unaccounted -= result->seconds;
    }
    EACH_IN (const Trial, trial, job->trials)
        lists_add(crowds, trial->name, trial);

    const Counting counting = {
        record, cell, observation, crowds, shared_failures, outside, MAX(0, unaccounted) / MAX(1, job->tests->len)};
    EACH_IN (const Trial, trial, job->trials)
        if (g_hash_table_contains(results, trial->name))
            count_trial(&counting, trial, g_hash_table_lookup(results, trial->name), unblamed);
}
