/* Which of the repository's files each program holds: its sources, its libraries' sources, and what they include.
 *
 * The compiler would know the includes only after building everything, so they are read from the text, in every branch
 * of every conditional. That may name too many programs, and the probes then show that a place was not compiled. */
#pragma once
#include "tool/model/finding.h"
#include "tool/project/build_info.h"

/* Fills in each program's `holds` and `runner`. Includes are followed through the `source` and `build` directories. */
void program_files_find(const GPtrArray *units, const char *source, const char *build);

/* Makes the test programs that a filter or a removed source may bear on hold the file that it stands in. */
void program_files_add_exclusion(const GPtrArray *units, const char *source, const Finding *finding);

/* How many of the files the unit holds, if it is a test program. */
guint program_files_count_in(const Unit *unit, const GPtrArray *files);
/* How many of the files are in some test program. */
guint program_files_count(const GPtrArray *units, const GPtrArray *files);
