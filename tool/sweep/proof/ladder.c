#include "tool/sweep/proof/ladder.h"

#include <float.h>
#include <math.h>

enum { RUNGS_OF_A_DECADE = 770, LAST_COUNTED = 10000, SHARES = 128, DIGITS_OF_A_RUNG = 6, DIGITS_OF_A_TEXT = 9 };

const char *const ladder_names[LADDER_COUNT] = {"real", "whole", "share"};

Ladder ladder_for_need(const Method *method)
{
    return method->integer ? LADDER_WHOLE : LADDER_REAL;
}

Ladder ladder_for_headroom(const Method *method)
{
    return method->integer ? LADDER_WHOLE : LADDER_SHARE;
}

double ladder_value(Ladder ladder, int rung)
{
    if (ladder == LADDER_SHARE)
        return (double)rung / SHARES;
    if (ladder == LADDER_WHOLE)
        return rung <= LAST_COUNTED ? rung
                                    : round(LAST_COUNTED * pow(10, (double)(rung - LAST_COUNTED) / RUNGS_OF_A_DECADE));

    const double power = (double)rung / RUNGS_OF_A_DECADE;
    const double unit = pow(10, floor(power) + 1 - DIGITS_OF_A_RUNG);
    return round(pow(10, power) / unit) * unit;
}

/* Since rungs are rounded, the one that is wanted may be a neighbour of this. */
static int nearest_rung(Ladder ladder, double value)
{
    if (ladder == LADDER_SHARE)
        return (int)lround(value * SHARES);
    if (ladder == LADDER_REAL)
        return (int)lround(log10(MAX(value, DBL_MIN)) * RUNGS_OF_A_DECADE);
    return (int)lround(value <= LAST_COUNTED ? value : LAST_COUNTED + log10(value / LAST_COUNTED) * RUNGS_OF_A_DECADE);
}

int ladder_rung_under(Ladder ladder, double value)
{
    const int rung = nearest_rung(ladder, value);

    return rung - (ladder_value(ladder, rung) > value + fabs(value) * LADDER_SLACK);
}

int ladder_rung_over(Ladder ladder, double value)
{
    const int rung = nearest_rung(ladder, value);

    return rung + (ladder_value(ladder, rung) < value - fabs(value) * LADDER_SLACK);
}

const char *ladder_text(Ladder ladder, double value)
{
    int exponent = value > 0 && ladder != LADDER_WHOLE ? (int)floor(log10(value)) + 1 - DIGITS_OF_A_TEXT : 0;
    gint64 digits = llround(value / pow(10, exponent));

    for (; digits && digits % 10 == 0; exponent++)
        digits /= 10;
    return interned("%" G_GINT64_FORMAT "e%d", digits, exponent);
}

const char *ladder_setting(const Method *method, double value)
{
    return ladder_text(ladder_for_need(method), value);
}

double ladder_huge(const Method *method)
{
    return MAX(method->number, 1) * 1e6;
}

double ladder_with_margin(Ladder ladder, double need, double margin)
{
    const double wanted = need * (1 + margin);
    const double unit = wanted > 0 ? pow(10, floor(log10(wanted)) - 2) : 1;

    /* For a whole-numbered error, 1.05 allows no more than 1 does. */
    return ladder == LADDER_WHOLE ? floor(wanted + 1e-9) : ceil(wanted / unit - 1e-9) * unit;
}

/* A need that is only the floor is rounded up to one digit, since more would claim a measurement. */
double ladder_to_write(const Method *method, double margin, double need, gboolean measured)
{
    const double unit = pow(10, floor(log10(MAX(need, DBL_MIN))));
    const double value = measured || method->integer
                             ? ladder_with_margin(ladder_for_need(method), MAX(need, method->floor), margin)
                             : ceil(need / unit - LADDER_SLACK) * unit;

    EACH (const char, earlier, method->returns_to)
        if (need <= literal_value(earlier) * (1 + LADDER_SLACK))
            return literal_value(earlier);
    return !method->only_returns && value <= method->number * WORTH_TIGHTENING * (1 + 1e-9) ? value : NAN;
}
