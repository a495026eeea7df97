/* A cleanup that may narrow some of its workarounds. */
#pragma once
#include "tool/cleanup/cleanup.h"

/* Like cleanup_apply, and takes changes of ACTION_NARROW too. */
GBytes *cleanup_apply_all(const Rules *rules, const GPtrArray *findings, const GPtrArray *changes);
