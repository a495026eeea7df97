#include "tool/sweep/batch/plan_script.h"

#include "tool/model/labels.h"
#include "tool/sweep/proof/assess.h"
#include <math.h>
#include <string.h>

/* A device's shell may count with 32 bits. */
enum { LARGEST_WHOLE_TOLERANCE = 100000000, LONGEST_SECONDS = 10000000, WIDEST_MARGIN = 100000 };

typedef struct {
    const Script *script;
    const Executor *executor;
    const Task *task;
} Writer;

static const char *whole_text(double number)
{
    return interned("%.0f", floor(number + 1e-9));
}

static const char *hundredths(double seconds)
{
    return whole_text(MIN(seconds, LONGEST_SECONDS) * 100);
}

static const char *lines_of(const char *const *texts)
{
    g_autofree char *joined = texts ? g_strjoinv("\n", (char **)texts) : g_strdup("");

    return intern(joined);
}

static gboolean is_gtest(const Cell *cell)
{
    return g_str_equal(cell->suite->runner, "gtest");
}

gboolean plan_script_covers(const Cell *cell, const Change *change)
{
    if (change->tests.whole)
        return FALSE;
    if (change_has_value(change))
        return change->method.integer ? change->method.number <= LARGEST_WHOLE_TOLERANCE
                                      : change->method.floor > 1e-300 && change->method.number > 1e-300;
    return !hw_suite_lists(cell->suite) || is_gtest(cell) || (!change->tests.pattern && !change->tests.case_name);
}

/* Takes the job over. */
static void define(const Writer *writer, const char *name, Job *job, gboolean exact)
{
    g_auto(HwWords) words = task_words(writer->executor, job, exact);

    script_define(writer->script, name, &words);
    job_unref(job);
}

static void define_listing(const Writer *writer, const char *name, gboolean second_try)
{
    g_autoptr(Job) job = task_survey(writer->task->cell);
    g_autoptr(HwJob) process = observe_begin(writer->executor, job, HW_JOB_LIST);

    process->second_try = second_try;

    g_auto(HwWords) words = hw_batch_words(process);
    script_define(writer->script, name, &words);
    script_call(writer->script, "listing", name, NULL);
}

static void write_look(const Writer *writer)
{
    const Cell *cell = writer->task->cell;

    if (hw_suite_lists(cell->suite))
        define_listing(writer, "t0", FALSE);
    if (hw_batch_manner(cell->suite).lists_twice)
        define_listing(writer, "t1", TRUE);
    script_call(writer->script, "note", "listed", NULL);
    if (!writer->task->whole || !hw_suite_lists(cell->suite))
        return;
    define(writer, "t0", task_whole(cell, NULL), FALSE);
    define(writer, "found", task_whole(cell, (const char *const[]){CHOSEN_TEST, NULL}), TRUE);
    script_call(writer->script, "whole", NULL);
}

/* Defines a numbered command for each of the task's tests, and gives their count. */
static const char *define_given(const Writer *writer, Given given)
{
    g_autoptr(GPtrArray) tests = task_tests(writer->task);

    EACH (const char, test, tests)
        define(writer, interned("%c%u", given, test_index),
               task_trial(writer->task, given == GIVEN_CONTROL ? PURPOSE_CONTROL : PURPOSE_TRIAL, test, CHOSEN_VALUE,
                          given == GIVEN_STEP),
               FALSE);
    return whole_text(tests->len);
}

static void define_found(const Writer *writer)
{
    define(writer, "found", task_trial(writer->task, PURPOSE_TRIAL, CHOSEN_TEST, CHOSEN_VALUE, FALSE), TRUE);
}

/* Tells the device what an earlier bundle's run of the whole program showed, so that it need not make one. */
static void write_known_hits(const Writer *writer)
{
    const Change *change = writer->task->change;
    const CellRecord *record = record_cell(writer->executor->record, writer->task->cell->name);
    const char *const defaults[] = {change->method.defaults.helper_label, change->method.defaults.empty_label};

    EACH (const char, label, change->tests.reach)
        EACH (const TestResult, hitter, lists_get(record->hitters, label))
            script_call(writer->script, "heard", label, hitter->name, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(defaults); i++) {
        const guint64 *bits = g_hash_table_lookup(record->defaults, defaults[i]);

        if (bits)
            script_call(writer->script, "heard", interned("%s=%016" G_GINT64_MODIFIER "x", defaults[i], *bits), "",
                        NULL);
    }
}

