/* How often a test has to run. The assessment and a bundle's plan both count by this. */
#pragma once
#include "tool/model/config.h"

enum {
    FAILURES_THAT_COUNT = 2, /* but a hang is not waited for again */
    USUAL_PASSES = 1000,     /* bound a failure rate below 0.3% */
    SUSPECT_PASSES = 3000,   /* and below 0.1% */
    MOST_DEATHS = 25,        /* a program is run as it stands without at most so many tests that end it */
};

/* A test has to pass `least` times. It goes on up to `most` while it has taken under `seconds`. */
typedef struct {
    guint least, most;
    double seconds;
} Repeats;

static inline Repeats repeats_for(const Config *config, gboolean suspect)
{
    const guint least = suspect ? MAX(config->repeats, config->flaky_repeats) : config->repeats;
    const double seconds = suspect ? MAX(config->repeat_seconds, config->flaky_seconds) : config->repeat_seconds;

    return (Repeats){least, seconds > 0 ? MAX(least, suspect ? SUSPECT_PASSES : USUAL_PASSES) : least, seconds};
}
