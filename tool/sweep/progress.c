#include "tool/sweep/progress.h"

#include "tool/base/error.h"
#include "tool/base/text.h"
#include <stdio.h>
#include <unistd.h>

enum { REDRAW_MICROSECONDS = 100000 };

static gboolean on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

Progress progress_begin(const char *phase, guint total)
{
    static const char *told;

    if (total && phase != told)
        diagnose("%s: up to %u run%s", phase, total, plural(total));
    told = total ? phase : told;
    return (Progress){phase, total, g_get_monotonic_time(), 0};
}

void progress_update(Progress *progress, guint done, guint remaining)
{
    const gint64 now = g_get_monotonic_time();

    if (!done || now - progress->shown < REDRAW_MICROSECONDS || !on_terminal())
        return;

    const guint seconds = (guint)((double)(now - progress->started) / G_USEC_PER_SEC * remaining / done) + 1;
    progress->shown = now;
    fprintf(stderr, "\r\033[K  %u of %u runs, about %u:%02u remaining", done, done + remaining, seconds / 60,
            seconds % 60);
}

void progress_clear(void)
{
    if (on_terminal())
        fputs("\r\033[K", stderr);
}
