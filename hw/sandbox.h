/* Keeps the tests on this machine from the user's files. A test that somebody switched off may do anything.
 *
 * Tests get a home, XDG directories and a temporary directory under `HwDirectories.sandbox`. Where the kernel has
 * Landlock, they can write only there, in the workspace, in /tmp, to devices, and to a target's `writable`. */
#pragma once
#include "hw/hw.h"

/* Makes the directory, and gives its path. It is a short one, since sockets are made in it. */
char *hw_sandbox_new(GError **error);
/* Empties it, and tells whether tests had left anything. */
gboolean hw_sandbox_renew(const HwDirectories *directories);
/* Points the variables of `env` into it, as g_environ_setenv does. */
char **hw_sandbox_environment(const HwDirectories *directories, char **env);
/* The paths under which a test with this environment may write. `target` may be NULL. */
GPtrArray *hw_sandbox_writable(const HwDirectories *directories, const HwTarget *target, char **env);
