/* One self-contained page. It has no script: the filters are radio buttons and style rules, so they also work where a
 * CI server shows artifacts with scripts turned off. */
#include "tool/base/embedded.h"
#include "tool/kinds/site.h"
#include "tool/report/report.h"
#include <math.h>
#include <string.h>

enum { EXCERPT_BEFORE = 4, EXCERPT_AFTER = 3, LONGEST_EXCERPT_LINE = 300, MOST_CHART_ROWS = 12 };

typedef enum { FACET_VERDICT, FACET_KIND, FACET_SDK, FACET_DIRECTORY, FACETS } Facet;

static const char *const facet_names[FACETS] = {"Verdict", "Kind", "SDK", "Directory"};

/* The findings that share one value of a facet. */
typedef struct {
    char *label;
    guint index, total, counts[VERDICT_COUNT];
} Bucket;

typedef struct {
    GPtrArray *buckets;
    GHashTable *by_label;
} Tally;

static void add_text(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);

    g_string_append_printf(out, "%s%s%s", before, escaped, after);
}

static char *label_of(const Decision *decision, Facet facet)
{
    const Finding *finding = decision->finding;
    const char *version = finding->sdk_version;
    const char *minor = version ? strchr(version, '.') : NULL;

    if (facet == FACET_DIRECTORY)
        return g_path_get_dirname(finding->file);
    if (facet != FACET_SDK)
        return g_strdup(facet == FACET_KIND ? kind_names[finding->kind] : verdict_names[decision->verdict]);
    if (minor)
        return g_strndup(version, (gsize)(minor + 1 - version) + strcspn(minor + 1, "."));
    return g_strdup(version ? version : "unknown");
}

static int by_label(gconstpointer a, gconstpointer b)
{
    return strverscmp((*(Bucket *const *)a)->label, (*(Bucket *const *)b)->label);
}

static int by_total(gconstpointer a, gconstpointer b)
{
    return (int)(*(Bucket *const *)b)->total - (int)(*(Bucket *const *)a)->total;
}

static Tally tally(const GPtrArray *decisions, Facet facet)
{
    const Tally result = {g_ptr_array_new_with_free_func(g_free),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};

    EACH (const Decision, decision, decisions) {
        g_autofree char *label = label_of(decision, facet);
        Bucket *bucket = g_hash_table_lookup(result.by_label, label);

        if (!bucket) {
            bucket = g_new0(Bucket, 1);
            bucket->label = g_steal_pointer(&label);
            bucket->index = result.buckets->len;
            g_hash_table_insert(result.by_label, bucket->label, bucket);
            g_ptr_array_add(result.buckets, bucket);
        }
        bucket->total++;
        bucket->counts[decision->verdict]++;
    }
    g_ptr_array_sort(result.buckets, facet == FACET_SDK ? by_label : by_total);
    return result;
}

static void add_chart(GString *out, const char *title, const GPtrArray *buckets, guint most_rows)
{
    guint largest = 1;

    EACH (const Bucket, bucket, buckets)
        largest = MAX(largest, bucket->total);
    g_string_append_printf(out, "<section><h2>%s</h2><div class=chart>\n", title);
    EACH (const Bucket, bucket, buckets) {
        if (bucket_index == most_rows)
            break;
        add_text(out, "<code>", bucket->label, "</code><span class=stack>");
        for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            if (bucket->counts[verdict])
                g_string_append_printf(out, "<i style='width:%.1f%%;--colour:var(--%s)' title='%u %s'></i>",
                                       100.0 * bucket->counts[verdict] / largest, verdict_names[verdict],
                                       bucket->counts[verdict], verdict_names[verdict]);
        g_string_append_printf(out, "</span><span>%u</span>\n", bucket->total);
    }
    g_string_append(out, "</div>");
    if (buckets->len > most_rows)
        g_string_append_printf(out, "<p>and %u more</p>", buckets->len - most_rows);
    g_string_append(out, "</section>\n");
}

