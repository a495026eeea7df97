/* What comments near a finding say of a failure, though they are not its own: those in and above its test, above its
 * fixture and its #if, and headings. A cleanup never touches them. */
#pragma once
#include "tool/kinds/site.h"
#include "tool/scan/trouble.h"

/* Adds what they say. A source's sites have to come in order and on one thread, which reads each comment once. */
void surroundings_read(const Site *site, const Rules *rules, Trouble *trouble);
