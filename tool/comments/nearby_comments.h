/* Gathers what is said of a finding's failure: by its reason string and its own comments, and by those in and above its
 * test, above its fixture and its #if, and in headings. The latter do not become its own, so no cleanup touches them.
 */
#pragma once
#include "tool/comments/failure_hints.h"

/* What has been read of one source. */
typedef struct NearbyComments NearbyComments;

NearbyComments *nearby_comments_new(Source *source, const Rules *rules);
void nearby_comments_free(NearbyComments *nearby);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NearbyComments, nearby_comments_free)

/* `reason` may be NULL. The source's sites have to come in order. */
void nearby_comments_read(const NearbyComments *nearby, const Site *site, const char *reason, FailureHints *hints);
