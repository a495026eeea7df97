#include "tool/sweep/batch/read_results.h"

#include "tool/base/secrets.h"
#include "tool/model/labels.h"
#include "tool/sweep/batch/script.h"
#include "tool/sweep/proof/ladder.h"
#include <math.h>
#include <string.h>

enum { LONGEST_IDENTITY = 200, LONGEST_LOG_END = 3000 };

typedef struct {
    Executor *executor;
    const Bundle *bundle;
    const char *sdk;
    const HwKept *listings[2]; /* of the task in hand: its first and its second try */
    Headway headway;
} Reader;

void fail_cells(Executor *executor, const HwTarget *target, Job *job, const char *failure)
{
    EACH (const Cell, cell, executor->input->cells) {
        if (cell->target != target || (job && job->cell != cell->name))
            continue;

        g_autoptr(Job) failed = job ? job_ref(job) : task_survey(cell);
        Observation *observation = observation_new(failed);
        observation->failure = secrets_masked(failure);
        executor_add(executor, observation);
    }
}

/* Tells whether the build worked. Its success was taken for granted, so only more than that is added. */
static gboolean take_build(Reader *reader, const HwKept *kept)
{
    Executor *executor = reader->executor;
    const Observation *before = executor->record->built;
    const char *name = reader->bundle->target->build;
    g_autoptr(GString) log = g_string_new_len(kept->marked.bytes, (gssize)kept->marked.length);

    if (!log->len)
        g_string_append_len(log, kept->output.bytes, (gssize)kept->output.length);

    secrets_mask(log);

    const gsize shown = MIN(kept->output.length, LONGEST_LOG_END);
    g_autofree char *end = g_strndup(kept->output.bytes + kept->output.length - shown, shown);
    g_autoptr(Observation) observation = build_reported(
        executor, before->job, log,
        kept->status ? interned("the build %s failed with status %d:\n%s", name, kept->status, secrets_masked(end))
                     : NULL);
    const gboolean worked = !observation->failure;

    reader->headway.built = TRUE;
    if (!worked)
        diagnose("the build %s failed: %s", name, observation->ending);
    if (!before->failure && (!worked || (observation->ending && !before->ending)))
        executor_add(executor, g_steal_pointer(&observation));
    return worked;
}

static const char *known_identity(const Reader *reader)
{
    EACH (const Cell, cell, reader->executor->input->cells)
        if (cell->target == reader->bundle->target && record_cell(reader->executor->record, cell->name)->sdk)
            return record_cell(reader->executor->record, cell->name)->sdk;
    return NULL;
}

/* Every bundle may get another device, so they all have to agree on what they are. */
static void take_identity(Reader *reader, const HwKept *kept)
{
    const HwTarget *target = reader->bundle->target;
    const char *known = known_identity(reader);
    g_autoptr(HwJob) process = hw_job_new(HW_JOB_IDENTIFY, target, NULL, reader->executor->input->config->timeout);

    hw_batch_read(process, kept, NULL);

    g_autofree char *sdk = process->failure ? NULL : text_line(process->output, LONGEST_IDENTITY);
    if (!sdk)
        fail_cells(reader->executor, target, NULL, process->failure);
    else if (known && !g_str_equal(known, sdk))
        fail_cells(reader->executor, target, NULL, interned("it identifies both as \"%s\" and as \"%s\"", known, sdk));
    else if (*sdk)
        reader->sdk = intern(sdk);
}

static void take_survey(Reader *reader, const Cell *cell)
{
    Executor *executor = reader->executor;
    g_autoptr(Job) job = task_survey(cell);
    g_autoptr(HwJob) process = reader->listings[0] ? observe_begin(executor, job, HW_JOB_LIST) : NULL;

    if (process)
        hw_batch_read(process, reader->listings[0], reader->listings[1]);

    Observation *observation = process ? observe_end(process, executor->stamp) : observation_new(job);
    observation->sdk = reader->sdk;
    executor_add(executor, observation);
    reader->headway.observed++;
    if (!observation->failure)
        survey_recall(executor, cell, reader->sdk);
}

static gboolean same_words(const GPtrArray *patterns, const char *test, const GPtrArray *words)
{
    if (patterns->len != words->len)
        return FALSE;
    EACH (const char, pattern, patterns) {
        g_autoptr(GString) filled = g_string_new(pattern);

        g_string_replace(filled, CHOSEN_TEST, test, 0);
        if (!g_str_equal(filled->str, words->pdata[pattern_index]))
            return FALSE;
    }
    return TRUE;
}

/* The device puts a name that it found into the command as it is. Where the runner would have escaped it, the run was
 * not the job's. */
static gboolean ran_as_asked(const Reader *reader, Job *pattern, const char *test, Job *job)
{
    g_auto(HwWords) planned = task_words(reader->executor, pattern, TRUE);
    g_auto(HwWords) wanted = task_words(reader->executor, job, TRUE);

    return same_words(planned.run, test, wanted.run);
}

/* The test that the device found for an item; NULL if it ran a numbered command. */
static const char *found_in(const char *item)
{
    return *item && item[1] == '=' ? intern(item + 2) : NULL;
}

