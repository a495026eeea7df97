/* The lines of a test's output that are kept however much of it is dropped: where tests begin and end, and
 * sanitizers' reports. Private to hw/. */
#pragma once
#include <glib.h>

enum { HW_LONGEST_LANDMARK = 16384 };

typedef struct {
    const char *const *marks; /* the runner's own, ended by NULL; may be NULL */
    GString *lines;           /* each from its mark on */
    gsize pending;
    char line[HW_LONGEST_LANDMARK]; /* the end of the line that is being heard */
} HwLandmarks;

/* Takes the next piece of the output. */
void hw_landmarks_hear(HwLandmarks *landmarks, const char *bytes, gsize length);

/* A line of `lines` that begins with this is a sanitizer's report. */
#define HW_SANITIZER_MARK "sanitizer: "
