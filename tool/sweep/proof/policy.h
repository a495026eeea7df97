/* How often a test has to run. The assessment and a bundle's plan both count by this. */
#pragma once
#include "tool/model/config.h"

enum {
    FAILURES_THAT_COUNT = 2, /* but a hang is not waited for again */
    SUSPECT_PASSES = 3000,   /* bound a suspect's failure rate below 0.1%, so it needs no more */
    MOST_DEATHS = 25,        /* a program is run as it stands without at most so many tests that end it */
};

static inline guint least_passes(const Config *config, gboolean suspect)
{
    return suspect ? MAX(config->repeats, config->flaky_repeats) : config->repeats;
}
