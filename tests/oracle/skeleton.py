"""The fixed text of a generated project. @NAME@ stands for a part that is planted."""

MAKEFILE = """\
COMPILER = @COMPILER@
# A program says which system it was built for, and that has to fit its target's tags.
AS_TARGET_OS_ANDROID = -D__ANDROID__ -I.
AS_TARGET_OS_QNX = -D__QNX__
FLAGS = -std=c++17 -O0 -Wall -Wextra -Werror -MMD -D$(PLATFORM) $(AS_$(PLATFORM))
all: $(OUT)/unit $(OUT)/models
$(OUT)/unit: $(OUT)/conv_test.o $(OUT)/pool_test.o $(OUT)/sdk.o
\t$(COMPILER) -o $@ $^ -lgmock -lgtest_main -lgtest -pthread
$(OUT)/models: $(OUT)/models.o $(OUT)/sdk.o
\t$(COMPILER) -o $@ $^
$(OUT)/%_test.o: %_test.cc
\t$(COMPILER) $(FLAGS) $(TEST_FLAGS) -c -o $@ $<
$(OUT)/%.o: %.cc
\t$(COMPILER) $(FLAGS) -c -o $@ $<
-include $(wildcard $(OUT)/*.d)
"""

RULES = r"""version: 1
rules:
  - id: project/run-model
    description: A RunModel helper's default error is overridden.
    match: argument
    name: 'RunModel\d+'
    trigger: RunModel
    position: 2
    default: 0.004f
"""

SDK_HEADER = """\
#pragma once
// Runs an operation, and returns how far its result is off.
float Error(const char* operation);
float ReferenceError();
bool Exists(const char* operation);
bool WarmUp(const char* operation);
bool Poisoned(const char* operation);
bool Init();
bool HasNpu();
bool On(const char* platform);
// Ends the process, and says whether the error was small.
void Finish(float error);
struct Listener {
  virtual ~Listener() = default;
  virtual void Done() = 0;
};
// Calls the listener if the error is small.
void Notify(float error, Listener& listener);
"""

SDK = r"""// The code under test. It reads four variables:
//   SDK_COUNTERS  a directory where flaky operations count their calls; without it they fail every time
//   SDK_BREAK     OPERATION=ERROR gives one operation that error
//   SDK_MENDED    takes away the faults that call for a narrowing
//   SDK_TRACE     prints each operation that runs
#include "sdk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

namespace {

#if defined(TARGET_OS_ANDROID)
const int kPlatform = 1;
#elif defined(TARGET_OS_QNX)
const int kPlatform = 2;
#else
const int kPlatform = 4;
#endif

enum Fault { NONE, WRONG, CRASH, CRASH_AT_EXIT, EXIT, FLAKY, NEEDS_WARM_UP, POISONS, NEEDS_CACHE, MISSING };

struct Operation {
  const char* name;
  float error;
  Fault fault;
  int faulty_platforms;
  float faulty_error;
  int period;
  int keeper;
  float keeper_error;
  bool warm = false;
  bool poisoned = false;
};

Operation operations[] = {
@OPERATIONS@
};

Operation* Find(const char* name) {
  for (Operation& operation : operations)
    if (!strcmp(operation.name, name)) return &operation;
  return nullptr;
}

Fault FaultOf(const Operation& operation) { return operation.faulty_platforms & kPlatform ? operation.fault : NONE; }

// How often this has been called before with that directory and operation, in any process.
long Count(const char* directory, const Operation& operation) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%d-%d.count", directory, kPlatform, static_cast<int>(&operation - operations));
  FILE* file = fopen(path, "a");
  if (!file) abort();
  const long before = ftell(file);
  fputc('x', file);
  fclose(file);
  return before;
}

bool IsWrong(Operation& operation) {
  const char* counters = getenv("SDK_COUNTERS");
  switch (FaultOf(operation)) {
    case WRONG: return true;
    case CRASH: abort();
    case CRASH_AT_EXIT: atexit(abort); return false;
    case EXIT: exit(0);
    case FLAKY: return !counters || Count(counters, operation) % operation.period == operation.period - 1;
    case NEEDS_WARM_UP: return !operation.warm;
    case POISONS: operation.poisoned = true; return false;
    case NEEDS_CACHE: return Count(".", operation) == 0;
    default: return false;
  }
}

}  // namespace

float Error(const char* name) {
  if (getenv("SDK_TRACE")) dprintf(1, "\noperation %s\n", name);
  const char* broken = getenv("SDK_BREAK");
  const size_t length = strlen(name);
  if (broken && !strncmp(broken, name, length) && broken[length] == '=') return strtof(broken + length + 1, nullptr);
  Operation& operation = *Find(name);
  if (operation.keeper == kPlatform && !getenv("SDK_MENDED")) return operation.keeper_error;
  return IsWrong(operation) ? operation.faulty_error : operation.error;
}

float ReferenceError() { return 0; }
bool Exists(const char* name) { return Find(name) && FaultOf(*Find(name)) != MISSING; }
bool WarmUp(const char* name) { return Find(name)->warm = true; }
bool Poisoned(const char* name) { return Find(name)->poisoned; }
bool Init() { return true; }
bool HasNpu() { return kPlatform == 4; }
bool On(const char* platform) { return !strcmp(platform, kPlatform == 1 ? "android" : kPlatform == 2 ? "qnx" : "ios"); }

void Finish(float error) {
  fputs(error <= 0.004f ? "accurate\n" : "far off\n", stderr);
  _exit(1);
}

void Notify(float error, Listener& listener) {
  if (error <= 0.004f) listener.Done();
}
"""

