#include "tool/git/trend.h"

#include "tool/git/owners.h"
#include <string.h>

/* The shortest unit is taken that gives no more periods than this. */
enum { MOST_PERIODS = 36, MONTHS_IN_A_QUARTER = 3 };

typedef struct {
    const char *name;
    int months; /* 0 for a day */
} Unit;

static const Unit units[] = {{"day", 0}, {"month", 1}, {"quarter", MONTHS_IN_A_QUARTER}};

static const char *day_text(GDateTime *time)
{
    return interned("%04d-%02d-%02d", g_date_time_get_year(time), g_date_time_get_month(time),
                    g_date_time_get_day_of_month(time));
}

const char *day_of(gint64 time)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(time);

    return moment ? day_text(moment) : NULL;
}

/* What is not committed counts with the last commit, and so does a commit whose clock was ahead of that one's. */
static const char *day_at(const History *history, int depth)
{
    const gint64 time = MIN(history_commit(history, MAX(depth, 0))->time, history_commit(history, 0)->time);
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(CLAMP(time, 0, G_MAXUINT32));

    return day_text(moment);
}

static const char *later_day(const char *a, const char *b)
{
    return g_strcmp0(a, b) > 0 ? a : b;
}

static gboolean counts(const LineageScope *scope, const Stay *stay)
{
    return stay->finding || (stay->ended != DEPTH_NEVER && !stay->moved_on && !stay->is_design &&
                             text_is_under(scope->test_paths, stay->path));
}

static Lifetime lifetime_of(const History *history, const Stay *stay)
{
    Finding *finding = finding_new();
    const Stay *oldest = stay;

    finding->kind = stay->last->kind;
    finding->file = g_strdup(stay->path);
    EACH (const char, provider, stay->last->providers)
        strings_add(finding->providers, provider);
    while (oldest->origin && !oldest->is_copy)
        oldest = oldest->origin;

    const char *from = oldest->began_earlier ? NULL : day_at(history, oldest->began);
    return (Lifetime){finding, from, stay->ended == DEPTH_NEVER ? NULL : later_day(from, day_at(history, stay->ended))};
}

static const char *name_of(const Unit *unit, GDateTime *start)
{
    const int year = g_date_time_get_year(start);
    const int month = g_date_time_get_month(start);

    if (unit->months == MONTHS_IN_A_QUARTER)
        return interned("%d Q%d", year, month / MONTHS_IN_A_QUARTER + 1);
    return unit->months ? interned("%d-%02d", year, month) : day_text(start);
}

static void lay_out(Trend *trend, const Unit *unit, const char *first, const char *last)
{
    g_autoptr(GDateTime) day = g_date_time_new_from_iso8601(interned("%sT00:00:00Z", first), NULL);
    const int month = g_date_time_get_month(day);
    g_autoptr(GDateTime) start =
        unit->months ? g_date_time_new_utc(g_date_time_get_year(day), month - (month - 1) % unit->months, 1, 0, 0, 0)
                     : g_date_time_ref(day);

    g_array_set_size(trend->periods, 0);
    trend->unit = unit->name;
    while (strcmp(trend->end = day_text(start), last) <= 0) {
        GDateTime *next = g_date_time_add_full(start, 0, unit->months, !unit->months, 0, 0, 0);

        g_array_append_vals(trend->periods, &(TrendPeriod){.start = trend->end, .name = name_of(unit, start)}, 1);
        g_date_time_unref(start);
        start = next;
    }
}

static TrendPeriod *period_of(const Trend *trend, const char *day)
{
    guint index = trend->periods->len - 1;

    while (index && strcmp(g_array_index(trend->periods, TrendPeriod, index).start, day) > 0)
        index--;
    return &g_array_index(trend->periods, TrendPeriod, index);
}

static void count_periods(Trend *trend, const History *history)
{
    const char *last = day_at(history, 0);
    const char *first = last;
    guint total = 0;

    EACH_IN (const Lifetime, lifetime, trend->lifetimes) {
        const char *from = lifetime->from ? lifetime->from : day_at(history, (int)history->commits->len - 1);

        first = strcmp(from, first) < 0 ? from : first;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(units) && (!i || trend->periods->len > MOST_PERIODS); i++)
        lay_out(trend, &units[i], first, last);
    EACH_IN (const Lifetime, lifetime, trend->lifetimes) {
        if (lifetime->from)
            period_of(trend, lifetime->from)->added++;
        else
            total++;
        if (lifetime->until)
            period_of(trend, lifetime->until)->removed++;
    }
    EACH_IN (TrendPeriod, period, trend->periods)
        period->total = total = total + period->added - period->removed;
}

/* The oldest pin replaced none. */
static void add_upgrades(Trend *trend, const History *history, const Pins *pins)
{
    for (int i = (int)pins->all->len - 2; i >= 0; i--) {
        const Pin *pin = &g_array_index(pins->all, Pin, i);
        const TrendUpgrade upgrade = {day_at(history, pin->depth), pin->version,
                                      intern(git_oid_tostr_s(&history_commit(history, pin->depth)->id))};

        if (strcmp(upgrade.day, g_array_index(trend->periods, TrendPeriod, 0).start) >= 0)
            g_array_append_val(trend->upgrades, upgrade);
    }
}

Trend *trend_count(const LineageScope *scope, const GPtrArray *tracks, const Pins *pins)
{
    const History *history = scope->history;
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    Trend *trend = trend_new();

    trend->whole = history->whole;
    EACH (const Track, track, tracks) {
        trend->whole &= track->whole || !track->history->versions->len;
        EACH (const Stay, stay, track->stays) {
            if (history->commits->len && counts(scope, stay)) {
                const Lifetime lifetime = lifetime_of(history, stay);

                g_array_append_val(trend->lifetimes, lifetime);
                g_ptr_array_add(findings, lifetime.finding);
            }
        }
    }
    if (findings->len) {
        owners_assign(scope->repo, &history_commit(history, 0)->id, NULL, findings);
        count_periods(trend, history);
        add_upgrades(trend, history, pins);
    }
    return trend;
}
