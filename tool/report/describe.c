#include "tool/kinds/kind.h"
#include "tool/report/report.h"
#include <math.h>

const Format report_formats[] = {
    {"text", report_text, FALSE},        {"json", report_json, FALSE}, {"sarif", report_sarif, FALSE},
    {"markdown", report_markdown, TRUE}, {"html", report_html, TRUE},  {0},
};

char *describe_finding(const Finding *finding)
{
    if (finding->value)
        return g_strdup_printf("%s in %s", finding->value, finding->name);
    return g_strdup(finding->name);
}

char *describe_change(const Decision *decision)
{
    const Finding *finding = decision->finding;
    g_autofree char *what =
        finding->value || decision->verdict == VERDICT_NEEDED ? describe_finding(finding) : kind_enabled_name(finding);

    if (decision->verdict == VERDICT_NEEDED)
        return g_strconcat("Annotate ", what, NULL);
    if (decision->proposed)
        return g_strdup_printf("Tighten %s to %s", what, decision->proposed);
    return g_strconcat(kind_of(finding)->removal, " ", what, NULL);
}

char *describe_evidence(const Decision *decision, const Evidence *evidence)
{
    const double headroom = evidence->headroom;
    GString *text = g_string_new(NULL);

    if (evidence->result == RESULT_PASSED || evidence->result == RESULT_FLAKY)
        g_string_printf(text, "passed %u of %u", evidence->passes, evidence->runs);
    else if (evidence->result == RESULT_FAILED)
        g_string_assign(text, decision->finding->value ? "failed without it" : "failed");
    else
        g_string_assign(text, evidence->result == RESULT_NOT_APPLICABLE ? "does not apply" : "no evidence");
    if (!isnan(headroom))
        g_string_append_printf(text, ", needs %.3g, headroom %.0f%%%s", evidence->need, floor(headroom * 100 + 0.5),
                               headroom_is_thin(headroom) ? " (thin)" : "");
    return g_string_free(text, FALSE);
}

const char *describe_next_step(const Decision *decision)
{
    const Finding *finding = decision->finding;

    if (decision_cleans(decision))
        return decision_has_thin_headroom(decision) ? "its headroom is thin: merge the cleanup of `unskip fix`, or "
                                                      "first mark it `// unskip: keep <reason>`"
                                                    : "review and merge the cleanup that `unskip fix` commits";
    if (decision->verdict == VERDICT_NEEDED)
        return interned("report the failure to the SDK's vendor, and sweep again with the next release%s%s",
                        decision->help ? "; " : "", decision->help ? decision->help : "");
    if (decision->help)
        return decision->help;
    if (finding->kept)
        return "once its reason no longer holds, delete the `unskip: keep` mark to have it examined";
    if (finding->hold || decision->verdict == VERDICT_HELD)
        return "leave it, or lift the hold to have it examined";
    if (finding->obstacle)
        return "no run can prove it as it is written: try its removal by hand";
    return decision->verdict ? interned("`unskip explain %s` lists its runs", finding->id)
                             : "`unskip verify` shows whether it is still needed";
}

char *describe_file_url(const Provenance *provenance, const char *file)
{
    g_autofree char *path = g_uri_escape_string(file, "/", FALSE);

    return provenance->files_url && !interned_in(provenance->changed, intern(file))
               ? g_strconcat(provenance->files_url, path, NULL)
               : NULL;
}

gboolean decision_has_thin_headroom(const Decision *decision)
{
    EACH_IN (const Evidence, evidence, decision->evidence)
        if (headroom_is_thin(evidence->headroom))
            return TRUE;
    return FALSE;
}

char *describe_cleanup(const GPtrArray *decisions)
{
    const guint stale = decisions_count(decisions, VERDICT_STALE);
    const guint loose = decisions_count(decisions, VERDICT_LOOSE);

    if (stale && loose)
        return g_strdup_printf("Remove %u workaround%s and tighten %u tolerance%s", stale, plural(stale), loose,
                               plural(loose));
    if (loose)
        return g_strdup_printf("Tighten %u tolerance%s", loose, plural(loose));
    return stale ? g_strdup_printf("Remove %u stale workaround%s", stale, plural(stale))
                 : g_strdup("Note what still fails");
}

char *describe_confidence(const GPtrArray *decisions)
{
    guint fewest = G_MAXUINT;
    guint most = 0;

    EACH (const Decision, decision, decisions) {
        EACH_IN (const Evidence, evidence, decision->evidence) {
            if (decision_cleans(decision) && evidence->result == RESULT_PASSED) {
                fewest = MIN(fewest, evidence->passes);
                most = MAX(most, evidence->passes);
            }
        }
    }
    if (!most)
        return NULL;

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u %s the failure rate below %s at 95%% confidence", fewest,
                    fewest == 1 ? "pass bounds" : "passes bound", failure_rate_text(fewest));
    if (most > fewest)
        g_string_append_printf(text, "; %u, below %s", most, failure_rate_text(most));
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
