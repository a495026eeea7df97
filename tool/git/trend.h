/* Counts the workarounds that were added and removed over time. */
#pragma once
#include "tool/git/lineage.h"
#include "tool/git/pins.h"
#include "tool/model/trend.h"

/* Of the workarounds under `scope->test_paths`. */
Trend *trend_count(const LineageScope *scope, const GPtrArray *tracks, const Pins *pins);

/* The day of a time in seconds since 1970; NULL if the calendar lacks it. */
const char *day_of(gint64 time);
