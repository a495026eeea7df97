/* What `doctor` says of backends, from one run of a whole program. */
#pragma once
#include "hw/hw.h"

/* Its texts are interned. */
typedef struct {
    const char *ran; /* the groups of tests whose backend did the work, and the libraries that were loaded; or NULL */
    GPtrArray *down; /* for each sign, the groups of which most ran without their backend; the caller's to free */
} BackendSummary;

BackendSummary backend_summary(const HwJob *whole);
