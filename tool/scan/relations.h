/* What findings have to do with each other: one comment over a group, and entries that hide the same test. */
#pragma once
#include "tool/model/finding.h"

/* Ties a group's comment to its later members. The findings are one file's, in source order. */
void relations_share_comments(const GPtrArray *findings);

/* Sets `masked_by` among sorted findings of any number of files. */
void relations_find_masks(const GPtrArray *findings);

/* Whether `other` hides the same test, in the same file or one beside it, as the lists of one runner are. */
gboolean relations_masks(const Finding *other, const Finding *finding);
