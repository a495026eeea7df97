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
    SIGN_SECTION,    /* a macro whose block is a run of the test by itself */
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

typedef enum { MARKER_TAG, MARKER_AFTER_TITLE, MARKER_AS_ARGUMENT } MarkerForm;

/* The tag or decorator that switches a test off. */
typedef struct {
    const char *text; /* NULL if there is none */
    MarkerForm form;
    const char *spellings;      /* a pattern that captures it in any other spelling */
    const char *takes_argument; /* the macros that take it as an argument, with spaces between */
    const char *macro;          /* which carries it before any other */
} OffMarker;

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

    /* For `quarantine`. */
    OffMarker marker;
    const char *skip; /* the statement that ends a test, with {reason} in it */
    /* The condition under which one instance runs, interned. `siblings` are the names of all. */
    const char *(*is_running)(const char *instance, const GPtrArray *siblings);
} Framework;

/* How a name that a removal changes is spelled elsewhere. Its texts are interned. */
typedef struct {
    const char *word;         /* without which a file has no such place */
    const char *old, *new;    /* a pattern, and what replaces it; `${1}` stands for a group */
    const char *unless_local; /* a pattern for a source that means something else by the word, or NULL */
    gboolean in_code_only;
} Rename;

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
