/* Carries a cleanup's renames into the other places that spell the old names. */
#pragma once
#include "tool/git/commit.h"
#include "tool/kinds/kind.h"

/* The Renames of one file's SiteEdits, as far as they are removals and were not refused. */
GArray *renames_of(const GPtrArray *site_edits);

/* The files (NewFile) of a commit that may spell a disabled name: code, build files, scripts and lists, but no prose.
 * With a `root`, their bytes are those in that directory. */
GArray *renames_spellers(const Rules *rules, const Revision *revision, const char *root);

/* The bytes with the new names, or NULL if they have no old one. */
GBytes *renames_apply(const GArray *renames, const char *path, GBytes *bytes);
