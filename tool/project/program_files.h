/* Which of the repository's files each program holds: its sources, its libraries' sources, and what they include.
 *
 * The compiler would know the includes only after building everything, so they are read from the text, in every branch
 * of every conditional. That may name too many programs, and the probes then show that a place was not compiled. */
#pragma once
#include "tool/model/finding.h"
#include "tool/project/build_info.h"

/* Fills in the last members of each program and of its libraries. Includes are followed through the `source` and
 * `build` directories. `files` are those with findings.
 *
 * Thousands of programs may link one large library. So of a library without tests a program's `holds` has only those
 * `files`, and the rest is in the library's own. A program holds a patch if it has a fetched file that this changes. */
void program_files_find(const GPtrArray *units, const GPtrArray *files, const char *source, const char *build);

/* Makes the test programs that a filter or a removed source may bear on hold the file that it stands in. */
void program_files_add_exclusion(const GPtrArray *units, const char *source, const Finding *finding);

gboolean program_files_have_tests(const GPtrArray *units);
/* Those of the files that are in no test program, borrowed. */
GPtrArray *program_files_left(const GPtrArray *units, const GPtrArray *files);
/* How many of the files are in some test program. */
guint program_files_count(const GPtrArray *units, const GPtrArray *files);
