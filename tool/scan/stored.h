/* What was found in one file, as bytes for the cache. Findings come back without their sites. */
#pragma once
#include "tool/base/packing.h"
#include "tool/scan/scan.h"

void stored_pack(GString *out, const Rules *rules, const Scan *found);

/* Adds to `into`. The rules have to be the same as when it was packed. */
void stored_unpack(Unpacking in, const Rules *rules, Scan *into);

gboolean stored_has_findings(Unpacking in);
