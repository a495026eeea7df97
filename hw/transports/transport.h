/* A transport runs one command on one device of a target. Private to hw/. */
#pragma once
#include "hw/hw.h"
#include "hw/kept_lines.h"
#include "hw/process.h"
#include "hw/words.h"

typedef struct HwTransport HwTransport;

typedef struct {
    const HwTarget *target;
    const HwTransport *transport;
    const GPtrArray *suites;
    const HwDirectories *directories;
    const char *name; /* "" if the target names none */
    guint index;
    char *build; /* the build's directory on this machine */

    /* Where things are on the device, once it is prepared. */
    char *remote_build, *remote_source, *remote_scratch;
    char *sockets; /* a short directory for the transport's own use, or NULL */
    GMutex preparing;
    GMutex *fixtures; /* held from a set-up to its clean-up; shared by devices that work in the same directories */
    gboolean prepared_before; /* in this run; other slots may then be using files that their tests made */
    guint prepared;           /* the lab's generation whose files it has */
} HwDevice;

typedef struct {
    GPtrArray *argv, *env;
    const char *const *unset; /* variables not to inherit */
    const char *directory;    /* made if it is not there */
    const char *program;      /* has to exist, or NULL */
    const char *scratch;      /* made afresh before the run; holds `report`, `hits` and an empty `tmp` */
    GString *flags;           /* unless it is NULL or empty, it is written to `flags` there */
    gboolean confined;        /* on this machine, it runs in the sandbox */
    double timeout;
    const char *heartbeat; /* output that starts the timeout afresh, at most `heartbeats` times */
    guint heartbeats;
    gsize output_limit;

    GString *output, *report, *hits;
    HwKeptLines *kept_lines; /* may be NULL */
    gboolean missing, timed_out;
    gboolean cut_off; /* the device was lost after the command had started */
    int status;
    guint heartbeat_seen; /* bytes of it that the output ends with */
} HwCommand;

#define HW_REPORT_FILE "report"
#define HW_HITS_FILE "hits"
#define HW_FLAGS_FILE "flags"
#define HW_TMP_DIRECTORY "tmp"
enum { HW_FILE_LIMIT = 64 * 1024 * 1024 };

struct HwTransport {
    const char *name;
    const char *default_dir; /* NULL: the device sees this machine's files unless the target gives `dir` */
    guint start_timeout;
    gboolean needs_devices;
    /* Adds the words that run `command` through the device's shell. NULL for this machine. */
    void (*add_words)(const HwDevice *device, const char *command, GPtrArray *argv);
    /* Runs a command, where neither this machine nor a shell does. */
    gboolean (*run)(const HwDevice *device, HwCommand *command, GError **error);
    void (*connect)(HwDevice *device);
    void (*disconnect)(HwDevice *device);
};

extern const HwTransport hw_transport_local, hw_transport_ssh, hw_transport_adb, hw_transport_slurm, hw_transport_batch;
const HwTransport *hw_transport(const HwTarget *target);
gboolean hw_target_is_windows(const HwTarget *target);
/* Whether its devices see this machine's files, and get no copies. */
gboolean hw_target_runs_in_place(const HwTarget *target);
double hw_start_timeout(const HwTarget *target, const HwTransport *transport);

/* Takes a piece of the test's output, and moves the deadline on a heartbeat. */
void hw_command_hear(HwCommand *command, HwProcess *process, const char *bytes, gsize length);

/* FALSE means that the transport failed, and nothing is known about the test. */
gboolean hw_local_run(const HwDevice *device, HwCommand *command, GError **error);
gboolean hw_remote_run(const HwDevice *device, HwCommand *command, GError **error);
