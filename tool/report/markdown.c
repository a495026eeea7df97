/* Markdown, for a pull request's body or a job summary. All text from sources and logs stands in code spans. */
#include "tool/report/report.h"

enum { LONGEST_CELL = 300, ROOM_FOR_THE_END = 1200 };

static void add_code(GString *out, const char *text)
{
    g_autofree char *inert = text_inert(text, LONGEST_CELL);
    g_autoptr(GString) cell = g_string_new(g_strdelimit(inert, "`", '\''));

    /* Forges disagree on a backslash before a bar, so the bar is replaced rather than escaped. */
    g_string_replace(cell, "|", "\xC2\xA6", 0);
    g_string_append_printf(out, "`%s`", cell->len ? cell->str : " ");
}

static void add_place(GString *out, const Decision *decision)
{
    g_autofree char *place = g_strdup_printf("%s:%u", decision->finding->file, decision->finding->line);

    g_string_append(out, "| ");
    add_code(out, place);
    g_string_append(out, " | ");
}

static void add_change(GString *out, const Decision *decision)
{
    g_autofree char *change = describe_change(decision);

    add_place(out, decision);
    add_code(out, change);
    g_string_append(out, decision_has_thin_headroom(decision) ? " **thin headroom** | " : " | ");
    EACH_IN (const Evidence, evidence, decision->evidence) {
        g_autofree char *summary = describe_evidence(decision, evidence);
        g_autofree char *target = g_strconcat(evidence->target, evidence->sdk ? ", " : "", evidence->sdk, NULL);

        g_string_append(out, evidence_index ? "<br>" : "");
        add_code(out, target);
        g_string_append_printf(out, ": %s", summary);
    }
    EACH (const char, note, decision->notes)
        add_code(g_string_append(out, "<br>"), note);
    g_string_append_printf(out, " | `%s` |\n", decision->finding->id);
}

static void add_remaining(GString *out, const Decision *decision)
{
    const Finding *finding = decision->finding;
    g_autofree char *what = describe_finding(finding);
    const char *why = decision->reason         ? decision->reason
                      : finding->stated_reason ? finding->stated_reason
                                               : finding->comment;

    add_place(out, decision);
    add_code(out, what);
    g_string_append_printf(out, " | %s | ",
                           decision->verdict ? verdict_names[decision->verdict] : kind_names[finding->kind]);
    if (why)
        add_code(out, why);
    g_string_append_printf(out, " | `%s` |\n", finding->id);
}

/* Adds the findings whose verdict is from `first` to `last`, as far as they fit. */
static void add_table(GString *out, const Report *report, Verdict first, Verdict last, const char *heading,
                      void (*add_row)(GString *, const Decision *))
{
    guint rows = 0;
    guint omitted = 0;

    for (Verdict verdict = first; verdict <= last; verdict++) {
        EACH (const Decision, decision, report->decisions) {
            if (decision->verdict != verdict)
                continue;
            g_string_append(out, rows++ ? "" : heading);

            const gsize before = out->len;
            add_row(out, decision);
            if (report->limit && (omitted || out->len + ROOM_FOR_THE_END > report->limit)) {
                g_string_truncate(out, before);
                omitted++;
            }
        }
    }
    if (omitted)
        g_string_append_printf(out, "\n%u more did not fit here. `unskip verify` lists them all.\n", omitted);
}

#define CHANGE_COLUMNS "\n\n| Place | Change | Evidence | Id |\n|---|---|---|---|\n"

void report_markdown(GString *out, const Report *report)
{
    g_autofree char *confidence = describe_confidence(report->decisions);
    const guint total = report->decisions->len;

    g_string_append_printf(out, "## Test workarounds\n\nunskip found %u workaround%s", total, plural(total));
    for (Verdict verdict = VERDICT_STALE; report->verified && verdict < VERDICT_COUNT; verdict++)
        g_string_append_printf(out, "%s %u %s", verdict == VERDICT_STALE ? ":" : ",",
                               decisions_count(report->decisions, verdict), verdict_names[verdict]);
    g_string_append_printf(out, ".%s%s\n", confidence ? " " : "", confidence ? confidence : "");
    add_table(out, report, VERDICT_NONE, VERDICT_NONE,
              "\n| Place | Workaround | Kind | Reason | Id |\n|---|---|---|---|---|\n", add_remaining);
    add_table(out, report, VERDICT_STALE, VERDICT_STALE,
              report->applied ? "\n### Removed" CHANGE_COLUMNS : "\n### Can be removed" CHANGE_COLUMNS, add_change);
    add_table(out, report, VERDICT_LOOSE, VERDICT_LOOSE,
              report->applied ? "\n### Tightened" CHANGE_COLUMNS : "\n### Can be tightened" CHANGE_COLUMNS, add_change);
    add_table(out, report, VERDICT_NEEDED, VERDICT_HELD,
              "\n### What stays, and why\n\n| Place | Workaround | Verdict | Why | Id |\n|---|---|---|---|---|\n",
              add_remaining);
    if (report->applied && confidence)
        g_string_append(out, "\nHeadroom is the share of a tolerance that the target left unused. "
                             "`unskip restore ID` puts one workaround back.\n");
}
