/* Gathers what is said of a finding's failure: by its reason string and its own comments, and by those in and above its
 * test, above its fixture and its #if, and in headings. The latter do not become its own, so no cleanup touches them.
 */
#pragma once
#include "tool/kinds/site.h"
#include "tool/scan/trouble.h"

/* What has been read of one source. */
typedef struct Surroundings Surroundings;

Surroundings *surroundings_new(Source *source, const Rules *rules);
void surroundings_free(Surroundings *around);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Surroundings, surroundings_free)

/* `reason` may be NULL. The source's sites have to come in order. */
void surroundings_read(const Surroundings *around, const Site *site, const char *reason, Trouble *trouble);