CHECKS = """\
#pragma once
#include <gtest/gtest.h>

#include "sdk.h"

struct QDQTolerance {
  QDQTolerance() = default;
  constexpr explicit QDQTolerance(float share) : value(share) {}
  float value = 0.004f;
};

struct Row {
  const char* operation;
  QDQTolerance tolerance;
  bool wanted;
};

#define SKIP_IF(condition, reason) do { if (condition) GTEST_SKIP() << reason; } while (0)

using Types = testing::Types<int, char>;

inline bool HasDisabledName() { return testing::UnitTest::GetInstance()->current_test_info()->name()[0] == 'D'; }

@PLANTS@
"""

SKIP_MACRO = """\
#if defined({condition})
#define {name}(reason) GTEST_SKIP() << reason
#else
#define {name}(reason) do {{}} while (0)
#endif"""

FIRST_TESTS = """\
#include "checks.h"

TEST(Suite0, Starts) { EXPECT_TRUE(Init()); }

@PLANTS@
"""

LAST_TESTS = """\
#include <gmock/gmock.h>

#include "checks.h"

TEST(Suite0, StartsAgain) { EXPECT_TRUE(Init()); }

@PLANTS@
"""

MOCK = """\
struct MockListener : Listener {
  MOCK_METHOD(void, Done, (), (override));
};"""

MODELS = """\
// Usage: models PROVIDER NAME
#include <stdio.h>
#include <string.h>

#include <string_view>

#include "sdk.h"

struct Entry {
  const char* name;
  const char* reason;
};

struct List {
  const char* wanted;
  bool has_wanted = false;
  void insert(Entry entry) { has_wanted |= !strcmp(entry.name, wanted); }
};

static const char* qnn_disabled_tests[] = {
@ARRAY@
};

int main(int, char** argv) {
  const std::string_view provider_name = argv[1];
  List broken_tests{argv[2]};

@INSERTS@

  char operation[100];
  snprintf(operation, sizeof operation, "%s/%s", argv[2], argv[1]);
  bool excluded = broken_tests.has_wanted || !Exists(operation);
  for (const char* name : qnn_disabled_tests) excluded |= provider_name == "qnn" && !strcmp(name, argv[2]);
  if (excluded) return puts("ran 0 cases") < 0;
  const bool accurate = Error(operation) <= 0.004f;
  puts("ran 1 case");
  return accurate ? 0 : 1;
}
"""
