#include "tool/sweep/batch/plan_script.h"

#include "tool/sweep/batch/batch.h"
#include "tool/sweep/batch/plan_change.h"
#include "tool/sweep/batch/results_file.h"
#include "tool/sweep/costs.h"
#include "tool/sweep/proof/policy.h"
#include <math.h>

static const struct {
    const char *variable;
    int size;
} limits[] = {
    {"output_bytes", 512 << 10}, /* of longer output, a record has the ends and the marked lines */
    {"end_bytes", 128 << 10},    /* each of those ends */
    {"file_bytes", 64 << 20},    /* of a report, of hits, and of those lines */
    {"flood_bytes", 1000000000}, /* of output, at which a test is ended */
    {"most_kilobytes", 100000},  /* of results, after which the bundle stops */
};

static const char *lines_of(const char *const *texts)
{
    g_autofree char *joined = texts ? g_strjoinv("\n", (char **)texts) : g_strdup("");

    return intern(joined);
}

static void open_task(const Script *script, guint number, const char *suite, double timeout, HwManner manner)
{
    static const char *const emptied[] = {"items", "clean", "joint", "dropped"};

    g_string_append_c(script->text, '\n');
    script_set(script, "task", steps_number(number));
    script_set(script, "suite", suite);
    script_set(script, "timeout", steps_seconds(timeout));
    script_set(script, "heartbeat", manner.heartbeat ? manner.heartbeat : "");
    script_set(script, "marks", lines_of(manner.marks));
    script_set(script, "inherited", lines_of(manner.unset));
    for (gsize i = 0; i < G_N_ELEMENTS(emptied); i++)
        script_set(script, emptied[i], "");
    script_call(script, "open_task", NULL);
}

static void write_listing(const Steps *steps, gboolean second_try)
{
    g_autoptr(Job) job = task_survey(steps->task->cell);
    g_autoptr(HwJob) process = observe_begin(steps->executor, job, HW_JOB_LIST);

    process->second_try = second_try;

    g_auto(HwWords) words = hw_batch_words(process);
    script_define(steps->script, FIRST_COMMAND, &words);
    steps_add(steps, "listed", NEXT, "attempt", "list", FIRST_COMMAND, NULL);
    steps_add(steps, NEXT, NEXT, "blame", NULL);
    steps_label(steps, "listed");
    steps_add(steps, NEXT, NEXT, "keep_hits", NULL);
    steps_add(steps, NEXT, NEXT, "keep_listing", NULL);
}

/* The program as it stands, and again without each test in which it dies. */
static void write_whole(const Steps *steps, const HwNaming *naming)
{
    const Cell *cell = steps->task->cell;

    steps_define(steps, FIRST_COMMAND, task_whole(cell, NULL), FALSE);
    steps_add(steps, "ran", NEXT, "attempt", "whole", FIRST_COMMAND, NULL);
    if (naming) {
        steps_define(steps, LETTER_TRIAL, task_whole(cell, (const char *const[]){CHOSEN_TEST, NULL}), TRUE);
        steps_add(steps, "ran", NEXT, "without_deaths", naming->joiner, steps_number(MOST_DEATHS), NULL);
    }
    steps_add(steps, NEXT, NEXT, "blame", NULL);
    steps_label(steps, "ran");
    steps_add(steps, NEXT, NEXT, "keep_hits", NULL);
}

static void write_look(const Steps *steps)
{
    const HwSuite *suite = steps->task->cell->suite;
    const HwManner manner = hw_batch_manner(suite);

    if (hw_suite_lists(suite))
        write_listing(steps, FALSE);
    if (manner.lists_twice)
        write_listing(steps, TRUE);
    script_call(steps->script, "note", "listed", NULL);
    if (steps->task->whole && hw_suite_lists(suite))
        write_whole(steps, manner.naming);
}

