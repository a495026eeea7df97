/* Makes a configured project's test programs into suites: one for each way in which a program is started. */
#pragma once
#include "tool/project/project.h"

typedef struct {
    const Unit *unit;
    GPtrArray *suites; /* HwSuite, which the configuration owns */
} Program;

GPtrArray *programs_new(void);

/* Chooses the programs that hold the project's files, and adds their suites and goals. The first `given` suites are
 * the user's: one that has a program's name or runs that program replaces its suites, and what it runs is built. */
gboolean suites_add(Project *project, guint given, GError **error);

/* After a build, fills in how each suite is started, and adds the goals that this needs. */
gboolean suites_complete(Project *project, GError **error);

/* Adds the goals that the project's own test command needs beside the default ones. */
gboolean suites_add_test_goals(Project *project, GPtrArray *goals, GError **error);
/* Fills in the tests that start the programs of these suites, which may be another build's, and adds their goals. */
gboolean suites_choose(Project *project, const GPtrArray *suites, GPtrArray *goals, const TestNames *names,
                       GError **error);
