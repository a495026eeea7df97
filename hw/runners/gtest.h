/* What the two halves of GoogleTest's runner share: gtest.c asks for tests, and gtest_report.c reads the answer. */
#pragma once
#include "hw/runners/runner.h"
#include "tool/base/json.h"

#define GTEST_RANK_LINE "[ FAILED ON RANK ] " /* unskip's own: the rank and the instance follow */
#define GTEST_RUN_LINE "[ RUN      ] "
#define GTEST_OK_LINE "[       OK ] "
#define GTEST_FAILED_LINE "[  FAILED  ] "
#define GTEST_SKIPPED_LINE "[  SKIPPED ] "
#define GTEST_OUTSIDE "(outside its tests)" /* in place of a test's name */

/* Prefix/Suite.Name/3, Suite/0.Name and Prefix/Suite/0.Name are all instances of Suite.Name. */
char *hw_gtest_test_of(const char *instance);

/* NULL if the text is no JSON. `error` may be NULL. */
json_t *hw_gtest_parse_report(const char *report, json_error_t *error);
/* One line from a failure's text, which is its place on one line and then its message. */
char *hw_gtest_summarise(const char *failure);

void hw_gtest_read_listing(HwJob *job, const char *report);
void hw_gtest_read_results(HwJob *job, const char *report);
