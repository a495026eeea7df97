#include "tool/base/memory.h"

#include <glib.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum { KEPT_BYTES = 16 * 1024 * 1024 };

/* Token arrays come and go by the megabyte; keeping that memory saves faulting it in again and again. */
void memory_keep_freed(void)
{
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_TOP_PAD, KEPT_BYTES);
}

/* A block under the threshold comes from the top of the heap, which is what later calls hand out. */
void memory_prefer_large_pages(void)
{
    const gsize page = (gsize)getpagesize();
    const gsize size = KEPT_BYTES - 2 * page;
    g_autofree char *block = g_malloc(size);

    madvise(block - (guintptr)block % page, size, MADV_HUGEPAGE);
}
