/* The values at which a tolerance is tried, and the value to write for each need. All of it is pure.
 *
 * The live search and a bundle's plan both take their values from here. So a device that has narrowed a need down to
 * two neighbouring rungs has made all the runs that the search would ask for. */
#pragma once
#include "tool/model/change.h"

/* Between a float and the same number as a double. */
#define LADDER_SLACK 1e-6

/* No comparison passes with this. */
#define LADDER_IMPOSSIBLE (-1.0)

typedef enum {
    LADDER_REAL,  /* rungs 0.3% apart; rung 0 is 1 */
    LADDER_WHOLE, /* every whole number, and from 10,000 on rungs 0.3% apart */
    LADDER_SHARE, /* even shares of a default, from none of it to all */
    LADDER_COUNT,
} Ladder;

extern const char *const ladder_names[LADDER_COUNT];

/* The ladder on which a tolerance's need is found, and the one for its headroom once it passes at its default. */
Ladder ladder_for_need(const Method *method);
Ladder ladder_for_headroom(const Method *method);

double ladder_value(Ladder ladder, int rung);

/* The highest rung at or under a value, and the lowest at or over it. */
int ladder_rung_under(Ladder ladder, double value);
int ladder_rung_over(Ladder ladder, double value);

/* A value as a trial's setting: digits and an exponent, with no decimal point for the test's locale to misread. */
const char *ladder_text(Ladder ladder, double value);
/* The same on the method's own ladder, so that planner, plan and results agree on it. */
const char *ladder_setting(const Method *method, double value);

double ladder_huge(const Method *method);

/* A need with its margin, rounded as it is written. */
double ladder_with_margin(Ladder ladder, double need, double margin);

/* What a tolerance that stays is changed to; NAN if that is not worth it. A need is `measured` if some value failed. */
double ladder_to_write(const Method *method, double margin, double need, gboolean measured);
