/* The words for findings and changes that the formats share. */
#include "tool/kinds/kind.h"
#include "tool/model/narrowing.h"
#include "tool/report/report.h"
#include <math.h>
#include <string.h>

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

    if (decision->addition)
        return g_strdup(decision->addition);
    if (decision->narrowing && decision->proposed)
        return g_strdup_printf("Tighten %s to %s, and narrow it to %s", what, decision->proposed,
                               narrowing_from_text(decision->narrowing).targets);
    if (decision->narrowing)
        return g_strdup_printf("Narrow %s to %s", what, narrowing_from_text(decision->narrowing).targets);
    if (decision->verdict == VERDICT_NEEDED)
        return g_strconcat("Annotate ", what, NULL);
    if (decision->proposed)
        return g_strdup_printf("Tighten %s to %s", what, decision->proposed);
    return g_strconcat(kind_of(finding)->removal, " ", what, NULL);
}

/* The tolerance that a headroom is a share of: the one that stands after the cleanup. */
static const char *headroom_base(const Decision *decision, const Evidence *evidence)
{
    const char *which = decision->verdict == VERDICT_STALE ? "the default" : "the tolerance";

    if (decision->proposed || decision->verdict == VERDICT_NEEDED)
        return decision->proposed ? decision->proposed : decision->finding->value;
    return evidence->headroom < 1 ? interned("%s %.3g", which, evidence->need / (1 - evidence->headroom)) : which;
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
    if (!isnan(headroom) && !evidence->need_measured)
        g_string_append_printf(text, ", also at %.3g, the least that was tried; headroom at least %.0f%% of %s",
                               evidence->need, floor(headroom * 100 + 1e-6), headroom_base(decision, evidence));
    else if (!isnan(headroom))
        g_string_append_printf(text, ", needs %.3g, headroom %.0f%% of %s%s", evidence->need,
                               floor(headroom * 100 + 0.5), headroom_base(decision, evidence),
                               headroom_is_thin(headroom) ? " (thin)" : "");
    return g_string_free(text, FALSE);
}

/* By the words with which a hold begins, or that it quotes. The first that fits counts. */
static const struct {
    const char *words, *step;
} liftings[] = {
    {"it is vendored code", "name its directory on the command line, or match it with the key `own`"},
    {"it is off on purpose: the build", "take it out of that condition; until then a build with the other setting "
                                        "runs it"},
    {"it is off on purpose", "take those words out, and say in its comment what fails"},
    {"it is stricter than", "loosen it past the default; as it stands it hides nothing"},
    {"it was removed once", "commit a line `// unskip: retry` above it"},
    {"it is its author's bound", "commit a line `// unskip: retry` above it"},
    {"its cleanup was declined", "commit a line `// unskip: retry` above it"},
    {"`sdk.examine_through`", "raise `sdk.examine_through` in .unskip.yaml"},
    {"`sdk.keep_recent`", "lower `sdk.keep_recent` in .unskip.yaml, or wait for the next SDK upgrades"},
    {"clone lacks", "fetch all of the history: `git fetch --unshallow`, or `git fetch --refetch --no-filter`"},
};

static const char *how_to_lift(const Finding *finding, const char *hold)
{
    if (finding->kept)
        return "delete the `unskip: keep` mark, once its reason no longer holds";
    if (g_strcmp0(hold, finding->rule->hold) == 0)
        return interned("move it to where another rule than `%s` finds it, since that rule holds all it finds",
                        finding->rule->id);
    for (gsize i = 0; hold && i < G_N_ELEMENTS(liftings); i++)
        if (strstr(hold, liftings[i].words))
            return liftings[i].step;
    return "end what its reason names";
}

const char *describe_next_step(const Decision *decision)
{
    const Finding *finding = decision->finding;
    const char *help = decision->help ? interned("; %s", decision->help) : "";

    if (decision_cleans(decision) && decision_has_thin_headroom(decision))
        return interned("its headroom is thin: merge the cleanup of `unskip fix`, or first mark it `// unskip: keep "
                        "<reason>`%s",
                        help);
    if (decision_cleans(decision))
        return interned("review and merge the cleanup that `unskip fix` commits%s", help);
    if (decision->verdict == VERDICT_NEEDED)
        return interned("report the failure to the SDK's vendor, and sweep again with the next release%s", help);
    if (decision->help)
        return decision->help;
    if (finding->hold || decision->verdict == VERDICT_HELD)
        return interned("to lift the hold, %s", how_to_lift(finding, finding->hold ? finding->hold : decision->reason));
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
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    guint narrowed = 0;

    EACH (const Decision, decision, decisions)
        narrowed += decision->narrowing != NULL;
    if (stale)
        interned_append(parts,
                        interned("remove %u %sworkaround%s", stale, loose || narrowed ? "" : "stale ", plural(stale)));
    if (loose)
        interned_append(parts, interned("tighten %u tolerance%s", loose, plural(loose)));
    if (narrowed)
        interned_append(parts, interned("narrow %u workaround%s", narrowed, plural(narrowed)));

    GString *text = g_string_new(parts->len ? parts->pdata[0] : "note what still fails");
    for (guint i = 1; i < parts->len; i++)
        g_string_append_printf(text, "%s%s", i + 1 < parts->len ? ", " : " and ", (const char *)parts->pdata[i]);
    text->str[0] = g_ascii_toupper(text->str[0]);
    return g_string_free(text, FALSE);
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

GPtrArray *decisions_by_cause(const GPtrArray *decisions)
{
    g_autoptr(GHashTable) by_cause = lists_new();
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);

    EACH (const Decision, decision, decisions) {
        lists_add(by_cause, decision->cause, decision);
        if (lists_get(by_cause, decision->cause)->len == 1)
            g_ptr_array_add(groups, g_ptr_array_ref((GPtrArray *)lists_get(by_cause, decision->cause)));
    }
    return groups;
}
