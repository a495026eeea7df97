#include "tool/base/progress.h"

#include "tool/base/text.h"
#include <stdio.h>
#include <unistd.h>

enum { REDRAW_MICROSECONDS = 100000, LOG_MICROSECONDS = 30 * G_USEC_PER_SEC, LONGEST_STAGE = 36 };

static struct {
    GMutex lock;
    GCond ended;
    GThread *ticker;
    char *stage; /* NULL between stages */
    const char *unit;
    guint done, total;
    gint64 started, updated, written;
    char *drawn; /* the live line, or NULL */
} now;

static gboolean on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void wipe(void)
{
    if (now.drawn)
        fputs("\r\033[K", stderr);
    g_clear_pointer(&now.drawn, g_free);
}

static void show(void)
{
    const gboolean measured = now.done && now.done <= now.total;
    const double left = measured ? (double)(now.updated - now.started) * (now.total - now.done) / now.done : 0;
    const guint seconds =
        (guint)((measured ? left : (double)(g_get_monotonic_time() - now.started)) / G_USEC_PER_SEC) + measured;
    g_autofree char *stage = text_line(now.stage, on_terminal() ? LONGEST_STAGE : G_MAXINT);
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "  %s: ", stage);
    if (now.total && now.unit)
        g_string_append_printf(line, "%u of %u %s, ", now.done, now.total, now.unit);
    else if (measured)
        g_string_append_printf(line, "%u%%, ", (guint)(100.0 * now.done / now.total));
    g_string_append_printf(line, measured ? "about %u:%02u remaining" : "%u:%02u so far", seconds / 60, seconds % 60);
    now.written = g_get_monotonic_time();
    if (!on_terminal()) {
        fprintf(stderr, "%s\n", line->str);
    } else if (g_strcmp0(now.drawn, line->str) != 0) {
        fprintf(stderr, "\r\033[K%s", line->str);
        g_free(now.drawn);
        now.drawn = g_strdup(line->str);
    }
}

static gpointer tick(gpointer unused G_GNUC_UNUSED)
{
    const gint64 period = on_terminal() ? REDRAW_MICROSECONDS : LOG_MICROSECONDS;

    g_mutex_lock(&now.lock);
    while (now.stage)
        if (!g_cond_wait_until(&now.ended, &now.lock, now.written + period) && now.stage &&
            g_get_monotonic_time() >= now.written + period)
            show();
    g_mutex_unlock(&now.lock);
    return NULL;
}

void progress_begin(const char *stage)
{
    now.stage = g_strdup(stage);
    now.done = now.total = 0;
    now.started = g_get_monotonic_time();
    now.written = now.written ? now.written : now.started;
    now.ticker = g_thread_new("progress", tick, NULL);
}

void progress_update(guint done, guint total, const char *unit)
{
    g_mutex_lock(&now.lock);

    const gboolean first = done && !now.done;
    now.done = done;
    now.total = total;
    now.unit = unit;
    now.updated = g_get_monotonic_time();
    if (first && on_terminal())
        show();
    g_mutex_unlock(&now.lock);
}

void progress_end(void)
{
    g_mutex_lock(&now.lock);
    g_clear_pointer(&now.stage, g_free);
    wipe();
    g_cond_signal(&now.ended);
    g_mutex_unlock(&now.lock);
    g_thread_join(now.ticker);
}

void progress_write(const char *line)
{
    g_mutex_lock(&now.lock);
    wipe();
    fprintf(stderr, "%s\n", line);
    now.written = g_get_monotonic_time();
    g_mutex_unlock(&now.lock);
}
