/* Follows a build's output as it comes: into the log, into the progress line, and with `-v` to the user. */
#pragma once
#include "hw/process.h"

/* As hw_process_run, for a process that has an `output`. Unless `silence` is 0, it is ended after so many seconds
 * without any. */
gboolean follow_process(HwProcess *process, const char *stage, gboolean verbose, double silence, GError **error);
