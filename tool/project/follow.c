#include "tool/project/follow.h"

#include "tool/base/error.h"
#include "tool/base/pattern.h"
#include "tool/base/progress.h"
#include "tool/base/secrets.h"
#include <string.h>

enum { LONGEST_LINE = 64 * 1024 };

typedef struct {
    GString *line;
    gboolean verbose;
    double silence;
} Follower;

static guint number_in(const Match *match, const char *group, guint otherwise)
{
    g_autofree char *digits = match_text(match, group);
    guint number = 0;

    for (const char *at = digits; at && *at; at++)
        number = *at == ',' ? number : number * 10 + (guint)(*at - '0');
    return digits ? number : otherwise;
}

/* Make writes [ 42%], Ninja [12/345], and Bazel [1,234 / 5,678]. */
static void end_line(const Follower *follower)
{
    const Pattern *pattern = PATTERN("^\\[ *(?<done>[\\d,]{1,9})(?:%| ?/ ?(?<total>[\\d,]{1,9}))\\]");
    Match match;

    if (pattern_find(pattern, follower->line->str, follower->line->len, 0, &match))
        progress_update(number_in(&match, "done", 0), number_in(&match, "total", 100));
    if (follower->verbose) {
        secrets_mask(follower->line);
        diagnose("%s", follower->line->str);
    }
    g_string_truncate(follower->line, 0);
}

static void hear(HwProcess *process, const char *bytes, gsize length)
{
    const Follower *follower = process->data;

    if (follower->silence > 0)
        process->deadline = hw_deadline(follower->silence);
    hw_capture(process->output, process->output_limit, bytes, length);
    for (gsize i = 0; i < length; i++) {
        if (bytes[i] == '\n' || follower->line->len == LONGEST_LINE)
            end_line(follower);
        if (bytes[i] && !strchr("\r\n", bytes[i]))
            g_string_append_c(follower->line, bytes[i]);
    }
}

gboolean follow_process(HwProcess *process, const char *stage, gboolean verbose, double silence, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    Follower follower = {line, verbose, silence};

    process->deadline = silence > 0 ? hw_deadline(silence) : 0;
    process->on_output = hear;
    process->data = &follower;
    progress_begin(stage);

    const gboolean ran = hw_process_run(process, error);
    if (line->len)
        end_line(&follower);
    progress_end();
    /* An answer, which has a stream for errors beside it, is read and not shown. */
    secrets_mask(process->errors ? process->errors : process->output);
    return ran;
}
