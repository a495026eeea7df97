/* Gives findings ids that survive moved lines, reformatting and a changed value. */
#pragma once
#include "tool/model/finding.h"

/* Sets `content`, `fingerprint` and `id` on one file's findings, which are in source order. */
void identity_assign(const GPtrArray *findings);

/* Whether another version of the source has a test of the same name as the finding's, switched off or not. It goes by
 * the bytes, since a version without findings is never lexed. */
gboolean identity_test_in(const Finding *finding, const char *text, gsize length);
