/* The different ways in which a build system starts one test program.
 *
 * Launches that differ only in which tests they choose are one way, as when each test is registered by itself. Any
 * other difference, such as an argument that picks a backend, makes another: a test has to pass in all of them. */
#pragma once
#include "tool/project/survey.h"

typedef struct {
    const Launch *launch;  /* the first of them */
    guint position;        /* of the program among its words */
    GPtrArray *args, *env; /* less what chooses tests or asks for a report */
    GPtrArray *choice;     /* the arguments by which the first launch chooses tests */
    guint launches;
    double timeout;
} Way;

/* Sets each launch's `program` to the first test program among its words, and spells that word as the unit does. */
void ways_find_programs(const GPtrArray *launches, const GPtrArray *units);

/* The program's Ways. `*pending` is how many more there may be once it is built. */
GPtrArray *ways_of(const Unit *program, const GPtrArray *launches, guint *pending);

/* The way of one launch, whose program need not be a test program. */
Way *way_new(const Launch *launch);
void way_free(Way *way);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Way, way_free)

/* Whether its `choice` bounds a whole run as the project does. */
gboolean way_keeps_choice(const Way *way);
