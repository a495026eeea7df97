#include "tool/sweep/record.h"

#include "tool/model/labels.h"
#include <string.h>

static GHashTable *set_new(void)
{
    return g_hash_table_new(NULL, NULL);
}

static CellRecord *cell_new(void)
{
    CellRecord *cell = g_new0(CellRecord, 1);

    *cell = (CellRecord){.labels = set_new(),
                         .defaults = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .facts = g_ptr_array_new(),
                         .listed = g_ptr_array_new(),
                         .instances = lists_new(),
                         .at_line = lists_new(),
                         .by_ending = lists_new(),
                         .suites = set_new(),
                         .selected = set_new(),
                         .died_in = g_ptr_array_new(),
                         .failing = g_ptr_array_new(),
                         .control = set_new(),
                         .hitters = lists_new(),
                         .outside = set_new(),
                         .scores = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .attempts = lists_new(),
                         .tried = set_new(),
                         .recalled = set_new()};
    return cell;
}

static void cell_free(gpointer data)
{
    CellRecord *cell = data;
    g_autoptr(GList) lists = g_hash_table_get_values(cell->attempts);
    GHashTable *const tables[] = {cell->labels,   cell->defaults, cell->instances, cell->at_line, cell->by_ending,
                                  cell->suites,   cell->control,  cell->hitters,   cell->outside, cell->scores,
                                  cell->attempts, cell->recalled, cell->tried,     cell->selected};

    for (const GList *list = lists; list; list = list->next)
        g_ptr_array_set_free_func(list->data, (GDestroyNotify)attempt_free);
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_ptr_array_unref(cell->facts);
    g_ptr_array_unref(cell->listed);
    g_ptr_array_unref(cell->died_in);
    g_ptr_array_unref(cell->failing);
    g_free(cell);
}

Record *record_new(void)
{
    Record *record = g_new0(Record, 1);

    *record = (Record){.observations = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free),
                       .cells = g_hash_table_new_full(NULL, NULL, NULL, cell_free),
                       .by_key = set_new(),
                       .gatherings = g_ptr_array_new(),
                       .probed_changes = set_new(),
                       .checks = set_new(),
                       .hung = set_new(),
                       .flaky = set_new(),
                       .shared_failures = g_ptr_array_new_with_free_func(g_free)};
    g_hash_table_insert(record->cells, NULL, cell_new());
    return record;
}

void record_free(Record *record)
{
    g_hash_table_unref(record->cells);
    g_hash_table_unref(record->by_key);
    g_hash_table_unref(record->probed_changes);
    g_hash_table_unref(record->checks);
    g_hash_table_unref(record->hung);
    g_hash_table_unref(record->flaky);
    g_ptr_array_unref(record->gatherings);
    g_ptr_array_unref(record->shared_failures);
    g_ptr_array_unref(record->observations);
    g_free(record);
}

const CellRecord *record_cell(const Record *record, const char *cell)
{
    return g_hash_table_lookup(record->cells, g_hash_table_contains(record->cells, cell) ? cell : NULL);
}

const Observation *record_find(const Record *record, const char *key)
{
    return g_hash_table_lookup(record->by_key, key);
}

const char *suite_of(const char *test)
{
    return interned("%.*s", (int)strcspn(test, "."), test);
}

static void add_default(CellRecord *cell, const char *label)
{
    const char *equals = strchrnul(label, '=');
    const guint64 bits = g_ascii_strtoull(equals + (*equals == '='), NULL, 16);

    g_hash_table_insert(cell->defaults, (gpointer)interned("%.*s", (int)(equals - label), label),
                        g_memdup2(&bits, sizeof bits));
}

