#include "tool/base/lock.h"

enum { PATIENT_MICROSECONDS = 100 };

void lock_soon(GMutex *mutex)
{
    if (g_mutex_trylock(mutex))
        return;
    for (const gint64 end = g_get_monotonic_time() + PATIENT_MICROSECONDS; g_get_monotonic_time() < end;)
        if (g_mutex_trylock(mutex))
            return;
    g_mutex_lock(mutex);
}
