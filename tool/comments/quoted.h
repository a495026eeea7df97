/* The text that is quoted as a finding's comment: what stands with it, less what belongs to other entries. Places and
 * holds are still read from all of it. Private to tool/comments. */
#pragma once
#include "tool/comments/comments.h"

/* `heads` starts empty and is passed with each of a source's findings in turn. Returns NULL if no text is left. */
char *quoted_comment(Finding *finding, GHashTable *heads);
