/* The SDK's version in what a target's `identify` prints. */
#pragma once
#include "tool/sweep/input.h"
#include "tool/sweep/record.h"

/* The one that goes with an SDK's name, or else the first in the text, interned. NULL without one, or without a text.
 */
const char *sdk_version_in(const Rules *rules, const char *identity);
/* Why a target is not on the pinned release, interned; NULL if it is, or does not say. */
const char *sdk_version_mismatch(const Config *config, const HwTarget *target, const char *identity,
                                 const char *pinned);
#define SDK_MISMATCH_HELP "install the pinned SDK there, or commit the upgrade of the pin"
/* Fails if any target that has answered is not. */
gboolean sdk_version_check(const SweepInput *input, const Record *record, GError **error);
