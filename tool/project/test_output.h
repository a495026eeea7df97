/* Reads what a project's own build and test command print, into TestResults. Of two with one name, the worse stays. */
#pragma once
#include "tool/model/observation.h"

void test_output_add(GArray *results, const char *name, Outcome outcome, const char *detail);
/* The tests that any build system names. If the command has failed, also those that a framework names as failed; those
 * are their own `instance_of`. If that leaves no failure, the result is that of CHECK_COMMAND. */
void test_output_read(const char *output, int status, GArray *results);
/* The log of a build that has failed: CHECK_BUILD, and each file that Ninja could not make. */
void test_output_read_build(const char *log, GArray *results);
