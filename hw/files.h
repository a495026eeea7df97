/* The files that a target needs, and hashes of them. Private to hw/. */
#pragma once
#include "hw/transports/transport.h"

/* Adds "build/x" or "source/x" -> path on this machine, for the suite's program, `deploy` and, if asked, `data`.
 * It goes on past a pattern that matches nothing, and reports the first such. */
gboolean hw_files_collect(const HwDevice *device, const HwSuite *suite, gboolean with_data, GHashTable *files,
                          GError **error);

/* One line for each file, "hash name", sorted by name. Names are escaped as in a URI. */
char *hw_files_manifest(GHashTable *files);
