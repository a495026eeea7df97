/* The trend's figures, in text and in JSON. */
#include "tool/report/report.h"
#include <string.h>

/* The versions that were pinned in one period. */
static char *upgrades_in(const Trend *trend, guint index)
{
    const TrendPeriod *period = &g_array_index(trend->periods, TrendPeriod, index);
    const char *end = index + 1 < trend->periods->len ? period[1].start : trend->end;
    g_autoptr(GPtrArray) versions = g_ptr_array_new();

    EACH_IN (const TrendUpgrade, upgrade, trend->upgrades)
        if (strcmp(upgrade->day, period->start) >= 0 && strcmp(upgrade->day, end) < 0)
            interned_append(versions, upgrade->version);

    g_autofree char *joined = strings_join(versions, ", ");
    return text_line(joined, G_MAXINT);
}

/* A period in which nothing happened gets no row, unless it is the last. */
void report_trend_text(GString *out, const Trend *trend)
{
    if (!trend->periods->len)
        return;
    g_string_append_printf(out, "\n%-14s%9s%9s%9s%s\n", trend->unit, "added", "removed", "total",
                           trend->upgrades->len ? "  SDK upgrades" : "");
    EACH_IN (const TrendPeriod, period, trend->periods) {
        g_autofree char *upgrades = upgrades_in(trend, period_index);

        if (period->added || period->removed || *upgrades || period_index + 1 == trend->periods->len)
            g_string_append_printf(out, "%-14s%9u%9u%9u%s%s\n", period->name, period->added, period->removed,
                                   period->total, *upgrades ? "  " : "", upgrades);
    }
    if (!trend->whole)
        g_string_append(out, "This shallow or partial clone lacks some of the history.\n");
}

json_t *report_trend_json(const Trend *trend)
{
    json_t *periods = json_array();
    json_t *upgrades = json_array();

    EACH_IN (const TrendPeriod, period, trend->periods)
        json_array_append_new(periods, json_pack("{s:s, s:s, s:i, s:i, s:i}", "name", period->name, "start",
                                                 period->start, "added", (int)period->added, "removed",
                                                 (int)period->removed, "total", (int)period->total));
    EACH_IN (const TrendUpgrade, upgrade, trend->upgrades)
        json_array_append_new(upgrades, json_pack("{s:s, s:o, s:s}", "date", upgrade->day, "version",
                                                  json_text(upgrade->version), "commit", upgrade->commit));
    return json_pack("{s:s, s:b, s:o, s:o}", "unit", trend->unit, "complete", trend->whole, "periods", periods,
                     "sdk_upgrades", upgrades);
}
