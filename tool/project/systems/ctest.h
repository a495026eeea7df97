/* Asks CTest how it would start each test of a configured CMake project. It starts none. */
#pragma once
#include "tool/project/systems/system.h"

GPtrArray *ctest_list_tests(Project *project, gboolean built, GError **error);
