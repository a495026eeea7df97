/* Gives findings ids that survive moved lines, reformatting and a changed value. */
#pragma once
#include <glib.h>

/* Sets `content`, `fingerprint` and `id` on one file's findings, which are in source order. */
void identity_assign(const GPtrArray *findings);
