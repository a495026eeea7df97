/* Linux's Landlock, by which a process without privileges limits where it may write. Private to hw/. */
#pragma once
#include <glib.h>

/* From now on, the calling thread and the processes that it starts can write under these paths only. A kernel without
 * Landlock limits nothing. */
void hw_landlock_enter(const GPtrArray *writable);
