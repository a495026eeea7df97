#include "hw/watchdog.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_GROUPS = 4096, GRACE_MICROSECONDS = 200000, NAP_MICROSECONDS = 20000 };

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interrupted;
static int line = -1;
static pid_t watcher;

static void on_signal(G_GNUC_UNUSED int number)
{
    interrupted = 1;
}

static void handle_signals(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};

    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, NULL);
}

/* Reads group ids, negative when gone, until the other end closes, and then ends the groups that are left. */
static G_GNUC_NORETURN void watch(int input)
{
    static pid_t groups[MOST_GROUPS];
    guint count = 0;

    setsid();
    for (int standard = 0; standard < 3; standard++)
        close(standard);
    for (pid_t group = 0; recv(input, &group, sizeof group, MSG_WAITALL) == sizeof group;) {
        if (group > 0 && count < MOST_GROUPS)
            groups[count++] = group;
        for (guint i = 0; i < count; i++)
            if (groups[i] == -group)
                groups[i] = groups[--count];
    }
    for (guint i = 0; i < count; i++)
        kill(-groups[i], SIGTERM);
    if (count)
        usleep(GRACE_MICROSECONDS);
    for (guint i = 0; i < count; i++)
        kill(-groups[i], SIGKILL);
    _exit(0);
}

void hw_watchdog_start(void)
{
    int ends[2];

    handle_signals(on_signal);
    if (line >= 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    watcher = fork();
    if (watcher == 0) {
        close(ends[1]);
        watch(ends[0]);
    }
    close(ends[0]);
    line = ends[1];
}

void hw_watchdog_stop(void)
{
    if (line >= 0)
        close(line);
    if (line >= 0 && watcher > 0)
        waitpid(watcher, NULL, 0);
    line = -1;
    handle_signals(SIG_DFL);
}

gboolean hw_interrupted(void)
{
    return interrupted;
}

void hw_watchdog_watch(pid_t group)
{
    if (line >= 0)
        send(line, &group, sizeof group, MSG_NOSIGNAL);
}

void hw_watchdog_forget(pid_t group)
{
    hw_watchdog_watch(-group);
}

gboolean hw_sleep(double seconds)
{
    const gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);

    while (!interrupted && g_get_monotonic_time() < end)
        g_usleep(NAP_MICROSECONDS);
    return !interrupted;
}
