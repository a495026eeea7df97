/* What tests leave in the workspace and the build directories. A later test could pass, or fail, only because of it.
 *
 * What a build made is marked with its size and time, and any other path is a leftover. The mark is a file, so that the
 * next sweep can clear up after one that was killed. */
#pragma once
#include "tool/project/workspace.h"

/* Tests may run from here on. Until the mark is dropped, links to the sources stand beside the build directories. */
gboolean leftovers_mark(const Workspace *workspace, GError **error);
/* Deletes them, and tells whether there were any. Without a mark there are none. Marked files that tests have written
 * to or deleted go into the workspace's `written` and `spoiled`. */
gboolean leftovers_remove(const Workspace *workspace);
/* Drops the mark, before anything but a test writes there. */
void leftovers_forget(const Workspace *workspace);
