/* Puts rewritten files into the working tree, with their owners and modes as they were. */
#pragma once
#include "tool/git/commit.h"

/* All files (NewFile) are written beside their originals before the first is replaced, so a full disk changes none. */
gboolean files_replace(const char *root, const GArray *files, GError **error);
