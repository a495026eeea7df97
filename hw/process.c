#include "hw/process.h"

#include "hw/landlock.h"
#include "hw/watchdog.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT, ERRORS, INPUT, CHANNELS };
enum { CHUNK = 65536, ERRORS_LIMIT = 16384, POLL_MILLISECONDS = 50, MOST_FINAL_READS = 64, MOST_FINAL_NAPS = 6 };

static const double STOP_GRACE = 5; /* seconds for a remote program to answer its closed lifeline */
static const double TERM_GRACE = 1;

typedef struct {
    HwProcess *process;
    pid_t pid;
    struct pollfd channels[CHANNELS];
    gsize sent;
} Child;

gint64 hw_deadline(double seconds)
{
    return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

void hw_capture(GString *text, gsize limit, const char *bytes, gsize length)
{
    static const char gap[] = "\n[...]\n";
    const gsize start = text->len;

    g_string_append_len(text, bytes, (gssize)length);
    for (char *at = text->str + start, *end = text->str + text->len; limit && at < end; at++)
        *at = *at ? *at : ' ';
    if (limit && text->len > limit) {
        g_string_erase(text, (gssize)limit / 4, (gssize)(text->len - limit / 2));
        g_string_insert(text, (gssize)limit / 4, gap);
    }
}

static void close_channel(Child *child, int channel)
{
    if (child->channels[channel].fd >= 0)
        close(child->channels[channel].fd);
    child->channels[channel].fd = -1;
}

static gboolean start(Child *child, GError **error)
{
    const HwProcess *process = child->process;
    int ends[CHANNELS][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    int failure = 0;

    /* The input is a socket because writing to one can be told not to raise SIGPIPE. */
    if (pipe2(ends[OUTPUT], O_CLOEXEC) != 0 || (process->errors && pipe2(ends[ERRORS], O_CLOEXEC) != 0) ||
        (process->input && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends[INPUT]) != 0))
        failure = errno;
    posix_spawn_file_actions_init(&actions);
    if (process->input)
        posix_spawn_file_actions_adddup2(&actions, ends[INPUT][1], STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO,
                                         process->input_file ? process->input_file : "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[OUTPUT][1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[process->errors ? ERRORS : OUTPUT][1], STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (process->directory)
        posix_spawn_file_actions_addchdir_np(&actions, process->directory);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    if (!failure)
        failure = posix_spawnp(&child->pid, process->argv[0], &actions, &attributes, (char *const *)process->argv,
                               process->env ? process->env : environ);
    if (!failure)
        hw_watchdog_watch(child->pid);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);

    for (int channel = 0; channel < CHANNELS; channel++) {
        child->channels[channel] = (struct pollfd){ends[channel][0], channel == INPUT ? POLLOUT : POLLIN, 0};
        if (ends[channel][0] < 0)
            continue;
        close(ends[channel][1]);
        fcntl(ends[channel][0], F_SETFL, O_NONBLOCK);
        if (failure)
            close_channel(child, channel);
    }
    return !failure || fail(error, STATUS_OUTSIDE_FAILED, "cannot start %s: %s", process->argv[0], g_strerror(failure));
}

static gboolean receive(Child *child, int channel)
{
    HwProcess *process = child->process;
    char bytes[CHUNK];
    const ssize_t length = child->channels[channel].fd < 0 ? 0 : read(child->channels[channel].fd, bytes, sizeof bytes);

    if (length == 0)
        close_channel(child, channel);
    else if (length > 0 && channel == ERRORS)
        hw_capture(process->errors, ERRORS_LIMIT, bytes, (gsize)length);
    else if (length > 0 && process->on_output)
        process->on_output(process, bytes, (gsize)length);
    else if (length > 0 && process->output)
        hw_capture(process->output, process->output_limit, bytes, (gsize)length);
    return length > 0;
}

static void feed(Child *child)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(child->process->input, &size);
    const ssize_t sent =
        size ? send(child->channels[INPUT].fd, bytes + child->sent, size - child->sent, MSG_NOSIGNAL) : 0;

    child->sent += (gsize)MAX(sent, 0);
    if (child->sent == size)
        child->channels[INPUT].events = 0;
    if ((sent < 0 && errno != EAGAIN) || (child->sent == size && !child->process->lifeline) ||
        child->channels[INPUT].revents & (POLLHUP | POLLERR))
        close_channel(child, INPUT);
}

