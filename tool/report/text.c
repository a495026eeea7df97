/* Compiler-style text for a terminal, with a summary table. */
#include "tool/project/vendored.h"
#include "tool/report/report.h"
#include <string.h>

static void paint(GString *out, const Report *report, const char *colour, const char *text)
{
    g_string_append_printf(out, report->colour ? "\033[%sm%s\033[0m" : "%.0s%s", colour, text);
}

static void add_line(GString *out, const char *label, const char *text)
{
    g_autofree char *shown = text ? text_printable(text) : NULL;

    if (shown)
        g_string_append_printf(out, "  %s: %s\n", label, shown);
}

static void add_excerpt(GString *out, const Report *report, const Decision *decision)
{
    const Finding *finding = decision->finding;
    g_autofree char *line = text_printable(finding->source_line);
    g_autofree char *raw_lead = g_strndup(finding->source_line, finding->column - 1);
    g_autofree char *lead = text_printable(raw_lead);

    g_string_append_printf(out, "%5u | %s\n      | ", finding->line, line);
    for (const char *at = lead; *at; at = g_utf8_next_char(at))
        g_string_append_c(out, *at == '\t' ? '\t' : ' ');
    paint(out, report, "1;32", "^");
    g_string_append_c(out, '\n');
}

static void add_finding(GString *out, const Report *report, const Decision *decision)
{
    const Finding *finding = decision->finding;
    static const char *const colours[VERDICT_COUNT] = {"1;35", "1;32", "1;36", "1;31", "1;33", "1;35", "1;34"};
    g_autofree char *file = text_printable(finding->file);
    g_autofree char *place =
        g_strdup_printf("%s:%u:%u: ", g_strdelimit(file, "\n", '?'), finding->line, finding->column);
    g_autofree char *what = describe_finding(finding);
    g_autofree char *message = decision->reason ? g_strconcat(what, ": ", decision->reason, NULL) : g_strdup(what);
    g_autofree char *shown = text_line(message, G_MAXINT);

    paint(out, report, "1", place);
    if (report->objections)
        paint(out, report, "1;31", "error");
    else
        paint(out, report, colours[decision->verdict],
              decision->verdict ? verdict_names[decision->verdict] : kind_names[finding->kind]);
    g_string_append_printf(out, ": %s", shown);
    if (finding->sdk_version && !decision->reason)
        g_string_append_printf(out, " (SDK %s)", finding->sdk_version);
    g_string_append_printf(out, " [%s]\n", finding->id);
    add_excerpt(out, report, decision);
    EACH_IN (const Evidence, evidence, decision->evidence) {
        g_autofree char *summary = describe_evidence(decision, evidence);

        if (finding->value && decision->verdict != VERDICT_UNPROVEN)
            add_line(out, evidence->target, summary);
    }
    if (!decision->verdict && !report->objections) {
        add_line(out, "held", finding->hold);
        add_line(out, "note", finding->obstacle);
        add_line(out, "masked by", finding->masked_by);
    }
    EACH (const char, note, decision->notes)
        add_line(out, "note", note);
    add_line(out, "help", decision->help);
}

static void add_summary(GString *out, const Report *report)
{
    guint counts[KIND_COUNT + 1][VERDICT_COUNT + 1] = {0};
    const guint first = report->verified ? VERDICT_STALE : VERDICT_COUNT;

    EACH (const Decision, decision, report->decisions) {
        counts[decision->finding->kind][decision->verdict]++;
        counts[decision->finding->kind][VERDICT_COUNT]++;
        counts[KIND_COUNT][decision->verdict]++;
        counts[KIND_COUNT][VERDICT_COUNT]++;
    }
    g_string_append_printf(out, "\n%-14s", "");
    for (guint column = first; column <= VERDICT_COUNT; column++)
        g_string_append_printf(out, "%9s", column < VERDICT_COUNT ? verdict_names[column] : "total");
    for (guint row = 0; row <= KIND_COUNT; row++) {
        if (!counts[row][VERDICT_COUNT])
            continue;
        g_string_append_printf(out, "\n%-14s", row < KIND_COUNT ? kind_names[row] : "total");
        for (guint column = first; column <= VERDICT_COUNT; column++)
            g_string_append_printf(out, "%9u", counts[row][column]);
    }
    g_string_append_c(out, '\n');
}

void report_text(GString *out, const Report *report)
{
    g_autofree char *confidence = describe_confidence(report->decisions);
    g_autoptr(GPtrArray) vendored = g_ptr_array_new();

    EACH (const Decision, decision, report->decisions) {
        if (decision->finding->vendored_in && !report->objections)
            g_ptr_array_add(vendored, (gpointer)decision->finding);
        else
            add_finding(out, report, decision);
    }

    g_autofree char *summary = vendored_summary(vendored);
    g_autofree char *shown = summary ? text_printable(summary) : NULL;
    if (shown)
        g_string_append_printf(out, "%s\n", shown);
    if (report->objections)
        return;
    if (report->decisions->len)
        add_summary(out, report);
    else
        g_string_append(out, "No workarounds found.\n");
    if (confidence)
        g_string_append_printf(out, "\n%s\n", confidence);
}
