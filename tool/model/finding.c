#include "tool/model/finding.h"

#include "tool/model/rules.h"
#include <math.h>
#include <string.h>

const char *const kind_names[] = {"disabled-test", "tolerance", "broken-test", "skip", NULL};
const char *const verdict_names[] = {"unverified", "stale", "loose", "needed", "flaky", "unproven", "held", NULL};
const char *const result_names[] = {"passed", "failed", "flaky", "inconclusive", "not-applicable"};

/* Just under what the default margin of 5% leaves, so a value tightened by default is not flagged. */
static const double THIN_HEADROOM = 0.04;

static void evidence_free(gpointer data)
{
    Evidence *evidence = data;

    g_free(evidence->target);
    g_free(evidence->suite);
    g_free(evidence->sdk);
    g_free(evidence->detail);
    g_free(evidence);
}

Finding *finding_new(void)
{
    Finding *finding = g_new0(Finding, 1);

    finding->number = NAN;
    finding->guards = strings_new();
    finding->providers = strings_new();
    finding->platforms = strings_new();
    finding->notes = strings_new();
    finding->evidence = g_ptr_array_new_with_free_func(evidence_free);
    return finding;
}

void finding_free(Finding *finding)
{
    char *const texts[] = {
        finding->id,        finding->fingerprint,   finding->content,     finding->file,    finding->source_line,
        finding->name,      finding->test,          finding->value,       finding->comment, finding->obstacle,
        finding->masked_by, finding->stated_reason, finding->sdk_version, finding->hold,    finding->reason,
        finding->help,      finding->proposed,
    };
    GPtrArray *const lists[] = {finding->guards, finding->providers, finding->platforms, finding->notes,
                                finding->evidence};

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    if (finding->site)
        finding->site_free(finding->site);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
}

static int compare_places(gconstpointer left, gconstpointer right)
{
    const Finding *a = *(Finding *const *)left;
    const Finding *b = *(Finding *const *)right;
    const int by_file = strcmp(a->file, b->file);

    if (by_file)
        return by_file;
    return a->line != b->line ? (int)a->line - (int)b->line : (int)a->column - (int)b->column;
}

void findings_sort(GPtrArray *findings)
{
    g_ptr_array_sort(findings, compare_places);
}

GPtrArray *findings_by_file(const GPtrArray *findings)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *current = NULL;

    EACH (Finding, finding, findings) {
        if (!current || !g_str_equal(((Finding *)current->pdata[0])->file, finding->file)) {
            current = g_ptr_array_new();
            g_ptr_array_add(files, current);
        }
        g_ptr_array_add(current, finding);
    }
    return files;
}

guint findings_count(const GPtrArray *findings, Verdict verdict)
{
    guint count = 0;

    EACH (const Finding, finding, findings)
        count += finding->verdict == verdict;
    return count;
}

void finding_judge(Finding *finding, Verdict verdict, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(finding->reason);
    finding->reason = reason;
    finding->verdict = verdict;
    if (verdict != VERDICT_LOOSE)
        g_clear_pointer(&finding->proposed, g_free);
}

gboolean finding_is_cleaned(const Finding *finding)
{
    return finding->verdict == VERDICT_STALE || finding->verdict == VERDICT_LOOSE;
}

char *finding_enabled_name(const Finding *finding, const char *test)
{
    GString *name = g_string_new(test);

    if (finding->kind == KIND_DISABLED_TEST)
        g_string_replace(name, finding->rule->prefix, "", 0);
    return g_string_free(name, FALSE);
}

Evidence *finding_add_evidence(Finding *finding, const char *target, const char *suite, const char *sdk)
{
    Evidence *evidence = g_new0(Evidence, 1);

    evidence->target = g_strdup(target);
    evidence->suite = g_strdup(suite);
    evidence->sdk = g_strdup(sdk);
    evidence->result = RESULT_INCONCLUSIVE;
    evidence->need = NAN;
    g_ptr_array_add(finding->evidence, evidence);
    return evidence;
}

double finding_final_value(const Finding *finding)
{
    if (finding->proposed)
        return literal_value(finding->proposed);
    return finding->verdict == VERDICT_STALE ? rule_default(finding->rule) : finding->number;
}

double finding_headroom(const Finding *finding, const Evidence *evidence)
{
    const double limit = finding_final_value(finding);

    if (isnan(evidence->need))
        return NAN;
    return limit > 0 ? MAX(0, 1 - evidence->need / limit) : 0;
}

gboolean headroom_is_thin(double headroom)
{
    return headroom < THIN_HEADROOM;
}

double failure_rate_bound(guint passes)
{
    return passes ? 1 - pow(0.05, 1.0 / passes) : 1;
}

double literal_value(const char *literal)
{
    static Pattern *slot;
    const Pattern *decimal = pattern_constant(
        &slot, "\\A(?!0[0-9']+[uUlL]*\\z)(?:\\d[\\d']*\\.?[\\d']*|\\.\\d[\\d']*)(?:[eE][-+]?\\d+)?[fFuUlL]{0,3}\\z");

    if (!pattern_in(decimal, literal))
        return NAN;

    g_autoptr(GString) digits = g_string_new(literal);
    g_string_replace(digits, "'", "", 0);
    const double value = g_ascii_strtod(digits->str, NULL);
    return isfinite(value) ? value : NAN;
}
