/* How the number of workarounds has changed over time. Days are UTC, written as 2025-03-31, and all texts interned. */
#pragma once
#include "tool/model/finding.h"

/* One workaround, from the day it was added to the day it was removed. A move is neither; a copy is another one. */
typedef struct {
    Finding *finding;  /* only its kind, last file, providers and owners are set */
    const char *from;  /* NULL if it was there when the clone's history begins */
    const char *until; /* NULL if it is still there */
} Lifetime;

typedef struct {
    const char *start; /* its first day */
    const char *name;  /* such as "2025 Q1" */
    guint added, removed;
    guint total; /* at its end */
} TrendPeriod;

typedef struct {
    const char *day, *version, *commit;
} TrendUpgrade;

typedef struct {
    GArray *lifetimes;
    const char *unit; /* of the periods: "day", "month" or "quarter" */
    GArray *periods;  /* from the oldest on, with none left out; empty if there never was a workaround */
    const char *end;  /* the day after the last period */
    GArray *upgrades; /* the changes of `sdk.pin` in that time, from the oldest on */
    gboolean whole;   /* the clone has all of the history */
} Trend;

/* One without any workaround or period. */
Trend *trend_new(void);
void trend_free(Trend *trend);
