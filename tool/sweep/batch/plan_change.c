#include "tool/sweep/batch/plan_change.h"

#include "tool/model/labels.h"
#include "tool/sweep/proof/policy.h"
#include <math.h>
#include <string.h>

enum { MOST_RUNGS = 50000 };

/* An empty value in a step. */
#define CHOSEN ""

static const HwNaming *naming_of(const Cell *cell)
{
    return hw_batch_manner(cell->suite).naming;
}

static gboolean is_found_in_listing(const Cell *cell, const Change *change)
{
    return hw_suite_lists(cell->suite) && (change->tests.pattern || change->tests.case_name);
}

gboolean plan_change_covers(const Cell *cell, const Change *change)
{
    const Method *method = &change->method;
    const Ladder ladder = ladder_for_need(method);

    if (!change->finding)
        return FALSE;
    if (change_has_value(change))
        return ladder_rung_over(ladder, method->number) - ladder_rung_under(ladder, method->floor) <= MOST_RUNGS;
    return !is_found_in_listing(cell, change) || naming_of(cell);
}

/* Its tests. */

/* Defines a numbered command for each test that the source names, and gives their count. */
static guint define_named(const Steps *steps, const char *letter)
{
    g_autoptr(GPtrArray) tests = task_tests(steps->task);
    const Purpose purpose = *letter == *LETTER_CONTROL ? PURPOSE_CONTROL : PURPOSE_TRIAL;

    EACH (const char, test, tests)
        steps_define(steps, interned("%s%u", letter, test_index),
                     task_trial(steps->task, purpose, test, CHOSEN_VALUE, *letter == *LETTER_SAME_INPUTS), FALSE);
    return tests->len;
}

static void define_found(const Steps *steps, const char *test, gboolean exact)
{
    steps_define(steps, LETTER_TRIAL, task_trial(steps->task, PURPOSE_TRIAL, test, CHOSEN_VALUE, FALSE), exact);
}

/* Runs the named tests as they stand. Unless `labels` is NULL, those that hit one become the items. */
static void run_controls(const Steps *steps, const char *labels)
{
    const guint count = define_named(steps, LETTER_CONTROL);

    for (guint i = 0; i < count; i++) {
        steps_add(steps, NEXT, NEXT, "attempt", "control", interned(LETTER_CONTROL "%u", i), NULL);
        steps_add(steps, NEXT, NEXT, "keep_hits", NULL);
        if (labels)
            steps_add(steps, NEXT, NEXT, "take_if_hit", labels, steps_number(i), NULL);
    }
}

static void take_named(const Steps *steps)
{
    const guint count = define_named(steps, LETTER_TRIAL);
    g_autoptr(GString) items = g_string_new(NULL);

    for (guint i = 0; i < count; i++)
        g_string_append_printf(items, "%u\n", i);
    script_set(steps->script, "items", items->str);
    if (!hw_suite_lists(steps->task->cell->suite) && steps->task->change->scope.reached)
        run_controls(steps, NULL);
}

/* What an earlier bundle's run of the whole program showed is handed on, so that this one need not make one. */
static void take_hitters(const Steps *steps, const char *labels)
{
    const Cell *cell = steps->task->cell;
    const CellRecord *record = record_cell(steps->executor->record, cell->name);
    const HwNaming *naming = naming_of(cell);

    EACH (const char, label, steps->task->change->tests.reach)
        EACH (const TestResult, hitter, lists_get(record->hitters, label))
            steps_add(steps, NEXT, NEXT, "hear", interned("%s\t%s", label, hitter->name), NULL);
    if (hw_suite_filter(cell->suite, cell->target))
        run_controls(steps, NULL);
    if (naming)
        script_set(steps->script, "joint", naming->joint);
    define_found(steps, naming ? interned(CHOSEN_FIRST "%s" CHOSEN_REST, naming->joint) : CHOSEN_TEST, !naming);
    steps_add(steps, NEXT, NEXT, "take_hitters", labels, naming ? naming->separators : "", naming ? naming->forms : "",
              NULL);
}

