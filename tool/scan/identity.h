/* Gives findings ids that survive moved lines, reformatting and a changed value. */
#pragma once
#include "tool/model/finding.h"

/* Sets `fingerprint` and `id` on one file's findings, which are in source order. `content` is set where the id is made
 * from it, and for all if they are to be compared with another version's. */
void identity_assign(const GPtrArray *findings, gboolean to_compare);

/* Whether another version of the source has a test of the same name as the finding's, switched off or not. It goes by
 * the bytes, since a version without findings is never lexed. */
gboolean identity_test_in(const Finding *finding, const char *text, gsize length);
