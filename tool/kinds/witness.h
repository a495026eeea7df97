/* Probes that show whether a passing test checked anything. */
#pragma once
#include "tool/syntax/edits.h"

/* Marks the start of the test's body, and the statements that count as its checks. `space` is the probes' namespace. */
void witness_test(Edits *edits, const Source *source, const Rules *rules, const Test *test, const char *space);

/* Marks every death test, and the statement that its child process has to reach. */
void witness_death_tests(Edits *edits, const Source *source, const Rules *rules, const char *space);
