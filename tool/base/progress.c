#include "tool/base/progress.h"

#include "tool/base/text.h"
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { REDRAW_MICROSECONDS = 100000, LOG_MICROSECONDS = 30 * G_USEC_PER_SEC, LONGEST_STAGE = 36, USUAL_COLUMNS = 80 };

enum { SLOW_MICROSECONDS = 5 * G_USEC_PER_SEC };

typedef struct {
    gconstpointer process;
    char *name;
    gint64 started;
} RunningTest;

static struct {
    GMutex lock;
    GCond ended;
    GThread *ticker;
    char *stage;    /* NULL between stages */
    char *test;     /* the one that began last, or NULL */
    GList *running; /* RunningTest, from the oldest on */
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

/* An estimate needs a tenth of the work behind it, and counts down. One that has run out was wrong, and gives way to
 * the time so far. */
static void add_time(GString *line)
{
    const gint64 present = g_get_monotonic_time();
    const gboolean measured = now.done && now.done <= now.total && now.done >= now.total / 10;
    const double estimate = measured ? (double)(now.updated - now.started) * (now.total - now.done) / now.done : 0;
    const double left = estimate - (double)(present - now.updated);
    const gboolean holds = measured && left > -G_USEC_PER_SEC;
    const guint seconds = (guint)((holds ? MAX(left, 0) : (double)(present - now.started)) / G_USEC_PER_SEC) + holds;

    g_string_append_printf(line, holds ? "about %u:%02u remaining" : "%u:%02u so far", seconds / 60, seconds % 60);
}

static void running_test_free(gpointer test)
{
    g_free(((RunningTest *)test)->name);
    g_free(test);
}

/* The test that the stage waits for, if one is slow, and else the latest. */
static void add_test(GString *line, glong columns)
{
    const RunningTest *oldest = now.running ? now.running->data : NULL;
    const gint64 waited = oldest ? g_get_monotonic_time() - oldest->started : 0;
    const gboolean is_slow = waited >= SLOW_MICROSECONDS;

    if (is_slow)
        g_string_append_printf(line, ", waiting %d s for", (int)(waited / G_USEC_PER_SEC));

    g_autofree char *name =
        text_line(is_slow ? oldest->name : now.test, on_terminal() ? MAX(columns - (glong)line->len - 6, 4) : G_MAXINT);
    g_string_append_printf(line, "%s %s", is_slow ? "" : ":", name);
}

/* The live line must not wrap. A stage that runs tests has been announced, and leaves its room to their names. */
static void show(void)
{
    struct winsize size = {0};
    const glong columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
    g_autofree char *stage = text_line(now.stage, on_terminal() ? LONGEST_STAGE : G_MAXINT);
    g_autoptr(GString) line = g_string_new("  ");

    if (!now.test || !on_terminal())
        g_string_append_printf(line, "%s: ", stage);
    if (now.test)
        g_string_append_printf(line, now.done < now.total ? "%u of %u tests, " : "%u tests, ", now.done + 1, now.total);
    else if (now.done && now.done <= now.total)
        g_string_append_printf(line, "%u%%, ", (guint)(100.0 * now.done / now.total));
    add_time(line);

    if (now.test)
        add_test(line, columns);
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

void progress_update(guint done, guint total)
{
    g_mutex_lock(&now.lock);

    const gboolean first = done && !now.done;
    now.done = done;
    now.total = total;
    now.updated = g_get_monotonic_time();
    if (first && on_terminal())
        show();
    g_mutex_unlock(&now.lock);
}

void progress_expect_tests(guint total)
{
    g_mutex_lock(&now.lock);
    now.total = total;
    g_mutex_unlock(&now.lock);
}

static void end_test(gconstpointer process)
{
    GList *link = now.running;

    while (link && ((const RunningTest *)link->data)->process != process)
        link = link->next;
    if (link)
        running_test_free(link->data);
    now.running = g_list_delete_link(now.running, link);
}

void progress_begin_test(gconstpointer process, const char *name)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&now.lock);
    const gboolean first = !now.test;

    end_test(process);
    if (!name)
        return;
    now.done += !first;
    g_free(now.test);
    now.test = g_strdup(name);
    now.updated = g_get_monotonic_time();
    now.running = g_list_append(now.running,
                                g_memdup2(&(RunningTest){process, g_strdup(name), now.updated}, sizeof(RunningTest)));
    if (first && on_terminal())
        show();
}

void progress_end(void)
{
    g_mutex_lock(&now.lock);
    g_clear_pointer(&now.stage, g_free);
    g_clear_pointer(&now.test, g_free);
    g_clear_list(&now.running, running_test_free);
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
