/* Which repository, commit and day a report shows. */
#pragma once
#include "tool/cli/cli.h"

/* The commit is the one that was swept, or else HEAD. */
Provenance provenance_of(const Cli *cli, const GPtrArray *decisions);
void provenance_clear(Provenance *provenance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Provenance, provenance_clear)
