/* Locking for the scan's threads. */
#pragma once
#include <glib.h>

/* g_mutex_lock for a mutex that is taken often and seldom held for long. It keeps trying for a moment first, since to
 * sleep and be woken takes longer than most of those waits. */
void lock_soon(GMutex *mutex);
