/* Files that tests leave in the workspace and the build directories. A later test could pass only thanks to them.
 *
 * What a build made is marked, and any other path is a leftover. The mark is a file, so that the next sweep can clear
 * up after one that was killed. */
#pragma once
#include "tool/project/workspace.h"

gboolean leftovers_mark(const Workspace *workspace, GError **error);

/* Deletes them, and tells whether there were any. Without a mark there are none. */
gboolean leftovers_remove(const Workspace *workspace);

/* Drops the mark, before anything but a test writes there. */
void leftovers_forget(const Workspace *workspace);
