/* What the source side knows of a test framework. hw/runners/ knows how its programs are run, and a rule pack which
 * macros declare its tests. */
#pragma once
#include "tool/syntax/outline.h"

/* What a word means for the question whether a test checked anything. */
typedef enum {
    CHECK_NONE,
    CHECK_COUNTED,   /* an assertion that the framework's counter sees */
    CHECK_UNCOUNTED, /* one that has to be marked where it stands */
    CHECK_FAILURE,   /* it only reports a failure, so the condition around it is the assertion */
} Check;

typedef enum {
    SIGN_ASSERTS,    /* the text of a file that may assert */
    SIGN_DECLARES,   /* the text that makes a program with its header a test program */
    SIGN_WARNS,      /* a check that cannot fail, and that the counter hears all the same */
    SIGN_OWN_FOLDER, /* an included name that lies among its headers */
    SIGN_FUSED,      /* the name of a file that holds all of it */
    SIGN_OPTION,     /* the name of a build's option that may say where it is */
    SIGN_COUNT,
} Sign;

/* A directory that has all of these files is a copy of a framework. */
typedef struct {
    const char *files;     /* with spaces between */
    const char *directory; /* a pattern that its path has to match, or NULL */
} FrameworkCopy;

typedef struct {
    const char *runner; /* the name of its runner */
    const char *title;
    gboolean (*is_header)(const char *included);
    Check (*check_of)(const Source *source, Span word);
    gboolean takes_filters; /* those that the scan finds in scripts and build files are for its programs */

    /* All of these may be NULL. */
    const char *signs[SIGN_COUNT]; /* patterns */
    const FrameworkCopy *copies;   /* ended by NULL files */
    const char *before_header;     /* directives that the counter needs */
    gboolean (*is_own_source)(const char *path, const char *text, gsize length);
    const char *counter; /* an embedded file of C++, which follows the header and counts assertions */
    /* The C++ around a source's tests that lets settings rename them. */
    const char *(*renaming_start)(const Source *source);
    const char *renaming_end;
    gboolean (*is_off)(const char *name); /* whether a listed test or instance is disabled */
} Framework;

/* A copy of a framework names its authors within so many bytes. */
enum { FRAMEWORK_NOTICE_BYTES = 2000 };
enum { MOST_FRAMEWORKS = 32 }; /* a set of them fits a guint */

extern const Framework framework_gtest, framework_acl;
/* Ended by NULL. The Makefile makes this table from the files of this folder, with GoogleTest after most. */
extern const Framework *const frameworks[];

gboolean framework_finds(const Framework *framework, Sign sign, const char *text, gsize length);
/* The same for any framework. */
gboolean frameworks_find(Sign sign, const char *text, gsize length);

/* NULL if there is none. */
const Framework *framework_of_header(const char *included);
const Framework *framework_of_runner(const char *runner);

/* Whether a file belongs to a copy of some framework. */
gboolean frameworks_own(const char *path, const char *text, gsize length);

/* Whether a name that a suite's program lists is that of a disabled test. */
gboolean framework_is_off(const Framework *framework, const char *name);

/* A copy of a name as it is when its test is enabled. */
char *gtest_enabled_name(const char *name);

/* Whether the bytes seem to declare a test of this name, be it enabled, disabled or left to a macro. */
gboolean gtest_is_declared_in(const char *name, const char *text, gsize length);

/* Whether a test's suite is also a class, and whether its name is spelled again where the suite is registered. */
gboolean gtest_suite_is_class(const Source *source, const Test *test);
gboolean gtest_is_registered_by_name(const Source *source, const Test *test);

/* Whether it is an instantiation, or a test that needs one. */
gboolean gtest_is_parameterised(const Source *source, const Test *test);

/* Whether a member function runs for every test of its fixture. */
gboolean gtest_is_fixture_step(const Source *source, int name);
