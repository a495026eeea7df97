#include "tool/sweep/batch/intake.h"

#include "tool/sweep/proof/assess.h"
#include <math.h>
#include <string.h>

#define OFF_PREFIX "DISABLED_" /* run.sh takes it off the name of a test that it found */
enum { LONGEST_IDENTITY = 200, LONGEST_LOG_END = 3000 };

typedef struct {
    Executor *executor;
    const Bundle *bundle;
    const char *sdk;
    const HwKept *listings[2]; /* of the errand in hand: its first and its second try */
    Headway headway;
} Intake;

void intake_failure(Executor *executor, const HwTarget *target, Job *job, const char *failure)
{
    EACH (const Cell, cell, executor->input->cells) {
        if (cell->target != target || (job && job->cell != cell->name))
            continue;

        g_autoptr(Job) failed = job ? job_ref(job) : errand_survey(cell);
        Observation *observation = observation_new(failed);
        observation->failure = intern(failure);
        executor_add(executor, observation);
    }
}

/* Tells whether the build worked. Its success was taken for granted, so only more than that is added. */
static gboolean take_build(Intake *intake, const HwKept *kept)
{
    Executor *executor = intake->executor;
    const Observation *before = executor->record->built;
    const char *name = intake->bundle->target->build;
    g_autoptr(GString) log = g_string_new_len(kept->marked.bytes, (gssize)kept->marked.length);

    if (!log->len)
        g_string_append_len(log, kept->output.bytes, (gssize)kept->output.length);

    const gsize shown = MIN(kept->output.length, LONGEST_LOG_END);
    g_autofree char *end = g_strndup(kept->output.bytes + kept->output.length - shown, shown);
    g_autoptr(Observation) observation = build_reported(
        executor, before->job, log,
        kept->status ? interned("the build %s failed with status %d:\n%s", name, kept->status, end) : NULL);
    const gboolean worked = !observation->failure;

    intake->headway.built = TRUE;
    if (!worked)
        diagnose("the build %s failed: %s", name, observation->ending);
    if (!before->failure && (!worked || (observation->ending && !before->ending)))
        executor_add(executor, g_steal_pointer(&observation));
    return worked;
}

static const char *known_identity(const Intake *intake)
{
    EACH (const Cell, cell, intake->executor->input->cells)
        if (cell->target == intake->bundle->target && record_cell(intake->executor->record, cell->name)->sdk)
            return record_cell(intake->executor->record, cell->name)->sdk;
    return NULL;
}

/* Every bundle may get another device, so they all have to agree on what they are. */
static void take_identity(Intake *intake, const HwKept *kept)
{
    const HwTarget *target = intake->bundle->target;
    const char *known = known_identity(intake);
    g_autoptr(HwJob) process = hw_job_new(HW_JOB_IDENTIFY, target, NULL, intake->executor->input->config->timeout);

    hw_batch_read(process, kept, NULL);

    g_autofree char *sdk = process->failure ? NULL : text_line(process->output, LONGEST_IDENTITY);
    if (!sdk)
        intake_failure(intake->executor, target, NULL, process->failure);
    else if (known && !g_str_equal(known, sdk))
        intake_failure(intake->executor, target, NULL,
                       interned("it identifies both as \"%s\" and as \"%s\"", known, sdk));
    else if (*sdk)
        intake->sdk = intern(sdk);
}

