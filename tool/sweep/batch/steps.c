#include "tool/sweep/batch/steps.h"

#include <math.h>

enum { LONGEST_SECONDS = 10000000 };

void steps_add(const Steps *steps, const char *if_passed, const char *if_failed, ...)
{
    va_list words;

    va_start(words, if_failed);
    script_call_valist(steps->script, interned("step %s %s", if_passed, if_failed), words);
    va_end(words);
}

void steps_label(const Steps *steps, const char *label)
{
    script_call(steps->script, "label", label, NULL);
}

void steps_define(const Steps *steps, const char *name, Job *job, gboolean exact)
{
    g_auto(HwWords) words = task_words(steps->executor, job, exact);

    script_define(steps->script, name, &words);
    job_unref(job);
}

GString *steps_ladders(const Steps *steps)
{
    GString *rows = g_string_new(NULL);

    for (Ladder ladder = 0; ladder < LADDER_COUNT; ladder++) {
        const Rungs *rungs = &steps->rungs[ladder];

        for (int rung = rungs->first; rungs->used && rung <= rungs->last; rung++) {
            const double value = ladder_value(ladder, rung);
            const double to_write = ladder_with_margin(ladder, value, steps->executor->input->config->margin);

            g_string_append_printf(rows, "%s %d %s %s\n", ladder_names[ladder], rung, ladder_text(ladder, value),
                                   ladder_text(ladder, to_write));
        }
    }
    return rows;
}

const char *steps_number(gint64 number)
{
    return interned("%" G_GINT64_FORMAT, number);
}

const char *steps_seconds(double seconds)
{
    return steps_number((gint64)ceil(MIN(seconds, LONGEST_SECONDS)));
}

const char *steps_hundredths(double seconds)
{
    return steps_number(llround(MIN(seconds, LONGEST_SECONDS) * 100));
}
