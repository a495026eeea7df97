#include "hw/transports/shell.h"

#include <string.h>

enum { LONGEST_MARKER = 80 };

const HwShell *hw_shell(const HwTarget *target)
{
    return hw_target_is_windows(target) ? &hw_shell_windows : &hw_shell_posix;
}

static void deliver(HwProcess *process, HwAnswer *answer, gsize length)
{
    HwCommand *command = answer->command;
    GString *file = answer->part == HW_IN_FIRST_FILE ? command->report : command->hits;

    if (answer->part == HW_IN_OUTPUT)
        hw_command_hear(command, process, answer->pending->str, length);
    else if (answer->part != HW_BEFORE_START && file->len < HW_FILE_LIMIT)
        g_string_append_len(file, answer->pending->str, (gssize)length);
    g_string_erase(answer->pending, 0, (gssize)length);
}

static void take_marker(HwProcess *process, HwAnswer *answer, const char *marker)
{
    if (answer->part == HW_BEFORE_START && g_str_equal(marker, "start")) {
        process->deadline = hw_deadline(answer->command->timeout);
        answer->started_in_time = !process->timed_out;
    } else if (answer->part == HW_IN_OUTPUT && g_str_has_prefix(marker, "status ")) {
        char *end = NULL;

        answer->command->missing = g_str_equal(marker, "status missing");
        answer->command->status = (int)g_ascii_strtoll(marker + strlen("status "), &end, 10);
        if (end == marker + strlen("status ") && !answer->command->missing)
            return;
        process->deadline = hw_deadline(MAX(answer->command->timeout, 60));
    } else if (answer->part == HW_IN_SECOND_FILE && g_str_equal(marker, "end")) {
        process->finished = TRUE;
    } else if (answer->part != HW_IN_FIRST_FILE || !g_str_equal(marker, "next")) {
        return;
    }
    answer->part++;
}

void hw_answer_hear(HwProcess *process, const char *bytes, gsize length)
{
    HwAnswer *answer = process->data;
    GString *pending = answer->pending;
    const gsize word_length = strlen(answer->word);

    g_string_append_len(pending, bytes, (gssize)length);
    for (const char *word; (word = memmem(pending->str, pending->len, answer->word, word_length));) {
        deliver(process, answer, (gsize)(word - pending->str));

        const char *end = memchr(pending->str, '\n', MIN(pending->len, LONGEST_MARKER));
        if (!end && pending->len < LONGEST_MARKER)
            return;

        const gsize line_length = end ? (gsize)(end - pending->str) + 1 : word_length;
        g_autofree char *marker = g_strndup(pending->str + word_length, line_length - word_length);
        g_string_erase(pending, 0, (gssize)line_length);
        take_marker(process, answer, g_strstrip(marker));
    }

    /* Hold back only what could be the beginning of a marker. */
    gsize held = MIN(pending->len, word_length - 1);
    while (held && memcmp(pending->str + pending->len - held, answer->word, held) != 0)
        held--;
    deliver(process, answer, pending->len - held);
}

static gboolean converse(const HwDevice *device, HwCommand *command, const char *word, GBytes *script, GError **error)
{
    g_autoptr(GPtrArray) argv = strings_new();
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    HwAnswer answer = {command, word, HW_BEFORE_START, pending, FALSE};

    device->transport->add_words(device, hw_shell(device->target)->reader, argv);

    HwProcess process = {.argv = hw_vector(argv),
                         .input = script,
                         .lifeline = TRUE,
                         .deadline = hw_deadline(hw_start_timeout(device->target, device->transport)),
                         .errors = errors,
                         .on_output = hw_answer_hear,
                         .data = &answer};
    if (!hw_process_run(&process, error))
        return FALSE;

    /* A job that leaves the queue just as its time there runs out is killed at once, and that is no hang. */
    const gboolean never_started = process.timed_out && !answer.started_in_time;
    command->timed_out = process.timed_out && !never_started;
    if (answer.part == HW_AT_END && !never_started)
        return TRUE;

    command->cut_off = answer.part != HW_BEFORE_START && !never_started;

    g_autofree char *line = hw_last_line(errors->str);
    const char *what = answer.part == HW_BEFORE_START ? "did not reach the device" : "lost the device in mid-run";
    return fail(error, STATUS_OUTSIDE_FAILED, "%s %s%s%s", process.argv[0],
                never_started ? "did not start the job in time" : what, *line ? ": " : "", line);
}

static char *random_word(void)
{
    return g_strdup_printf("unskip-%08x%08x", g_random_int(), g_random_int());
}

gboolean hw_remote_run(const HwDevice *device, HwCommand *command, GError **error)
{
    g_autofree char *word = random_word();
    g_autoptr(GBytes) script = hw_shell(device->target)->run(command, word);

    return converse(device, command, word, script, error);
}

HwInventory hw_inventory_new(void)
{
    return (HwInventory){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
}

void hw_inventory_clear(HwInventory *inventory)
{
    g_string_free(inventory->files, TRUE);
    g_string_free(inventory->absolute, TRUE);
    g_string_free(inventory->manifest, TRUE);
}

gboolean hw_remote_inventory(const HwDevice *device, const char *directory, const GPtrArray *names,
                             const HwInventory *inventory, GError **error)
{
    g_autofree char *word = random_word();
    g_autoptr(GBytes) script = hw_shell(device->target)->inventory(directory, names, word);
    HwCommand command = {.timeout = hw_start_timeout(device->target, device->transport),
                         .output_limit = HW_FILE_LIMIT,
                         .output = g_string_truncate(inventory->files, 0),
                         .report = g_string_truncate(inventory->absolute, 0),
                         .hits = g_string_truncate(inventory->manifest, 0)};

    if (!converse(device, &command, word, script, error))
        return FALSE;

    g_autofree char *line = hw_last_line(inventory->files->str);
    return command.status == 0 ||
           fail(error, STATUS_OUTSIDE_FAILED, "cannot use the directory %s: %s", directory, line);
}
