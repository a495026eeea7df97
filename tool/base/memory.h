/* Tunes the C library's allocator for a short run that takes tens of megabytes. */
#pragma once

/* For the whole process; call it first. */
void memory_keep_freed(void);
/* For the calling thread's heap. It is only advice, which the kernel may not take. */
void memory_prefer_large_pages(void);