static void take_reaching(const Steps *steps)
{
    g_autofree char *joined = strings_join(steps->task->change->tests.reach, "\t\n");
    const char *labels = interned("%s\t", joined);

    if (hw_suite_lists(steps->task->cell->suite)) {
        take_hitters(steps, labels);
    } else {
        define_named(steps, LETTER_TRIAL);
        run_controls(steps, labels);
    }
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

/* A rename takes the mark off the beginning of a name, and any other mark keeps its test disabled. */
static void take_listed(const Steps *steps)
{
    const Change *change = steps->task->change;
    const HwNaming *naming = naming_of(steps->task->cell);
    g_autoptr(GString) masks = g_string_new(change->method.renames->len ? "." : "");

    g_string_append(masks, naming->off_mark);
    EACH (const char, mask, change->tests.masks)
        g_string_append_printf(masks, "\n%s", portable(mask));
    script_set(steps->script, "dropped", naming->off_mark);
    define_found(steps, CHOSEN_TEST, TRUE);
    steps_add(steps, NEXT, NEXT, "take_listed",
              portable(change->tests.pattern ? change->tests.pattern
                                             : interned("(^|[./_])\\Q%s\\E$", change->tests.case_name)),
              masks->str, naming->indent, naming->remark, NULL);
}

static void take_tests(const Steps *steps)
{
    const Change *change = steps->task->change;

    if (hw_suite_lists(steps->task->cell->suite) && change->scope.compiled)
        steps_add(steps, NEXT, END, "was_heard", interned("%s\t", change->scope.compiled), NULL);
    if (change->tests.reach->len)
        take_reaching(steps);
    else if (is_found_in_listing(steps->task->cell, change))
        take_listed(steps);
    else
        take_named(steps);
    steps_add(steps, NEXT, END, "has_tests", NULL);
}

/* Trials. */

static void run_once(const Steps *steps, const char *if_passed, const char *if_failed, const char *value)
{
    steps_add(steps, if_passed, if_failed, "rounds", "trial", LETTER_TRIAL, value, "1", NULL);
}

/* Each test has to pass once. A failure is run again until it counts, and ends the task. */
static void require_pass(const Steps *steps, const char *step)
{
    const char *passed = interned("%s_passed", step);

    steps_add(steps, passed, NEXT, "rounds", step, LETTER_TRIAL, CHOSEN, "1", NULL);
    steps_add(steps, NEXT, NEXT, "blame", NULL);
    steps_add(steps, END, NEXT, "has_hung", NULL);
    for (guint failures = 2; failures <= FAILURES_THAT_COUNT; failures++)
        steps_add(steps, END, failures < FAILURES_THAT_COUNT ? NEXT : END, "again", NULL);
    steps_label(steps, passed);
}

/* Repeats the chosen value, at which the tests have `passes` already. */
static void repeat(const Steps *steps, guint passes, const char *label)
{
    const Repeats repeats = repeats_for(steps->executor->input->config, change_may_be_flaky(steps->task->change));

    steps_add(steps, label, NEXT, "rounds", "trial", LETTER_TRIAL, CHOSEN, steps_number((gint64)repeats.least - passes),
              steps_number(repeats.most > repeats.least ? repeats.most - passes : 0), steps_hundredths(repeats.seconds),
              NULL);
    steps_add(steps, END, END, "blame", NULL);
    steps_label(steps, label);
}

/* The search. */

/* Those of positive numbers sort as the numbers do. */
static const char *bits_of(double value)
{
    guint64 bits = 0;

    memcpy(&bits, &value, sizeof bits);
    return interned("%016" G_GINT64_MODIFIER "x", bits);
}

/* Chooses the first of the project's own values that is no looser than the present one, and goes to "default". Gives
 * that value if it is known here, and else the floor. */
static double choose_default(const Steps *steps)
{
    const Method *method = &steps->task->change->method;
    const Defaults *defaults = &method->defaults;
    const CellRecord *record = record_cell(steps->executor->record, steps->task->cell->name);
    const double loosest = method->number * (1 + LADDER_SLACK);
    const char *const labels[] = {defaults->helper_label, defaults->empty_label, NULL};
    const double values[] = {defaults->helper, defaults->written,
                             method->returns_to->len ? literal_value(method->returns_to->pdata[0]) : NAN};
    gboolean asked = FALSE;

    /* A helper's default that has to agree with the written one is tried as that. */
    for (gsize i = defaults->helper_must_agree ? 1 : 0; i < G_N_ELEMENTS(labels); i++) {
        const double *value = labels[i] ? g_hash_table_lookup(record->defaults, labels[i]) : &values[i];

        if (!value) {
            steps_add(steps, "default", NEXT, "choose_reported", interned("%s=", labels[i]), bits_of(loosest),
                      SETTING_BITS, NULL);
            asked = TRUE;
        } else if (*value <= loosest) {
            steps_add(steps, "default", "default", "choose", interned(SETTING_BITS "%s", bits_of(*value)), NULL);
            return asked ? method->floor : MAX(*value, method->floor);
        }
    }
    return method->floor;
}

static void search(Steps *steps, const char *then, Ladder ladder, int fails, int holds)
{
    const HwSuite *suite = steps->task->cell->suite;
    const char *letter = hw_suite_draws_inputs(suite) && !hw_suite_lists(suite) ? LETTER_SAME_INPUTS : LETTER_TRIAL;
    Rungs *rungs = &steps->rungs[ladder];

    *rungs = rungs->used ? (Rungs){MIN(rungs->first, fails + 1), MAX(rungs->last, holds), TRUE}
                         : (Rungs){fails + 1, holds, TRUE};
    steps_add(steps, then, then, "search", letter, ladder_names[ladder], steps_number(fails), steps_number(holds),
              ladder == LADDER_SHARE ? "relative" : NULL, NULL);
}

/* Without a default the floor is tried, and if that passes there is no need to search for. */
static void try_floor(const Steps *steps)
{
    const Method *method = &steps->task->change->method;
    const double value =
        ladder_to_write(method, steps->executor->input->config->margin, MIN(method->floor, method->number), FALSE);

    run_once(steps, isnan(value) ? END : NEXT, "search", ladder_setting(method, method->floor));
    if (!isnan(value))
        steps_add(steps, "prove", "prove", "choose", ladder_setting(method, value), NULL);
}

static void try_default(Steps *steps)
{
    const Method *method = &steps->task->change->method;
    const Ladder ladder = ladder_for_headroom(method);

    steps_label(steps, "default");
    run_once(steps, NEXT, "search", CHOSEN);
    repeat(steps, 1, "headroom");
    if (ladder == LADDER_SHARE)
        search(steps, "check", ladder, 0, ladder_rung_over(ladder, 1));
    else
        search(steps, "check", ladder, -1, ladder_rung_over(ladder, method->number));
}

/* The value to write for a need on this rung: empty if the row of `ladders` has it, and NULL if there is none. */
static const char *text_to_write(const Steps *steps, int rung)
{
    const Method *method = &steps->task->change->method;
    const Ladder ladder = ladder_for_need(method);
    const double margin = steps->executor->input->config->margin;
    const double need = ladder_value(ladder, rung);
    const double value = need < method->number ? ladder_to_write(method, margin, need, TRUE) : NAN;

    if (isnan(value))
        return NULL;
    return value == ladder_with_margin(ladder, need, margin) ? intern("") : ladder_setting(method, value);
}

/* Finds the need above `lowest`. A step for each stretch of rungs then chooses the value to write. */
static void find_need(Steps *steps, double lowest)
{
    const Method *method = &steps->task->change->method;
    const Ladder ladder = ladder_for_need(method);
    const int holds = ladder_rung_over(ladder, method->number);
    const int fails = MIN(ladder_rung_under(ladder, lowest), holds - 1);
    const char *text = text_to_write(steps, fails + 1);

    steps_label(steps, "search");
    search(steps, text ? NEXT : END, ladder, fails, holds);
    for (int rung = fails + 1; text; rung++) {
        const char *following = text_to_write(steps, rung + 1);

        if (following != text)
            steps_add(steps, "prove", following ? NEXT : END, "choose_up_to", steps_number(rung), text, NULL);
        text = following;
    }
}

static void try_values(Steps *steps)
{
    const Method *method = &steps->task->change->method;

    if (hw_suite_draws_inputs(steps->task->cell->suite))
        define_named(steps, LETTER_SAME_INPUTS);

    const double lowest = choose_default(steps);
    try_floor(steps);
    try_default(steps);
    find_need(steps, lowest);
    steps_label(steps, "prove");
    repeat(steps, 0, "check");
    run_once(steps, NEXT, END, ladder_setting(method, ladder_huge(method)));
    steps_add(steps, NEXT, NEXT, "each", "trial", LETTER_TRIAL, ladder_setting(method, LADDER_IMPOSSIBLE), NULL);
}

void plan_change_write(Steps *steps)
{
    take_tests(steps);
    if (change_has_value(steps->task->change)) {
        try_values(steps);
    } else {
        require_pass(steps, "trial");
        repeat(steps, 1, "repeated");
    }
    if (!hw_suite_lists(steps->task->cell->suite))
        return;
    script_set(steps->script, "clean", "yes");
    require_pass(steps, "alone");
}
