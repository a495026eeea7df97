/* Reads the result files that a project's CI keeps: GoogleTest's XML and JSON, and JUnit XML.
 *
 *     g_autoptr(GPtrArray) cases = hw_results_read("artifacts", error);
 *
 * A file may be in UTF-8, UTF-16 or UTF-32, or in the encoding that it declares. Other bytes count as Windows-1252.
 * An error has STATUS_BAD_INPUT, and names the file and the cause. A damaged file gives no cases at all. */
#pragma once
#include "hw/hw.h"

enum { HW_RESULTS_MOST_BYTES = 64 * 1024 * 1024 };

/* Whose name a case has. */
typedef enum {
    HW_FORMAT_GTEST, /* also a test that is read from a program's output in another format */
    HW_FORMAT_CATCH2,
    HW_FORMAT_DOCTEST,
    HW_FORMAT_BOOST,
    HW_FORMAT_CTEST,
    HW_FORMAT_MESON,
    HW_FORMAT_BAZEL,
    HW_FORMAT_JUNIT, /* by any other writer */
} HwFormat;

/* All texts but `origin` are valid UTF-8. A test may have many cases: instances, sections, shards and attempts. */
typedef struct {
    HwFormat format;
    char *origin;   /* the result file */
    char *test;     /* as its runner lists it, or CTest's or Meson's name, or Bazel's label */
    char *instance; /* as `test`, or Prefix/Suite.Name/3, or with its sections, as in test/section */
    char *program;  /* the test of CTest, Meson or Bazel in whose output it stands, or NULL */
    char *file;     /* of the test if that is given, or else of its first failure, which may be in a helper; or NULL */
    guint line;     /* or 0 */
    HwOutcome outcome; /* HW_PASSED, HW_FAILED, or HW_SKIPPED for all that did not run or were forgiven */
    char *detail;      /* of a failure, one printable line that is never empty; else NULL */
} HwReportedCase;

/* The HwReportedCases of a file, or of all result files under a directory, in the order of their names. Other files
 * are passed over in a directory, and so are links to directories. It is an error if there is no result file. */
GPtrArray *hw_results_read(const char *path, GError **error);

/* The same for the bytes of a file of that name. */
GPtrArray *hw_results_parse(const char *name, GBytes *bytes, GError **error);
