/* Runs tests on this machine, directly or under a wrapper such as qemu or valgrind. */
#include "hw/sandbox.h"
#include "hw/transports/transport.h"
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 32 };

const HwTransport hw_transport_local = {.name = "local"};

static void hear(HwProcess *process, const char *bytes, gsize length)
{
    hw_command_hear(process->data, process, bytes, length);
}

static void take_file(const char *directory, const char *name, GString *text)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    char bytes[65536];

    for (gsize length; file && text->len < HW_FILE_LIMIT && (length = fread(bytes, 1, sizeof bytes, file));)
        g_string_append_len(text, bytes, (gssize)length);
    if (file)
        fclose(file);
}

/* The two directories that each run needs stay if the last run left them as they were made: to remove a directory and
 * make it again can take as long as a short test. */
static int clear_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    const gboolean needed = !place->level || (place->level == 1 && g_str_equal(path + place->base, HW_TMP_DIRECTORY));

    if (!needed || type != FTW_DP || (status->st_mode & ALLPERMS) != S_IRWXU)
        remove(path);
    return 0;
}

gboolean hw_local_run(const HwDevice *device, HwCommand *command, GError **error)
{
    g_auto(GStrv) env = g_get_environ();
    g_autofree char *tmp = g_build_filename(command->scratch, HW_TMP_DIRECTORY, NULL);
    g_autofree char *flags = g_build_filename(command->scratch, HW_FLAGS_FILE, NULL);

    if (command->confined)
        env = hw_sandbox_environment(device->directories, env);
    for (const char *const *name = command->unset; name && *name; name++)
        env = g_environ_unsetenv(env, *name);
    EACH (const char, pair, command->env) {
        g_autofree char *name = g_strndup(pair, strcspn(pair, "="));

        env = g_environ_setenv(env, name, pair + strlen(name) + 1, TRUE);
    }
    nftw(command->scratch, clear_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    if (g_mkdir_with_parents(tmp, S_IRWXU) != 0)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", tmp, g_strerror(errno));
    if (g_mkdir_with_parents(command->directory, 0777) != 0)
        return fail(error, STATUS_OUTSIDE_FAILED, "%s: %s", command->directory, g_strerror(errno));
    if (command->flags && command->flags->len && !g_file_set_contents(flags, command->flags->str, -1, error))
        return FALSE;
    command->missing = command->program && access(command->program, F_OK) != 0;
    if (command->missing)
        return TRUE;

    g_autoptr(GPtrArray) writable = hw_sandbox_writable(device->directories, device->target, env);

    /* Bazel's runfiles lie outside the build's directory, behind a link. */
    hw_add_words(writable, command->directory, NULL);

    HwProcess process = {.argv = hw_vector(command->argv),
                         .env = env,
                         .directory = command->directory,
                         .writable = command->confined ? writable : NULL,
                         .deadline = hw_deadline(command->timeout),
                         .on_output = hear,
                         .data = command};
    if (!hw_process_run(&process, error))
        return FALSE;
    command->timed_out = process.timed_out;
    command->status = process.status;
    take_file(command->scratch, HW_REPORT_FILE, command->report);
    take_file(command->scratch, HW_HITS_FILE, command->hits);
    return TRUE;
}
