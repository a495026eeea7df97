/* What findings have to do with each other: one comment over a group, and entries that hide the same test. */
#pragma once
#include "tool/model/finding.h"

/* Ties a group's comment to its later members. The findings are one file's, in source order. */
void relations_share_comments(const GPtrArray *findings);

/* Set `masked_by` among sorted findings: first within each file, and then, without their sites, between files. */
void relations_mask_in_file(const GPtrArray *findings);
void relations_mask_between_files(const GPtrArray *findings);

/* Whether `other` hides the same test, in the same file or one beside it, as the lists of one runner are. */
gboolean relations_masks(const Finding *other, const Finding *finding);
