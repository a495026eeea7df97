"""The code under test in the projects of `systems` and `upgrade`. It has no C++ headers, so it compiles at once."""
from .model import HUGE

HEADER = """\
#pragma once
// Runs an operation, and returns how far its result is off.
float Error(const char* operation);
bool HasCorpus();
void Reseed(long seed);
"""

SOURCE = r"""// A row of the table is an operation, its error, its fault, the error under that fault, and a period.
//   SDK_TABLE  a file with the table, in place of the one below
//   SDK_WORST  what may go wrong on another day or machine does
//   SDK_ONLY   only the operations with this number have their faults
//   SDK_TRACE  a file that gets the name of each operation that runs
#include "sdk.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

namespace {

char table[1 << 18] = R"(
@ROWS@
)";
bool marked[4096];

const char* Table() {
  static const bool loaded = [] {
    FILE* file = getenv("SDK_TABLE") ? fopen(getenv("SDK_TABLE"), "r") : nullptr;
    if (file) table[1 + fread(table + 1, 1, sizeof table - 2, file)] = 0;
    return file ? fclose(file) == 0 : !getenv("SDK_TABLE");
  }();
  if (!loaded) abort();
  return table;
}

bool Append(const char* path, const char* line) {
  FILE* file = fopen(path, "a");
  return file && fprintf(file, "%s\n", line) > 0 && fclose(file) == 0;
}

const char* Path(const char* directory, int number) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%d.left", directory ? directory : "/tmp", number);
  return path;
}

bool Unlucky(int period) {
  unsigned draw = 0;
  return getrandom(&draw, sizeof draw, 0) > 0 && draw % period == 0;
}

bool Collides(int number) {
  const int file = open(Path(".", number), O_CREAT | O_RDWR, 0600);
  const bool taken = flock(file, LOCK_EX | LOCK_NB) != 0;
  usleep(200000);
  close(file);
  return taken;
}

bool Dangles() {
  volatile char* block = static_cast<char*>(calloc(64, 1));
  free(const_cast<char*>(block));
  return block[40] == 1 && block[40] == 2;
}

bool InAnotherZone() {
  const time_t start = 0;
  return localtime(&start)->tm_hour != 0;
}

bool IsWrong(const char* fault, int number, int period) {
  const auto is = [fault](const char* name) { return !strcmp(fault, name); };
  if (is("NONE")) return false;
  if (is("CRASH")) abort();
  if (is("HANG")) sleep(60);
  if (is("ASSERT")) assert(period < 0);
  if (is("LEAKS")) fputs("LEAK: 1 block\n", stderr);
  if (is("MARKS")) marked[number] = true;
  if (is("WRITES")) Append(Path(".", number), "");
  if (is("SAVES")) Append(Path(getenv("TMPDIR"), number), "");
  if (is("WIPES")) unlink(Path(getenv("HOME"), 0));
  if (is("REWRITES")) Append(SOURCE_DIR "/tests/golden.txt", "new");
#ifdef NDEBUG
  if (is("NDEBUG")) return true;
#endif
#ifdef WIDE_INDEX
  if (is("WIDE")) return true;
#endif
#ifdef __clang__
  if (is("CLANG")) return true;
#else
  if (is("GCC")) return true;
#endif
  return is("WRONG") ||
         (is("FLAKY") && (getenv("SDK_WORST") || Unlucky(period))) ||
         (is("BYSTANDER") && !getenv("SDK_WORST") && Unlucky(period)) ||
         (is("ELSEWHERE") && getenv("SDK_WORST")) ||
         (is("STRICT") && getenv("SDK_STRICT")) ||
         (is("LEGACY") && getenv("SDK_LEGACY")) ||
         (is("PERTURBED") && getenv("MALLOC_PERTURB_")) ||
         (is("NEEDS_DATA") && !getenv("SDK_DATA")) ||
         (is("NEEDS_DATABASE") && !getenv("SDK_DATABASE")) ||
         (is("NEEDS_MARK") && !marked[number]) ||
         (is("FEARS_MARK") && marked[number]) ||
         (is("READS") && access(Path(".", number), F_OK) != 0) ||
         (is("FEARS_FILE") && access(Path(".", number), F_OK) == 0) ||
         (is("LOADS") && access(Path(getenv("TMPDIR"), number), F_OK) != 0) ||
         (is("LOCKS") && Collides(number)) ||
         (is("DANGLES") && Dangles()) ||
         (is("ZONE") && InAnotherZone());
}

}  // namespace

float Error(const char* name) {
  char key[64], fault[32];
  float error = 0, faulty_error = 0;
  int period = 0;
  snprintf(key, sizeof key, "\n%s ", name);
  const char* row = strstr(Table(), key);
  if (!row || sscanf(row + strlen(key), "%f %31s %f %d", &error, fault, &faulty_error, &period) != 4) abort();
  if (getenv("SDK_TRACE")) Append(getenv("SDK_TRACE"), name);
  const int number = atoi(strpbrk(name, "0123456789"));
  if (getenv("SDK_ONLY") && atoi(getenv("SDK_ONLY")) != number) return error;
  return IsWrong(fault, number, period) ? faulty_error : error;
}

bool HasCorpus() { return getenv("SDK_WORST"); }
void Reseed(long) {}
"""

# The file in the user's home that the fault WIPES deletes.
PRECIOUS = "0.left"


def row(operation, faulty):
    fault, error = (operation.fault, operation.faulty_error) if faulty else ("NONE", HUGE)
    return f"{operation.name} {operation.error:.6f} {fault} {error:.6f} {operation.period}"


def sources(rows=()):
    return {"sdk.h": HEADER, "sdk.cc": SOURCE.replace("@ROWS@", "\n".join(rows))}
