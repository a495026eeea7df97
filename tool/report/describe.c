#include "tool/report/report.h"
#include <math.h>

const Format report_formats[] = {
    {"text", report_text},         {"json", report_json}, {"sarif", report_sarif},
    {"markdown", report_markdown}, {"html", report_html}, {0},
};

char *describe_finding(const Finding *finding)
{
    if (finding->value)
        return g_strdup_printf("%s in %s", finding->value, finding->name);
    return g_strdup(finding->name);
}

char *describe_change(const Finding *finding)
{
    static const char *const removals[KIND_COUNT] = {"Enable", "Drop the tolerance", "Unlist", "Stop skipping"};
    g_autofree char *what = describe_finding(finding);

    if (finding->verdict == VERDICT_NEEDED)
        return g_strconcat("Annotate ", what, NULL);
    if (finding->kind == KIND_DISABLED_TEST) {
        g_free(what);
        what = finding_enabled_name(finding, finding->name);
    }
    if (finding->proposed)
        return g_strdup_printf("Tighten %s to %s", what, finding->proposed);
    return g_strconcat(removals[finding->kind], " ", what, NULL);
}

char *describe_evidence(const Finding *finding, const Evidence *evidence)
{
    const double headroom = finding_headroom(finding, evidence);
    GString *text = g_string_new(NULL);

    if (evidence->result == RESULT_PASSED || evidence->result == RESULT_FLAKY)
        g_string_printf(text, "passed %u of %u", evidence->passes, evidence->runs);
    else if (evidence->result == RESULT_FAILED)
        g_string_assign(text, finding->kind == KIND_TOLERANCE ? "failed without it" : "failed");
    else
        g_string_assign(text, evidence->result == RESULT_NOT_APPLICABLE ? "does not apply" : "no evidence");
    if (!isnan(headroom))
        g_string_append_printf(text, ", needs %.3g, headroom %.0f%%%s", evidence->need, floor(headroom * 100 + 0.5),
                               headroom_is_thin(headroom) ? " (thin)" : "");
    return g_string_free(text, FALSE);
}

gboolean finding_has_thin_headroom(const Finding *finding)
{
    EACH (const Evidence, evidence, finding->evidence)
        if (headroom_is_thin(finding_headroom(finding, evidence)))
            return TRUE;
    return FALSE;
}

char *describe_cleanup(const GPtrArray *findings)
{
    const guint stale = findings_count(findings, VERDICT_STALE);
    const guint loose = findings_count(findings, VERDICT_LOOSE);

    if (stale && loose)
        return g_strdup_printf("Remove %u workaround%s and tighten %u tolerance%s", stale, plural(stale), loose,
                               plural(loose));
    if (loose)
        return g_strdup_printf("Tighten %u tolerance%s", loose, plural(loose));
    return stale ? g_strdup_printf("Remove %u stale workaround%s", stale, plural(stale))
                 : g_strdup("Note what still fails");
}

char *describe_confidence(const GPtrArray *findings)
{
    guint fewest = G_MAXUINT;
    guint most = 0;

    EACH (const Finding, finding, findings) {
        EACH (const Evidence, evidence, finding->evidence) {
            if (finding_is_cleaned(finding) && evidence->result == RESULT_PASSED) {
                fewest = MIN(fewest, evidence->passes);
                most = MAX(most, evidence->passes);
            }
        }
    }
    if (!most)
        return NULL;

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u %s the failure rate below %.0f%% at 95%% confidence", fewest,
                    fewest == 1 ? "pass bounds" : "passes bound", ceil(100 * failure_rate_bound(fewest) - 1e-9));
    if (most > fewest)
        g_string_append_printf(text, "; %u, below %.0f%%", most, ceil(100 * failure_rate_bound(most)));
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