static void add_table(CellRecord *cell, const Observation *observation)
{
    EACH (const char, label, observation->labels) {
        g_hash_table_add(cell->labels, (gpointer)label);
        if (g_str_has_prefix(label, LABEL_STAMP) && g_strcmp0(label + strlen(LABEL_STAMP), observation->stamp) == 0)
            cell->stamped = TRUE;
        else if (g_str_has_prefix(label, LABEL_STAMP))
            cell->stale = TRUE;
        else if (g_str_has_prefix(label, LABEL_FACT))
            interned_add(cell->facts, intern(label + strlen(LABEL_FACT)));
        else if (g_str_has_prefix(label, LABEL_COMPILER) && observation->job->purpose == PURPOSE_SURVEY &&
                 !cell->compiler)
            cell->compiler = label;
        else if (g_str_has_prefix(label, LABEL_DEFAULT))
            add_default(cell, label);
        cell->answered |= cell->stamped || g_str_equal(label, LABEL_ANSWER);
    }
    EACH_IN (const TestResult, result, observation->results)
        for (guint i = 0; result->labels && i < result->labels->len; i++)
            g_hash_table_add(cell->labels, result->labels->pdata[i]);
}

/* A listed model is a test's own name, or its parameter's with or without something like `0_` before it. */
static void add_endings(CellRecord *cell, const Listed *listed)
{
    const char *last_part = strrchr(listed->instance, '/');

    lists_add(cell->by_ending, listed->instance, listed);
    for (const char *at = listed->instance; (at = strpbrk(at, "./_")); at++)
        if (*at != '_' || (last_part && at > last_part && !memchr(last_part, '.', (gsize)(at - last_part))))
            lists_add(cell->by_ending, intern(at + 1), listed);
}

static void add_survey(CellRecord *cell, const Observation *observation)
{
    cell->sdk = cell->sdk ? cell->sdk : observation->sdk;
    cell->surveyed = TRUE;
    if (cell->listed->len)
        return;
    EACH_IN (const Listed, listed, observation->listed) {
        g_ptr_array_add(cell->listed, (gpointer)listed);
        lists_add(cell->instances, listed->test, listed);
        lists_add(cell->at_line, GUINT_TO_POINTER(listed->line), listed);
        g_hash_table_add(cell->suites, (gpointer)suite_of(listed->test));
        add_endings(cell, listed);
    }
}

static void add_selection(CellRecord *cell, const Observation *observation)
{
    cell->selection = observation;
    EACH_IN (const Listed, listed, observation->listed) {
        g_hash_table_add(cell->selected, (gpointer)listed->test);
        g_hash_table_add(cell->selected, (gpointer)listed->instance);
    }
}

static void add_times(Record *record, CellRecord *cell, const Observation *observation)
{
    double around = observation->seconds;

    EACH_IN (const TestResult, result, observation->results) {
        if (observation->hung && result->died && observation->job->purpose == PURPOSE_CONTROL)
            g_hash_table_add(record->hung, (gpointer)result->name);
        cell->slowest = MAX(cell->slowest, result->seconds / observation->runs);
        around -= result->seconds;
    }
    if (!observation->hung)
        cell->slowest = MAX(cell->slowest, around / observation->runs);
}

static void add_score(CellRecord *cell, const char *group, Outcome outcome)
{
    if (!g_hash_table_contains(cell->scores, group))
        g_hash_table_insert(cell->scores, (gpointer)group, g_new0(Score, 1));

    Score *score = g_hash_table_lookup(cell->scores, group);
    score->passed += outcome == OUTCOME_PASSED;
    score->failed += outcome == OUTCOME_FAILED;
}

static void add_control_result(CellRecord *cell, const TestResult *result)
{
    const TestResult *earlier = g_hash_table_lookup(cell->control, result->name);
    const GPtrArray *instances = lists_get(cell->instances, result->instance_of);

    if (result->outcome == OUTCOME_UNKNOWN)
        return;
    if (!earlier || result->outcome > earlier->outcome)
        g_hash_table_insert(cell->control, (gpointer)result->name, (gpointer)result);
    for (guint i = 0; result->labels && i < result->labels->len; i++)
        lists_add(cell->hitters, result->labels->pdata[i], result);
    if (result->outcome == OUTCOME_FAILED && result->instance_of && (!earlier || earlier->outcome != OUTCOME_FAILED))
        interned_append(cell->failing, result->name);
    if (earlier || !result->instance_of || !instances->len)
        return;
    add_score(cell, suite_of(result->instance_of), result->outcome);
    add_score(cell, ((const Listed *)instances->pdata[0])->file, result->outcome);
    add_score(cell, intern(""), result->outcome);
}

