/* What `doctor` says of backends, from one run of a whole program. */
#pragma once
#include "hw/hw.h"

/* Both are interned, and either may be NULL. */
typedef struct {
    const char *ran;  /* the groups of tests whose backend did the work, and the libraries that were loaded */
    const char *down; /* those of which most ran without it, and what shows that */
} BackendSummary;

BackendSummary backend_summary(const HwJob *whole);