/* It stays a zombie, so that its group's id cannot be given to another process before we kill the group. */
static gboolean has_exited(const Child *child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Moves data until the child exits (TRUE), or until `*deadline`, or with `attentive` until there is cause to stop. */
static gboolean pump(Child *child, const gint64 *deadline, gboolean attentive)
{
    for (gulong nap = 50; !has_exited(child);) {
        if ((*deadline && g_get_monotonic_time() >= *deadline) ||
            (attentive && (hw_interrupted() || child->process->finished)))
            return FALSE;
        if (child->channels[OUTPUT].fd < 0 && nap < POLL_MILLISECONDS * 1000UL) {
            g_usleep(nap); /* a closed output nearly always means that the exit is a moment away */
            nap += nap / 2;
        } else if (poll(child->channels, CHANNELS, POLL_MILLISECONDS) <= 0) {
            continue;
        }
        receive(child, OUTPUT);
        receive(child, ERRORS);
        if (child->channels[INPUT].fd >= 0 && child->channels[INPUT].revents)
            feed(child);
    }
    return TRUE;
}

static void stop(Child *child)
{
    gint64 deadline = hw_deadline(STOP_GRACE);

    close_channel(child, INPUT);
    if (child->process->lifeline && pump(child, &deadline, FALSE))
        return;
    if (child->process->lifeline || hw_interrupted()) {
        kill(-child->pid, SIGTERM); /* lets make delete a half-written file, and srun cancel its job */
        deadline = hw_deadline(TERM_GRACE);
        pump(child, &deadline, FALSE);
    }
}

static gboolean run(HwProcess *process, GError **error)
{
    Child child = {.process = process};
    int status = 0;

    if (hw_interrupted())
        return fail(error, STATUS_INTERRUPTED, "interrupted");
    if (!start(&child, error))
        return FALSE;
    if (!pump(&child, &process->deadline, TRUE)) {
        process->timed_out = !process->finished && !hw_interrupted();
        stop(&child);
    }
    kill(-child.pid, SIGKILL);
    hw_watchdog_forget(child.pid);
    waitpid(child.pid, &status, 0);
    /* We are about to exit, and whoever interrupted us should find the group gone. */
    for (int naps = 0; hw_interrupted() && naps < MOST_FINAL_NAPS && kill(-child.pid, 0) == 0; naps++)
        g_usleep(POLL_MILLISECONDS * 1000UL);
    for (int channel = 0; channel < CHANNELS; channel++) {
        for (int reads = 0; channel != INPUT && reads < MOST_FINAL_READS && receive(&child, channel); reads++)
            continue;
        close_channel(&child, channel);
    }
    process->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
}

/* Gives the error, or NULL. */
static gpointer run_confined(gpointer process)
{
    GError *error = NULL;

    hw_landlock_enter(((const HwProcess *)process)->writable);
    run(process, &error);
    return error;
}

gboolean hw_process_run(HwProcess *process, GError **error)
{
    if (!process->writable)
        return run(process, error);

    /* Landlock cannot be left, so it takes a thread of its own. */
    GError *failure = g_thread_join(g_thread_new("confined", run_confined, process));

    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

char *hw_shell_words(const char *const *words)
{
    GString *command = g_string_new(NULL);

    for (; *words; words++) {
        const gboolean plain =
            **words && !(*words)[strspn(*words, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:,@=")];
        g_autofree char *quoted =
            plain && (command->len || !strchr(*words, '=')) ? g_strdup(*words) : g_shell_quote(*words);

        g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
    }
    return g_string_free(command, FALSE);
}

char *hw_last_line(const char *text)
{
    g_autofree char *copy = g_strchomp(g_strdup(text));
    const char *last = strrchr(copy, '\n');

    return g_strchug(g_strdup(last ? last + 1 : copy));
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

/* A test may leave a directory that its owner cannot write to or read. */
static int open_up(const char *path, const struct stat *status, int type, G_GNUC_UNUSED struct FTW *place)
{
    if ((type == FTW_D || type == FTW_DNR) && (status->st_mode & S_IRWXU) != S_IRWXU && chmod(path, S_IRWXU) == 0 &&
        type == FTW_DNR)
        nftw(path, open_up, 32, FTW_PHYS);
    return 0;
}

void hw_remove_tree(const char *path)
{
    nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS);
    /* These find nothing, unless a directory was locked. */
    nftw(path, open_up, 32, FTW_PHYS);
    nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS);
}
