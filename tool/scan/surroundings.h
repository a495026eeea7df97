/* Gathers what is said of a finding's failure: by its reason string and its own comments, and by those in and above its
 * test, above its fixture and its #if, and in headings. The latter do not become its own, so no cleanup touches them.
 */
#pragma once
#include "tool/kinds/site.h"
#include "tool/scan/trouble.h"

/* `reason` may be NULL. A source's sites have to come in order and on one thread, which keeps what it has read. */
void surroundings_read(const Site *site, const char *reason, const Rules *rules, Trouble *trouble);
