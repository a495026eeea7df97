/* What a finding's comments and reason string say: since when, where, and whether it is off on purpose. */
#pragma once
#include "tool/comments/nearby_comments.h"

/* Fills in the comment, SDK version, platforms, flakiness and hold. A source's findings have to come in order. */
void reading_apply(Finding *finding, const NearbyComments *nearby, const Rules *rules);
