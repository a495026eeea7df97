#include "tool/model/trend.h"

static void lifetime_clear(gpointer lifetime)
{
    finding_free(((Lifetime *)lifetime)->finding);
}

Trend *trend_new(void)
{
    Trend *trend = g_new0(Trend, 1);

    *trend = (Trend){.lifetimes = g_array_new(FALSE, FALSE, sizeof(Lifetime)),
                     .unit = "day",
                     .periods = g_array_new(FALSE, FALSE, sizeof(TrendPeriod)),
                     .upgrades = g_array_new(FALSE, FALSE, sizeof(TrendUpgrade))};
    g_array_set_clear_func(trend->lifetimes, lifetime_clear);
    return trend;
}

void trend_free(Trend *trend)
{
    g_array_unref(trend->lifetimes);
    g_array_unref(trend->periods);
    g_array_unref(trend->upgrades);
    g_free(trend);
}
