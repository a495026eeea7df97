#include "tool/model/decision.h"

#include <math.h>

const char *const verdict_names[] = {"unverified", "stale", "loose", "needed", "flaky", "unproven", "held", NULL};
const char *const result_names[] = {"passed", "failed", "flaky", "inconclusive", "not-applicable"};
const char *const obligation_names[] = {"covered", "control",  "fresh",     "checked",
                                        "alone",   "repeated", "same-edit", "green"};
const char *const state_names[] = {"open", "met", "failed"};

/* Just under what the default margin of 5% leaves, so a value tightened by default is not flagged. */
static const double THIN_HEADROOM = 0.04;

Decision *decision_new(const Finding *finding)
{
    Decision *decision = g_new0(Decision, 1);

    decision->finding = finding;
    decision->evidence = g_array_new(FALSE, FALSE, sizeof(Evidence));
    decision->tests = g_ptr_array_new();
    decision->notes = strings_new();
    return decision;
}

void decision_free(Decision *decision)
{
    g_array_unref(decision->evidence);
    g_ptr_array_unref(decision->notes);
    g_ptr_array_unref(decision->tests);
    g_free(decision);
}

GPtrArray *decisions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)decision_free);
}

GPtrArray *decisions_for(const GPtrArray *findings)
{
    GPtrArray *decisions = decisions_new();

    EACH (const Finding, finding, findings)
        g_ptr_array_add(decisions, decision_new(finding));
    return decisions;
}

guint decisions_count(const GPtrArray *decisions, Verdict verdict)
{
    guint count = 0;

    EACH (const Decision, decision, decisions)
        count += decision->verdict == verdict;
    return count;
}

gboolean decision_cleans(const Decision *decision)
{
    return decision->verdict == VERDICT_STALE || decision->verdict == VERDICT_LOOSE || decision->narrowing;
}

gboolean headroom_is_thin(double headroom)
{
    return headroom < THIN_HEADROOM;
}

double failure_rate_bound(guint passes)
{
    return passes ? 1 - pow(0.05, 1.0 / passes) : 1;
}

const char *failure_rate_text(guint passes)
{
    const double percent = 100 * failure_rate_bound(passes);

    return percent < 1 ? interned("%.1f%%", ceil(10 * percent - 1e-9) / 10) : interned("%.0f%%", ceil(percent - 1e-9));
}