static void write_job(const Steps *steps)
{
    Job *job = steps->task->job;

    steps_define(steps, FIRST_COMMAND, job_ref(job), FALSE);
    script_set(steps->script, "items", "0");
    if (job_starts_clean(job))
        steps_add(steps, NEXT, NEXT, "remove_leftovers", NULL);
    steps_add(steps, END, NEXT, "rounds", "job", LETTER_TRIAL, "", steps_number(job->times), NULL);
    steps_add(steps, END, END, "blame", NULL);
}

static void write_task(Steps *steps, guint number)
{
    const Task *task = steps->task;
    const HwSuite *suite = task->cell->suite;
    g_autofree char *title = text_line(task_title(task), G_MAXINT);
    g_autofree char *in_xml = g_markup_escape_text(title, -1);

    open_task(steps->script, number, suite->name,
              suite->timeout > 0 ? suite->timeout : steps->executor->input->config->timeout, hw_batch_manner(suite));
    script_set(steps->script, "title", in_xml);
    if (task->kind == TASK_LOOK)
        write_look(steps);
    else if (task->kind == TASK_FINDING)
        plan_change_write(steps);
    else if (task->kind == TASK_JOB)
        write_job(steps);
    steps_label(steps, END);
    if (task->kind == TASK_FINDING && hw_suite_lists(suite))
        steps_add(steps, NEXT, NEXT, "remove_leftovers", NULL);
    script_call(steps->script, "close_task", NULL);
}

static void write_settings(const Script *script, const Executor *executor, const Bundle *bundle)
{
    const double in_a_job =
        bundle->target->max_minutes > 0 ? bundle->target->max_minutes * 60 * USABLE_SHARE : INFINITY;
    const double share = executor_time_left(executor) / executor->batch->out->len;
    const double seconds = MIN(in_a_job, share > 0 ? share : INFINITY);
    g_auto(GStrv) signs = hw_batch_signs(bundle->target);

    script_set(script, "stamp", bundle->stamp);
    script_set(script, "target", bundle->target->name);
    script_set(script, "budget", isfinite(seconds) ? steps_hundredths(MAX(seconds, 0.01)) : "");
    script_set(script, "signs", lines_of((const char *const *)signs));
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++)
        script_set(script, limits[i].variable, steps_number(limits[i].size));
}

/* What comes before the tasks. Nothing runs unless an exported build worked. */
static void write_start(const Steps *steps, const HwTarget *target, const GPtrArray *programs)
{
    const double timeout = steps->executor->input->config->timeout;
    const gboolean exported = exported_build_of(steps->executor, target) != NULL;

    open_task(steps->script, 0, "", timeout, (HwManner){.marks = (const char *const[]){"error", NULL}});
    EACH (const char, program, programs)
        if (!steps->script->powershell)
            steps_add(steps, NEXT, NEXT, "executable", program, NULL);
    if (exported) {
        steps_add(steps, "built", NEXT, "built", NULL);
        steps_add(steps, END, END, "close_bundle", "complete", NULL);
        steps_label(steps, "built");
    }
    if (!target->identify)
        return;

    g_autoptr(HwJob) process = hw_job_new(HW_JOB_IDENTIFY, target, NULL, timeout);
    g_auto(HwWords) words = hw_batch_words(process);
    script_define(steps->script, FIRST_COMMAND, &words);
    steps_add(steps, NEXT, NEXT, "attempt", "identify", FIRST_COMMAND, NULL);
}

GString *plan_script_write(const Script *script, const Executor *executor, const Bundle *bundle,
                           const GPtrArray *programs)
{
    Steps steps = {.script = script, .executor = executor};

    write_settings(script, executor, bundle);
    script_call(script, "open_bundle", results_heading(executor->tree, bundle->stamp), NULL);
    write_start(&steps, bundle->target, programs);
    EACH (const Task, task, bundle->tasks) {
        steps.task = task;
        write_task(&steps, task_index + 1);
    }
    script_call(script, "\nclose_bundle", "complete", NULL);
    return steps_ladders(&steps);
}
