/* What the CMake module asks of CTest: the members of its BuildSystem that concern tests. */
#pragma once
#include "tool/project/systems/system.h"

/* How it would start each test of a configured project. It starts none. */
GPtrArray *ctest_list_tests(Project *project, gboolean built, GError **error);
char *ctest_add_trial_words(const Project *project, const Launch *launch, GPtrArray *words);
void ctest_add_test_commands(const Project *project, const ProjectCheck *check, const GPtrArray *names, guint jobs,
                             GPtrArray *commands);

/* cmake_presets.c */
void cmake_add_test_presets(const Project *project, GArray *found);