static void add_filter(GString *out, Facet facet, const GPtrArray *buckets)
{
    if (buckets->len < 2)
        return;
    g_string_append_printf(out, "<fieldset><legend>%s</legend><label><input type=radio name=f%d checked>all</label>\n",
                           facet_names[facet], facet);
    EACH (const Bucket, bucket, buckets) {
        g_string_append_printf(out, "<label><input type=radio name=f%d id=f%d-%u>", facet, facet, bucket->index);
        add_text(out, "", bucket->label, "</label>\n");
    }
    g_string_append(out, "</fieldset>\n");
}

static void add_excerpt(GString *out, const Decision *decision)
{
    const Finding *finding = decision->finding;
    const Source *source = finding->site->source;

    g_string_append(out, "<pre>");
    for (guint line = MAX(finding->line, EXCERPT_BEFORE + 1) - EXCERPT_BEFORE;
         line <= MIN(finding->line + EXCERPT_AFTER, source->lines->len); line++) {
        const guint start = g_array_index(source->lines, guint, line - 1);
        g_autofree char *text =
            span_text(source, (Span){start, MIN(source_line_end(source, start), start + LONGEST_EXCERPT_LINE)});

        g_string_append_printf(out, "%s%5u  ", line == finding->line ? "<mark>" : "", line);
        add_text(out, "", text, line == finding->line ? "</mark>" : "\n");
    }
    g_string_append(out, "</pre>");
}

static void add_result(GString *out, const Decision *decision, const char *target)
{
    static const char *const marks[] = {"passed><b>&#10003;</b>", "failed><b>&#10007;</b>", "mixed><b>&#177;</b>",
                                        "unclear><b>?</b>", "unclear><b>&ndash;</b>"};

    g_string_append(out, "<td class=result>");
    EACH_IN (const Evidence, evidence, decision->evidence) {
        if (!g_str_equal(evidence->target, target))
            continue;

        g_autofree char *summary = describe_evidence(decision, evidence);
        const double headroom = evidence->headroom;
        g_string_append_printf(out, "<div class=%s%s", marks[evidence->result], summary);
        if (!isnan(headroom))
            g_string_append_printf(
                out, "<span class='bar%s' title='share of the tolerance in use'><i style='width:%.0f%%'></i></span>",
                headroom_is_thin(headroom) ? " thin" : "", 100 * (1 - headroom));
        g_string_append(out, "</div>");
    }
    g_string_append(out, "</td>");
}

static void add_row(GString *out, const Decision *decision, const Tally *tallies, const GPtrArray *targets)
{
    const Finding *finding = decision->finding;
    g_autofree char *what = describe_finding(finding);

    g_string_append(out, "<tr class='finding");
    for (Facet facet = 0; facet < FACETS; facet++) {
        g_autofree char *label = label_of(decision, facet);

        g_string_append_printf(out, " f%d-%u", facet,
                               ((const Bucket *)g_hash_table_lookup(tallies[facet].by_label, label))->index);
    }
    g_string_append_printf(out, "'><td><span class=verdict style='--colour:var(--%s)'>%s</span></td>",
                           verdict_names[decision->verdict],
                           decision->verdict ? verdict_names[decision->verdict] : kind_names[finding->kind]);
    add_text(out, "<td><details><summary><code>", what, "</code>");
    if (decision->proposed)
        add_text(out, " &rarr; <code>", decision->proposed, "</code>");
    add_text(out, "<br><small>", finding->file, "");
    g_string_append_printf(out, ":%u &middot; %s</small></summary>", finding->line, finding->id);
    if (decision->reason)
        add_text(out, "<p>", decision->reason, "</p>");
    EACH (const char, note, decision->notes)
        add_text(out, "<p>", note, "</p>");
    add_excerpt(out, decision);
    add_text(out, "</details></td><td>", finding->sdk_version ? finding->sdk_version : "", "</td>");
    if (!decision->evidence->len && targets->len) {
        g_string_append_printf(out, "<td colspan=%u>", targets->len);
        add_text(out, "<small>", decision->reason ? decision->reason : "", "</small></td>");
    }
    EACH (const char, target, targets)
        if (decision->evidence->len)
            add_result(out, decision, target);
    g_string_append(out, "</tr>\n");
}

