/* The different ways in which a build system starts one test program, each of which is an invocation.
 *
 * Launches that differ only in which tests they choose are one invocation, as when each test is registered by itself.
 * Any other difference, such as an argument that picks a backend, makes another: a test has to pass in all of them. */
#pragma once
#include "tool/project/build_info.h"

typedef struct {
    const Launch *launch;  /* the first of them */
    guint position;        /* of the program among its words */
    GPtrArray *subcommand; /* its first arguments, where its framework would take them for the name of a test */
    GPtrArray *args, *env; /* less what chooses tests or asks for a report */
    GPtrArray *choice;     /* the arguments by which the first launch chooses tests */
    guint launches;
    double timeout;
    gboolean has_siblings; /* the program is also started in another way */
} Invocation;

/* Sets each launch's `program` to the first test program among its words, and spells that word as the unit does. */
void invocations_find_programs(const GPtrArray *launches, const GPtrArray *units);

/* The program's Invocations. `*pending` is how many more there may be once it is built. */
GPtrArray *invocations_of(const Unit *program, const GPtrArray *launches, guint *pending);

/* Whether its `choice` bounds a whole run as the project does. */
gboolean invocation_keeps_choice(const Invocation *invocation);
