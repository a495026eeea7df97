/* A look: a sweep that changes nothing, and finds out how the enabled tests behave. `quarantine` is made of several.
 *
 * Each program runs whole, several times if that is quick. What fails there runs by itself, until it is clear whether
 * it always fails. What passes by itself is run after ever fewer other tests, to find the one that makes it fail.
 * Planning and reading are pure. */
#pragma once
#include "tool/model/seen_test.h"
#include "tool/project/workspace.h"
#include "tool/sweep/input.h"
#include "tool/sweep/record.h"

/* The change under which the ledger has a look's runs. */
#define LOOK_ID "look"

typedef enum {
    LOOK_AT_ALL,
    LOOK_TO_CONFIRM, /* the whole programs, the `tests` that are models, and then the project's own test command */
    LOOK_AT_SOME,    /* `tests` alone, each by itself */
    LOOK_AT_CHECKS,  /* the project's own test command alone */
} LookExtent;

typedef struct {
    LookExtent extent;
    const GArray *tests; /* SeenTest, or NULL */
    char *const *names;  /* that the user gave, and that may be models; or NULL */
} LookOrder;

typedef struct {
    LookOrder order;
    GHashTable *cases;      /* cell -> the names of its models */
    GHashTable *one_by_one; /* the cells whose tests the project starts each in a process of its own */
} Look;

/* prepare.c: adds what the build systems tell to `config`, and gives the input. */
SweepInput *look_prepare(Look *look, Workspace *workspace, Config *config, const GPtrArray *paths, GError **error);
void look_clear(Look *look);

/* plan.c: the next jobs; none when the look is done. */
GPtrArray *look_plan(const Look *look, const SweepInput *input, const Record *record);

/* conduct.c: adds a SeenTest for each instance that has passed or failed. Its `file` is as its program gives it. */
void look_read(const Look *look, const SweepInput *input, const Record *record, GArray *seen);
/* Why some program's tests could not be seen, or NULL. */
const char *look_trouble(const Look *look, const SweepInput *input, const Record *record);
/* Adds a SeenTest for each failure of the project's own test commands, and tells whether any has run. */
gboolean look_read_checks(const SweepInput *input, const Record *record, GArray *failed);
