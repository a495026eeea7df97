/* What is kept of a program's output, however much of it is dropped: the lines at which tests begin and end,
 * sanitizers' reports, signs that a backend did not start, and a little of each test's own. Private to hw/. */
#pragma once
#include "hw/hw.h"

enum { HW_LONGEST_KEPT_LINE = 16384 };

/* A line of a sanitizer's report has one of these. */
#define HW_UBSAN_SIGN "runtime error: "
#define HW_SANITIZER_SIGN "Sanitizer: "

/* The output from where one test begins to where it ends. */
typedef struct {
    GString *text; /* its beginning and end */
    char *sign;    /* the first line that says that a backend did not start, or NULL */
} HwSection;

typedef struct {
    HwJob *job;               /* gets the `sections` and the `stray_sign` */
    const char *const *marks; /* the runner's own, ended by NULL; may be NULL */
    const char *begins;       /* the mark at which a test begins, or NULL */
    const char *const *ends;  /* the texts at which it ends */
    GString *lines;           /* each from its mark on */

    HwSection *section; /* of the running test, or NULL */
    gsize pending;
    char line[HW_LONGEST_KEPT_LINE]; /* the end of the line that is being heard */
} HwKeptLines;

/* Takes the next piece of the output. */
void hw_kept_lines_hear(HwKeptLines *kept_lines, const char *bytes, gsize length);
/* Takes what the output ends with, if that is no whole line. */
void hw_kept_lines_end(HwKeptLines *kept_lines);

/* A line of `lines` that begins with this is a sanitizer's report. */
#define HW_SANITIZER_MARK "sanitizer: "
