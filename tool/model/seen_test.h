/* How one enabled test or model behaves on one target, with the code as it stands. Its texts are interned. */
#pragma once
#include <glib.h>

/* The names in `conduct_names` are part of the JSON format. */
typedef enum {
    CONDUCT_PASSES,
    CONDUCT_FAILS,
    CONDUCT_COMES_AND_GOES,
    CONDUCT_FAILS_AFTER_ANOTHER, /* and passes by itself */
    CONDUCT_FAILS_ALONE,         /* and passes as the project runs it */
    CONDUCT_LACKS_BACKEND,       /* it fails, and its backend did not start */
} Conduct;

typedef struct {
    const char *test, *instance;               /* they differ where a test has several instances */
    const char *target, *suite, *runner, *sdk; /* each may be NULL in CI's results */
    const char *file;                          /* from the repository's root, or NULL */
    guint line;
    gboolean is_model; /* its suite lists no tests */
    Conduct conduct;
    guint failures, runs;
    gboolean died;      /* it crashed or hung */
    const char *detail; /* one line of its failure */
    const char *after;  /* the test that makes it fail, or NULL */
    /* Once `quarantine` has left it as it is: why, and what a person can do. */
    const char *why_left, *help;
} SeenTest;

GArray *seen_tests_new(void);
/* Whether it is red, and a workaround of its own would mend that. */
gboolean seen_test_is_treatable(const SeenTest *seen);
/* The same instance on the same target, or NULL. */
SeenTest *seen_tests_find(const GArray *all, const SeenTest *like);

extern const char *const conduct_names[];
