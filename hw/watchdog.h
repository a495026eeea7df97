/* Makes sure that no child process outlives this one.
 *
 * Between hw_watchdog_start and hw_watchdog_stop, SIGINT, SIGTERM and SIGHUP only set a flag, on which running
 * processes are ended and callers unwind. For SIGKILL there is a watcher process that ends them instead. The watcher
 * holds the descriptors open at the start, so a lock taken before it lasts until the children are gone. */
#pragma once
#include <glib.h>
#include <sys/types.h>

/* Call it while no other thread runs. */
void hw_watchdog_start(void);
void hw_watchdog_stop(void);

gboolean hw_interrupted(void);

/* Tells the watcher that a process group began, or that it is gone. */
void hw_watchdog_watch(pid_t group);
void hw_watchdog_forget(pid_t group);

/* Sleeps, but returns FALSE at once on an interrupt. */
gboolean hw_sleep(double seconds);
