/* The protocol that all remote transports share.
 *
 * A script goes to the device's shell on standard input, so no command line is split a second time or runs out of
 * room. The input then stays open as a lifeline: when it closes, for whatever reason, the script kills the test. The
 * answer is framed by markers with a random word in them:
 *
 *     WORD start   <the test's output>   WORD status N   <first file>   WORD next   <second file>   WORD end
 *
 * N is `missing` if there was no such program. Without the last marker the transport failed, whatever its status. */
#pragma once
#include "hw/transports/transport.h"

#define HW_MANIFEST_FILE "manifest"

typedef struct {
    const char *reader; /* the remote command that reads a script from its input */
    GBytes *(*run)(const HwCommand *command, const char *word);
    /* Makes `directory`, deletes `names` in it, and answers with all that it holds, its absolute path and its
     * manifest. */
    GBytes *(*inventory)(const char *directory, const GPtrArray *names, const char *word);
    /* The remote command that unpacks a tar archive from its input. */
    char *(*unpack)(const char *directory);
} HwShell;

extern const HwShell hw_shell_posix, hw_shell_windows;
const HwShell *hw_shell(const HwTarget *target);

/* What a device says of its directory. */
typedef struct {
    GString *files; /* one on each line, such as build/x */
    GString *absolute, *manifest;
} HwInventory;

HwInventory hw_inventory_new(void);
void hw_inventory_clear(HwInventory *inventory);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HwInventory, hw_inventory_clear)

gboolean hw_remote_inventory(const HwDevice *device, const char *directory, const GPtrArray *names,
                             const HwInventory *inventory, GError **error);

/* Takes the next piece of an answer; exposed for fuzzing. */
typedef struct {
    HwCommand *command;
    const char *word;
    enum { HW_BEFORE_START, HW_IN_OUTPUT, HW_IN_FIRST_FILE, HW_IN_SECOND_FILE, HW_AT_END } part;
    GString *pending;
    gboolean started_in_time;
} HwAnswer;

void hw_answer_hear(HwProcess *process, const char *bytes, gsize length);