/* Each bundle that needs one has a run of the whole program, and the first that gets to its end stands. */
static Job *whole_of(const Reader *reader, const Cell *cell, const char *item)
{
    const CellRecord *record = record_cell(reader->executor->record, cell->name);
    const HwNaming *naming = hw_batch_manner(cell->suite).naming;
    const char *found = found_in(item);
    g_auto(GStrv) left_out = naming && found ? g_strsplit(found, naming->joiner, -1) : NULL;
    g_autoptr(Job) pattern = task_whole(cell, (const char *const[]){CHOSEN_TEST, NULL});
    g_autoptr(Job) job = task_whole(cell, (const char *const *)left_out);

    if (record->whole || job->tests->len != record->died_in->len ||
        (found && !ran_as_asked(reader, pattern, found, job)))
        return NULL;
    EACH (const char, died, record->died_in)
        if (!interned_in(job->tests, died))
            return NULL;
    return g_steal_pointer(&job);
}

static const char *given_test(const Task *task, const char *item)
{
    g_autoptr(GPtrArray) tests = task_tests(task);
    guint64 index = 0;

    return *item && tests->len && g_ascii_string_to_unsigned(item + 1, 10, 0, tests->len - 1, &index, NULL)
               ? tests->pdata[index]
               : NULL;
}

/* A setting as the search writes it, with its default filled in; NULL if the text is no tolerance. */
static const char *value_of(const Change *change, const char *text)
{
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);

    if (*end == *SETTING_BITS) {
        const double share = end == text ? 1 : value;
        const guint64 bits = g_ascii_strtoull(end + 1, &end, 16);

        memcpy(&value, &bits, sizeof value);
        value *= share;
    }
    return end != text && !*end && isfinite(value) ? ladder_setting(&change->method, value) : NULL;
}

static Job *trial_of(const Reader *reader, const Task *task, const Run *run)
{
    const CellRecord *record = record_cell(reader->executor->record, task->cell->name);
    const HwNaming *naming = hw_batch_manner(task->cell->suite).naming;
    const char *found = found_in(run->item);
    const char *test = found ? found : given_test(task, run->item);
    const char *value = value_of(task->change, run->value);
    const Purpose purpose = run->step == STEP_CONTROL ? PURPOSE_CONTROL
                            : run->step == STEP_ALONE ? PURPOSE_ALONE
                                                      : PURPOSE_TRIAL;

    if (!test || (purpose == PURPOSE_CONTROL ? g_hash_table_contains(record->control, test)
                                             : change_has_value(task->change) && !value))
        return NULL;

    g_autoptr(Job) job = task_trial(task, purpose, test, value, *run->item == *LETTER_SAME_INPUTS);
    g_autoptr(Job) pattern = found ? task_trial(task, purpose, CHOSEN_TEST, value, FALSE) : NULL;
    const char *name = naming && g_str_has_prefix(test, naming->off_mark) ? test + strlen(naming->off_mark) : test;
    return !found || ran_as_asked(reader, pattern, name, job) ? g_steal_pointer(&job) : NULL;
}

/* NULL for a run that tells nothing. */
static Job *job_of(const Reader *reader, const Task *task, const Run *run)
{
    if (task->kind == TASK_LOOK && run->step == STEP_WHOLE)
        return whole_of(reader, task->cell, run->item);
    if (task->kind == TASK_FINDING && run->step >= STEP_CONTROL && run->step <= STEP_ALONE)
        return trial_of(reader, task, run);
    return task->kind == TASK_JOB && run->step == STEP_JOB ? job_ref(task->job) : NULL;
}

static void take_run(Reader *reader, Job *job, const HwKept *kept)
{
    Executor *executor = reader->executor;
    g_autoptr(HwJob) process = observe_begin(executor, job, job->whole ? HW_JOB_WHOLE : HW_JOB_TESTS);

    hw_batch_read(process, kept, NULL);

    Observation *observation = observe_end(process, executor->stamp);
    observation->sdk = reader->sdk;
    executor->budget.spent += process->seconds;
    if (!observation->failure)
        ledger_add_launch(executor->ledger, process, observation, NULL, executor_keys(executor, job->cell)->setup);
    executor_add(executor, observation);
    reader->headway.observed++;
}

static void take_task_run(Reader *reader, const Task *task, const Run *run)
{
    const CellRecord *record = record_cell(reader->executor->record, task->cell->name);

    reader->headway.began_next = run->step != STEP_FINISHED;
    if (run->step == STEP_FINISHED) {
        reader->headway.finished++;
        reader->listings[0] = reader->listings[1] = NULL;
    } else if (run->step == STEP_LIST) {
        reader->listings[reader->listings[0] != NULL] = &run->kept;
    } else if (run->step == STEP_LISTED && !record->surveyed && !record->failure) {
        take_survey(reader, task->cell);
    } else if (record->surveyed && !record->failure) {
        g_autoptr(Job) job = job_of(reader, task, run);

        if (job)
            take_run(reader, job, &run->kept);
    }
}

Headway read_results(Executor *executor, const Bundle *bundle, const Results *results)
{
    Reader all = {.executor = executor, .bundle = bundle};

    EACH_IN (const Run, run, results->runs) {
        if (run->step == STEP_BUILD && !take_build(&all, &run->kept))
            break;
        if (run->step == STEP_IDENTIFY)
            take_identity(&all, &run->kept);
        else if (run->step != STEP_END && run->task == all.headway.finished + 1 && run->task <= bundle->tasks->len)
            take_task_run(&all, bundle->tasks->pdata[run->task - 1], run);
    }
    return all.headway;
}
