/* Builds a project as it builds itself, and runs its own test command: CTest, Meson, Bazel, or a build's `check`.
 *
 * Calling sequence: test_command_prepare on a workspace that has the sources; then test_command_run for each of its
 * passes, as often as is wanted. What fails goes into `results`, by the project's own names and by those that a test
 * framework prints. Of two results with one name, the worse stays. */
#pragma once
#include "tool/model/observation.h"
#include "tool/project/project.h"

typedef struct {
    Workspace *workspace;
    const ProjectCheck *check;
    const Project *project; /* NULL for a build with a `command` */
    GArray *results;        /* TestResult; borrowed */
    GPtrArray *passes;      /* each a list of commands that runs the tests once; none if there is nothing to run */
    double silence;         /* seconds without output after which it counts as hung */
} TestCommand;

/* `suites` bounds it to their programs, unless there are none. `is_built` says that the build's targets need not be
 * made again. It fails only if the sweep cannot go on: a build that does not compile is a result. */
TestCommand *test_command_prepare(Workspace *workspace, Config *config, const ProjectCheck *check,
                                  const GPtrArray *suites, gboolean is_built, GArray *results, GError **error);
gboolean test_command_run(const TestCommand *command, const GPtrArray *pass, GError **error);
void test_command_free(TestCommand *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestCommand, test_command_free)
