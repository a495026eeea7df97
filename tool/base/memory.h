/* Tunes the use of memory for a short run that takes tens of megabytes. */
#pragma once

/* For the whole process; call it first. */
void memory_keep_freed(void);
/* For the calling thread's heap. It is only advice, which the kernel may not take. */
void memory_prefer_large_pages(void);
/* Unmaps the pages of large libraries that are only read; any that is needed again comes back by itself. For libclang
 * that takes milliseconds, which a spare thread can take off the process's exit. */
void memory_shed_libraries(void);