static void choose_reaching(const Writer *writer)
{
    const Cell *cell = writer->task->cell;
    g_autofree char *joined = strings_join(writer->task->change->tests.reach, "\t\n");
    const char *labels = interned("%s\t", joined);

    if (!hw_suite_lists(cell->suite)) {
        define_given(writer, GIVEN_CONTROL);
        script_call(writer->script, "given_if_reaching", define_given(writer, GIVEN_TRIAL), labels, NULL);
        return;
    }
    write_known_hits(writer);
    if (hw_suite_filter(cell->suite, cell->target))
        script_call(writer->script, "controls", define_given(writer, GIVEN_CONTROL), NULL);
    define_found(writer);
    script_call(writer->script, "reaching", labels, NULL);
}

/* A pattern as grep -E and .NET both read it, as far as unskip's own patterns go. */
static const char *portable(const char *pattern)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    gboolean quoted = FALSE;

    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1] == (quoted ? 'E' : 'Q')) {
            quoted = !quoted;
            at++;
        } else if (quoted) {
            g_string_append_printf(plain, "%s%c", strchr("\\.^$*+?()[{|", *at) ? "\\" : "", *at);
        } else if (*at == '\\' && at[1]) {
            at++;
            g_string_append(plain, *at == 'A' ? "^" : *at == 'z' ? "$" : interned("\\%c", *at));
        } else {
            g_string_append_c(plain, *at);
        }
    }
    return intern(plain->str);
}

static void choose_matching(const Writer *writer)
{
    const Change *change = writer->task->change;
    g_autoptr(GString) masks = g_string_new(change->method.renames->len ? ".DISABLED_" : "DISABLED_");

    EACH (const char, mask, change->tests.masks)
        g_string_append_printf(masks, "\n%s", portable(mask));
    define_found(writer);
    script_call(writer->script, "matching",
                portable(change->tests.pattern ? change->tests.pattern
                                               : interned("(^|[./_])\\Q%s\\E$", change->tests.case_name)),
                masks->str, NULL);
}

static void choose_tests(const Writer *writer)
{
    const Change *change = writer->task->change;
    const gboolean lists = hw_suite_lists(writer->task->cell->suite);

    if (lists && change->scope.compiled)
        script_call(writer->script, "if_compiled", change->scope.compiled, NULL);
    if (change->tests.reach->len) {
        choose_reaching(writer);
    } else if (lists && (change->tests.pattern || change->tests.case_name)) {
        choose_matching(writer);
    } else {
        if (!lists && change->scope.reached)
            script_call(writer->script, "controls", define_given(writer, GIVEN_CONTROL), NULL);
        script_call(writer->script, "given", define_given(writer, GIVEN_TRIAL), NULL);
    }
}

/* The rung of run.sh's ladder at or under a value. */
static const char *rung_of(const Change *change, double value)
{
    if (isnan(value) || value <= 0)
        return "0";
    if (change->method.integer)
        return whole_text(MIN(value, 2.0 * LARGEST_WHOLE_TOLERANCE));

    const double exponent = floor(log10(value) + 1e-12) - 3;
    return whole_text((exponent + 400) * 9000 + floor(value / pow(10, exponent) + 1e-6) - 1000);
}

