/* What the readers of the formats share. Private to hw/results/. */
#pragma once
#include "hw/results/results.h"

/* One file on its way to cases. */
typedef struct {
    const char *origin;
    GPtrArray *cases;
} HwReading;

GPtrArray *hw_cases_new(void);
/* Adds a case that has passed. */
HwReportedCase *hw_case_add(const HwReading *reading, HwFormat format, const char *test, const char *instance);
/* Makes one line of `text` its detail. */
void hw_case_fail(HwReportedCase *reported, const char *text);
/* Sets its place unless it has one. `file` may be NULL or empty. */
void hw_case_place(HwReportedCase *reported, const char *file, guint line);
/* The same, from a text that begins with `file:line` or `file(line)`. */
void hw_case_place_at(HwReportedCase *reported, const char *text);

/* A copy of a log without colour codes, in any of the ways in which XML writers spell them. */
char *hw_log_plain(const char *log);
/* The line of a log that best tells a failure, or NULL if none speaks of one. */
char *hw_log_failure(const char *log);

/* An empty `name` stands for what went wrong outside the suite's tests. */
HwReportedCase *hw_gtest_case_add(const HwReading *reading, const char *suite, const char *name);
/* `failure` is its place on one line, then its message. */
void hw_gtest_case_fail(HwReportedCase *reported, const char *failure);
/* Adds the tests in the output of a program that failed. Returns whether one of them did. */
gboolean hw_gtest_read_log(const HwReading *reading, const char *program, const char *text);

/* Each takes valid UTF-8. */
gboolean hw_gtest_read_json(const HwReading *reading, const char *text, GError **error);
gboolean hw_junit_read(const HwReading *reading, const char *text, GError **error);
