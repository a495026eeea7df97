#include "tool/base/memory.h"

#include <glib.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum { KEPT_BYTES = 16 * 1024 * 1024, LARGE_LIBRARY_BYTES = 8 * 1024 * 1024 };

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

static int shed_library(struct dl_phdr_info *library, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED void *unused)
{
    for (guint i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const guintptr start = library->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && segment->p_memsz > LARGE_LIBRARY_BYTES)
            madvise(GSIZE_TO_POINTER(start - start % (guintptr)getpagesize()), segment->p_memsz, MADV_DONTNEED);
    }
    return 0;
}

void memory_shed_libraries(void)
{
    dl_iterate_phdr(shed_library, NULL);
}