static void take_survey(Intake *intake, const Cell *cell)
{
    Executor *executor = intake->executor;
    g_autoptr(Job) job = errand_survey(cell);
    g_autoptr(HwJob) process = intake->listings[0] ? observe_begin(executor, job, HW_JOB_LIST) : NULL;

    if (process)
        hw_batch_read(process, intake->listings[0], intake->listings[1]);

    Observation *observation = process ? observe_end(process, executor->stamp) : observation_new(job);
    observation->sdk = intake->sdk;
    executor_add(executor, observation);
    intake->headway.observed++;
    if (!observation->failure)
        survey_recall(executor, cell, intake->sdk);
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
static gboolean ran_as_asked(const Intake *intake, Job *pattern, const char *test, Job *job)
{
    g_auto(HwWords) planned = errand_words(intake->executor, pattern, TRUE);
    g_auto(HwWords) wanted = errand_words(intake->executor, job, TRUE);

    return same_words(planned.run, test, wanted.run);
}

/* Each bundle that needs one has a run of the whole program, and the first that gets to its end stands. */
static Job *whole_of(const Intake *intake, const Cell *cell, const char *item)
{
    const CellRecord *record = record_cell(intake->executor->record, cell->name);
    g_auto(GStrv) left_out = g_strsplit(*item == '=' ? item + 1 : "", ":", -1);
    g_autoptr(Job) pattern = errand_whole(cell, (const char *const[]){CHOSEN_TEST, NULL});
    g_autoptr(Job) job = errand_whole(cell, (const char *const *)left_out);

    if (record->whole || job->tests->len != record->died_in->len ||
        (*left_out && !ran_as_asked(intake, pattern, item + 1, job)))
        return NULL;
    EACH (const char, died, record->died_in)
        if (!interned_in(job->tests, died))
            return NULL;
    return g_steal_pointer(&job);
}

static const char *given_test(const Errand *errand, const char *item)
{
    g_autoptr(GPtrArray) tests = errand_tests(errand);
    guint64 index = 0;

    return *item && tests->len && g_ascii_string_to_unsigned(item + 1, 10, 0, tests->len - 1, &index, NULL)
               ? tests->pdata[index]
               : NULL;
}

/* As the search writes it; NULL if the text is no tolerance. */
static const char *value_of(const Change *change, const char *text)
{
    char *end = NULL;
    const double value = g_ascii_strtod(text, &end);

    return end != text && !*end && isfinite(value) ? search_value_text(change, value) : NULL;
}

static Job *trial_of(const Intake *intake, const Errand *errand, const Run *run)
{
    const CellRecord *record = record_cell(intake->executor->record, errand->cell->name);
    const gboolean found = *run->item == '=';
    const char *test = found ? intern(run->item + 1) : given_test(errand, run->item);
    const char *value = value_of(errand->change, run->value);
    const Purpose purpose = run->step == STEP_CONTROL ? PURPOSE_CONTROL
                            : run->step == STEP_ALONE ? PURPOSE_ALONE
                                                      : PURPOSE_TRIAL;

    if (!test || (purpose == PURPOSE_CONTROL ? g_hash_table_contains(record->control, test)
                                             : change_has_value(errand->change) && !value))
        return NULL;

    g_autoptr(Job) job = errand_trial(errand, purpose, test, value, *run->item == GIVEN_STEP);
    g_autoptr(Job) pattern = found ? errand_trial(errand, purpose, CHOSEN_TEST, value, FALSE) : NULL;
    const char *name = g_str_has_prefix(test, OFF_PREFIX) ? test + strlen(OFF_PREFIX) : test;
    return !found || ran_as_asked(intake, pattern, name, job) ? g_steal_pointer(&job) : NULL;
}

/* NULL for a run that tells nothing. */
static Job *job_of(const Intake *intake, const Errand *errand, const Run *run)
{
    if (errand->kind == ERRAND_LOOK && run->step == STEP_WHOLE)
        return whole_of(intake, errand->cell, run->item);
    if (errand->kind == ERRAND_FINDING && run->step >= STEP_CONTROL && run->step <= STEP_ALONE)
        return trial_of(intake, errand, run);
    return errand->kind == ERRAND_JOB && run->step == STEP_JOB ? job_ref(errand->job) : NULL;
}

static void take_run(Intake *intake, Job *job, const HwKept *kept)
{
    Executor *executor = intake->executor;
    g_autoptr(HwJob) process = observe_begin(executor, job, job->whole ? HW_JOB_WHOLE : HW_JOB_TESTS);

    hw_batch_read(process, kept, NULL);

    Observation *observation = observe_end(process, executor->stamp);
    observation->sdk = intake->sdk;
    if (!observation->failure)
        ledger_add_launch(executor->ledger, process, observation, NULL, executor_keys(executor, job->cell)->setup);
    executor_add(executor, observation);
    intake->headway.observed++;
}

static void take_errand_run(Intake *intake, const Errand *errand, const Run *run)
{
    const CellRecord *record = record_cell(intake->executor->record, errand->cell->name);

    intake->headway.began_next = run->step != STEP_FINISHED;
    if (run->step == STEP_FINISHED) {
        intake->headway.finished++;
        intake->listings[0] = intake->listings[1] = NULL;
    } else if (run->step == STEP_LIST) {
        intake->listings[intake->listings[0] != NULL] = &run->kept;
    } else if (run->step == STEP_LISTED && !record->surveyed && !record->failure) {
        take_survey(intake, errand->cell);
    } else if (record->surveyed && !record->failure) {
        g_autoptr(Job) job = job_of(intake, errand, run);

        if (job)
            take_run(intake, job, &run->kept);
    }
}

Headway intake(Executor *executor, const Bundle *bundle, const Results *results)
{
    Intake all = {.executor = executor, .bundle = bundle};

    EACH_IN (const Run, run, results->runs) {
        if (run->step == STEP_BUILD && !take_build(&all, &run->kept))
            break;
        if (run->step == STEP_IDENTIFY)
            take_identity(&all, &run->kept);
        else if (run->step != STEP_END && run->errand == all.headway.finished + 1 &&
                 run->errand <= bundle->errands->len)
            take_errand_run(&all, bundle->errands->pdata[run->errand - 1], run);
    }
    return all.headway;
}