static void add_control(CellRecord *cell, const Observation *observation)
{
    const guint deaths = cell->died_in->len;

    EACH_IN (const TestResult, result, observation->results) {
        add_control_result(cell, result);
        if (observation->job->whole && result->died && result->instance_of)
            interned_add(cell->died_in, result->name);
    }
    EACH (const char, label, observation->labels)
        g_hash_table_add(cell->outside, (gpointer)label);
    if (observation->job->whole && cell->died_in->len == deaths)
        cell->whole = observation;
    cell->control_spoiled |= !observation->job->whole && observation->abrupt;
}

static void add_to_cell(Record *record, CellRecord *cell, const Observation *observation)
{
    const Job *job = observation->job;

    if (observation->failure) {
        cell->reached = cell->failure ? cell->reached : observation->reached;
        cell->failure = cell->failure ? cell->failure : observation->failure;
        return;
    }
    if (!job->cleaned && observation->origin == FROM_THIS_SWEEP)
        add_table(cell, observation);
    add_times(record, cell, observation);
    if (job->purpose == PURPOSE_SURVEY && job->whole)
        add_selection(cell, observation);
    else if (job->purpose == PURPOSE_SURVEY)
        add_survey(cell, observation);
    else if (job->purpose == PURPOSE_CONTROL)
        add_control(cell, observation);
    else if (job->purpose != PURPOSE_TOGETHER && job->trials->len)
        tallies_add(record, cell, observation);
    EACH_IN (const Remark, remark, observation->remarks)
        g_hash_table_insert(cell->recalled, (gpointer)remark->subject, (gpointer)remark);
}

static void add_build(Record *record, const Observation *observation)
{
    const Job *job = observation->job;

    record->built = observation;
    record->in_place = observation->failure ? NULL : job->key;
    /* An exported build tells of its failure after it was taken to have worked. */
    if (observation->failure && record->probed && record->probed->job->key == job->key) {
        record->probed = NULL;
        g_hash_table_remove_all(record->probed_changes);
    }
    if (job->cleaned || job->isolates || observation->failure)
        return;
    if (record->probed && record->probed->job->key != job->key) {
        g_hash_table_remove_all(record->probed_changes);
        g_hash_table_remove_all(record->cells);
        g_hash_table_insert(record->cells, NULL, cell_new());
    }
    record->probed = observation;
    EACH_IN (const Member, member, job->members)
        g_hash_table_add(record->probed_changes, (gpointer)member->change);
}

void record_add(Record *record, Observation *observation)
{
    const Job *job = observation->job;

    g_ptr_array_add(record->observations, observation);
    if (job->key && observation->origin == FROM_THIS_SWEEP)
        g_hash_table_insert(record->by_key, (gpointer)job->key, observation);
    if (!job->isolates && (job->purpose == PURPOSE_BUILD || job->purpose == PURPOSE_REWRITE ||
                           job->purpose == PURPOSE_TOGETHER || job->purpose == PURPOSE_CHECK))
        g_ptr_array_add(record->gatherings, observation);
    if (job->purpose == PURPOSE_BUILD) {
        add_build(record, observation);
    } else if (job->purpose == PURPOSE_REWRITE) {
        record->rewritten = observation;
    } else if (job->purpose == PURPOSE_CHECK) {
        record->in_place = job->cleaned ? record->in_place : NULL;
        if (!job->isolates)
            g_hash_table_insert(record->checks, (gpointer)job->check, observation);
    } else {
        if (!g_hash_table_contains(record->cells, job->cell))
            g_hash_table_insert(record->cells, (gpointer)job->cell, cell_new());
        add_to_cell(record, g_hash_table_lookup(record->cells, job->cell), observation);
    }
}