static void write_search(const Writer *writer, const char *suspect)
{
    const Change *change = writer->task->change;
    const Defaults *defaults = &change->method.defaults;
    const double number = change->method.number;
    const char *const helper[] = {defaults->helper_label ? defaults->helper_label : "",
                                  isnan(defaults->helper) ? "" : search_value_text(change, defaults->helper),
                                  rung_of(change, defaults->helper)};
    const double base =
        change->method.returns_to->len ? literal_value(change->method.returns_to->pdata[0]) : defaults->written;
    const char *const written[] = {defaults->empty_label ? defaults->empty_label : "",
                                   isnan(base) ? "" : search_value_text(change, base), rung_of(change, base)};

    script_call(writer->script, "tolerance", change->method.integer ? "whole_number" : "on_ladder",
                rung_of(change, number), rung_of(change, number * WORTH_TIGHTENING),
                search_value_text(change, change->method.floor), rung_of(change, change->method.floor),
                search_value_text(change, search_huge_value(change)), NULL);
    script_call(writer->script, "falls_back_to", helper[0], helper[1], helper[2],
                defaults->helper_must_agree ? written[0] : NULL, written[1], written[2], NULL);
    script_call(writer->script, "falls_back_to", written[0], written[1], written[2], NULL);
    if (hw_suite_draws_inputs(writer->task->cell->suite)) {
        define_given(writer, GIVEN_STEP);
        script_call(writer->script, "fix_inputs", NULL);
    }
    script_call(writer->script, "search", suspect, NULL);
}

static void write_finding(const Writer *writer)
{
    const Change *change = writer->task->change;
    const char *suspect = change->says_flaky || change->was_flaky ? "1" : "0";

    choose_tests(writer);
    if (change_has_value(change))
        write_search(writer, suspect);
    else
        script_call(writer->script, "switched", suspect, NULL);
}

static void write_job(const Writer *writer)
{
    Job *job = writer->task->job;

    define(writer, "t0", job_ref(job), FALSE);
    script_call(writer->script, "as_asked", whole_text(job->times), job_starts_clean(job) ? "1" : "0", NULL);
}

static const char *limit_text(double seconds)
{
    return whole_text(ceil(MIN(seconds, LONGEST_SECONDS)));
}

static void write_task(const Writer *writer, guint number)
{
    const Task *task = writer->task;
    const HwSuite *suite = task->cell->suite;
    const HwManner manner = hw_batch_manner(suite);
    g_autofree char *title = text_line(task_title(task), G_MAXINT);
    g_autofree char *in_xml = g_markup_escape_text(title, -1);

    script_call(writer->script, "\nerrand", whole_text(number), suite->name, in_xml,
                is_gtest(task->cell)    ? "gtest"
                : hw_suite_lists(suite) ? "listed"
                                        : "single",
                limit_text(suite->timeout > 0 ? suite->timeout : writer->executor->input->config->timeout),
                manner.heartbeat ? manner.heartbeat : "", lines_of(manner.marks), lines_of(manner.unset), NULL);
    if (task->kind == TASK_LOOK)
        write_look(writer);
    else if (task->kind == TASK_FINDING)
        write_finding(writer);
    else if (task->kind == TASK_JOB)
        write_job(writer);
    script_call(writer->script, "finished", NULL);
}

static void write_identity(const Script *script, const Config *config, const HwTarget *target)
{
    g_autoptr(HwJob) process = hw_job_new(HW_JOB_IDENTIFY, target, NULL, config->timeout);
    g_auto(HwWords) words = hw_batch_words(process);

    script_call(script, "\nerrand", "0", "", "", "single", limit_text(config->timeout), "", "", "", NULL);
    script_define(script, "t0", &words);
    script_call(script, "identify", NULL);
}

void plan_script_write(const Script *script, const Executor *executor, const Bundle *bundle, const GPtrArray *programs)
{
    const Config *config = executor->input->config;
    const double minutes = bundle->target->max_minutes;

    script_call(script, "open_bundle", executor->tree, bundle->stamp, bundle->target->name,
                minutes > 0 ? hundredths(MAX(minutes * 60 * USABLE_SHARE, 0.01)) : "0", whole_text(config->repeats),
                whole_text(config->flaky_repeats), hundredths(config->flaky_seconds),
                whole_text(MIN(config->margin * 1000, WIDEST_MARGIN)),
                lines_of((const char *const *)bundle->target->backend_down), NULL);
    EACH (const char, program, programs)
        if (!script->powershell)
            script_call(script, "executable", program, NULL);
    if (exported_build_of(executor, bundle->target))
        script_call(script, "built", NULL);
    if (bundle->target->identify)
        write_identity(script, config, bundle->target);
    EACH (const Task, task, bundle->tasks)
        write_task(&(Writer){script, executor, task}, task_index + 1);
    script_call(script, "\nclose_bundle", "complete", NULL);
}
