/* Runs a program in a process group of its own, within a deadline and with bounded memory.
 *
 * The run is over when the program itself exits, whatever its children or pipes do, and its group is then killed. */
#pragma once
#include "tool/base/error.h"

typedef struct HwProcess HwProcess;

struct HwProcess {
    const char *const *argv;
    char *const *env;       /* NULL for this process's own */
    const char *directory;  /* NULL for the current one */
    const char *input_file; /* standard input is this file, or `input`, or nothing */
    GBytes *input;
    gboolean lifeline;         /* keep the input open; closing it asks the program to stop */
    const GPtrArray *writable; /* the only paths under which it may write, or NULL */
    gint64 deadline;           /* monotonic microseconds, or 0 */
    GString *output;           /* takes standard output, unless there is `on_output` */
    gsize output_limit;        /* for hw_capture; 0 keeps everything */
    GString *errors;           /* takes standard error; if NULL, that goes with the output */
    /* May move `deadline`, or set `finished` when no more output is wanted. */
    void (*on_output)(HwProcess *process, const char *bytes, gsize length);
    gpointer data;
    gboolean finished;

    gboolean timed_out;
    int status; /* 128 plus the number for a signal */
};

/* FALSE if the program could not be started, or on an interrupt. */
gboolean hw_process_run(HwProcess *process, GError **error);

gint64 hw_deadline(double seconds);

/* Appends to `text`, and drops the middle when it grows past `limit`. NUL bytes become spaces. */
void hw_capture(GString *text, gsize limit, const char *bytes, gsize length);

/* The words as one POSIX shell command. */
char *hw_shell_words(const char *const *words);

/* The last line that is not blank. */
char *hw_last_line(const char *text);

/* Deletes a file or directory tree without following links. */
void hw_remove_tree(const char *path);
