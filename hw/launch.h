/* What stands around a suite's program: its launcher, the ranks of MPI, and its fixtures. Private to hw/.
 *
 * Fixtures are set up for each process and cleaned up after it, so a run never counts on what an earlier one left. The
 * set-up is part of the test's own command: a server that it starts lives exactly as long as the test. */
#pragma once
#include "hw/transports/transport.h"

/* In all of these, `values` is as for hw_expand. */

/* Adds the words that come before the program. */
void hw_launch_add_words(const HwDevice *device, const HwSuite *suite, const char *const *values, GPtrArray *argv);

/* Adds words that keep the device's processors busy for as long as the rest of the command runs. */
void hw_launch_add_load(GPtrArray *argv);
/* Takes out of such words what a person who runs them again has no use for. */
void hw_launch_simplify(const HwSuite *suite, GPtrArray *argv);

/* The directory that a `workdir` names. */
char *hw_launch_directory(const char *workdir, const char *const *values);

/* The shell script that runs the suite's clean-up, or NULL if it has none. */
char *hw_launch_clean_up(const HwDevice *device, const HwSuite *suite, const char *const *values);

/* What a set-up said as it failed, or NULL if the program got to run. */
char *hw_launch_failure(const HwCommand *command);

gboolean hw_suite_has_fixtures(const HwSuite *suite);

/* All the suite's steps as one text, for a fingerprint. */
char *hw_launch_steps_text(const HwSuite *suite);