static void add_grid(GString *out, const GPtrArray *decisions, const Tally *tallies)
{
    g_autoptr(GPtrArray) targets = strings_new();

    EACH (const Decision, decision, decisions)
        EACH_IN (const Evidence, evidence, decision->evidence)
            strings_add(targets, evidence->target);
    g_string_append(out, "<div class=grid><table><thead><tr><th></th><th>Workaround</th><th>SDK</th>");
    EACH (const char, target, targets)
        add_text(out, "<th>", target, "</th>");
    g_string_append(out, "</tr></thead><tbody>\n");
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        EACH (const Decision, decision, decisions)
            if (decision->verdict == verdict)
                add_row(out, decision, tallies, targets);
    g_string_append(out, "</tbody></table></div>\n");
}

static void add_diff(GString *out, const char *diff)
{
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);

    g_string_append(out, "<h2>Proposed diff</h2><pre id=diff>");
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "+++ ") || g_str_has_prefix(*line, "--- ") || g_str_has_prefix(*line, "index "))
            continue;
        if (**line == '+' || **line == '-')
            add_text(out, **line == '+' ? "<ins>" : "<del>", *line, **line == '+' ? "</ins>" : "</del>");
        else
            add_text(out, g_str_has_prefix(*line, "diff ") ? "<b>" : "", *line,
                     g_str_has_prefix(*line, "diff ") ? "</b>\n" : "\n");
    }
    g_string_append(out, "</pre>\n");
}

void report_html(GString *out, const Report *report)
{
    g_autofree char *confidence = describe_confidence(report->decisions);
    Tally tallies[FACETS];

    g_string_append_printf(
        out,
        "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<meta name=viewport content='width=device-width'><title>Test workarounds</title>\n<style>\n%s",
        embedded_text("tool/report/page.css"));
    for (Facet facet = 0; facet < FACETS; facet++) {
        tallies[facet] = tally(report->decisions, facet);
        for (guint i = 0; i < tallies[facet].buckets->len; i++)
            g_string_append_printf(out, "body:has(#f%d-%u:checked) .finding:not(.f%d-%u) { display: none; }\n", facet,
                                   i, facet, i);
    }
    g_string_append_printf(out, "</style>\n<body><h1>%u test workaround%s</h1><p>", report->decisions->len,
                           plural(report->decisions->len));
    for (Verdict verdict = VERDICT_STALE; report->verified && verdict < VERDICT_COUNT; verdict++)
        g_string_append_printf(out, "<span class=verdict style='--colour:var(--%s)'>%u %s</span> ",
                               verdict_names[verdict], decisions_count(report->decisions, verdict),
                               verdict_names[verdict]);
    g_string_append_printf(out, "%s</p>\n<div class=charts>\n", confidence ? confidence : "");
    add_chart(out, "By SDK version", tallies[FACET_SDK].buckets, G_MAXUINT);
    add_chart(out, "By directory", tallies[FACET_DIRECTORY].buckets, MOST_CHART_ROWS);
    g_string_append(out, "</div>\n<h2>Findings</h2>\n");
    for (Facet facet = 0; facet < FACETS; facet++)
        add_filter(out, facet, tallies[facet].buckets);
    add_grid(out, report->decisions, tallies);
    if (report->diff && *report->diff)
        add_diff(out, report->diff);
    g_string_append(out, "</body></html>\n");
    for (Facet facet = 0; facet < FACETS; facet++) {
        g_ptr_array_unref(tallies[facet].buckets);
        g_hash_table_unref(tallies[facet].by_label);
    }
}
