/* Markdown, as for a job summary. */
#include "tool/report/markdown.h"
#include "tool/base/pattern.h"

enum { LONGEST_CELL = 300, MOST_REASONS = 3, MOST_RED_IN_A_BODY = 25 };

void markdown_code(GString *out, const char *text)
{
    g_autofree char *inert = text_inert(text, LONGEST_CELL);
    /* GitLab closes a tracker's ticket on "fixes ABC-12" even in a code span, but not across a no-break space. */
    g_autofree char *harmless = pattern_replace(
        PATTERN("\\b((?i:clos|fix|resolv|implement)\\w*:?) (?=(?:issues? )?[A-Z]\\w+-\\d)"), inert, "${1}\xC2\xA0");
    g_autoptr(GString) cell = g_string_new(g_strdelimit(harmless ? harmless : inert, "`", '\''));

    /* Forges disagree on a backslash before a bar, so the bar is replaced rather than escaped. */
    g_string_replace(cell, "|", "\xC2\xA6", 0);
    g_string_append_printf(out, "`%s`", cell->len ? cell->str : " ");
}

void markdown_place(GString *out, const Provenance *provenance, const Finding *finding)
{
    g_autofree char *url = describe_file_url(provenance, finding->file);
    g_autofree char *place = g_strdup_printf("%s:%u", finding->file, finding->line);

    markdown_code(g_string_append(out, url ? "[" : ""), place);
    if (url)
        g_string_append_printf(out, "](%s#L%u)", url, finding->line);
}

/* The end of a row. */
static void add_notes_and_id(GString *out, const Decision *decision)
{
    EACH (const char, note, decision->notes)
        markdown_code(g_string_append(out, "<br>"), note);
    if (decision->help)
        markdown_code(g_string_append(out, "<br>Next: "), decision->help);
    g_string_append_printf(out, " | `%s` |\n", decision->finding->id);
}

void markdown_change(GString *out, const Decision *decision)
{
    g_autofree char *change = describe_change(decision);

    markdown_code(out, change);
    g_string_append(out, decision_has_thin_headroom(decision) ? " **thin headroom**" : "");
}

void markdown_evidence(GString *out, const Decision *decision, const Evidence *evidence)
{
    g_autofree char *summary = describe_evidence(decision, evidence);
    g_autofree char *target = g_strconcat(evidence->target, evidence->sdk ? ", " : "", evidence->sdk, NULL);

    markdown_code(out, target);
    g_string_append_printf(out, ": %s", summary);
}

static void add_change(GString *out, const Decision *decision)
{
    markdown_change(out, decision);
    g_string_append(out, " | ");
    EACH_IN (const Evidence, evidence, decision->evidence)
        markdown_evidence(g_string_append(out, evidence_index ? "<br>" : ""), decision, evidence);
    add_notes_and_id(out, decision);
}

static void add_remaining(GString *out, const Decision *decision)
{
    const Finding *finding = decision->finding;
    g_autofree char *what = describe_finding(finding);
    const char *why = decision->reason         ? decision->reason
                      : finding->stated_reason ? finding->stated_reason
                                               : finding->comment;

    markdown_code(out, what);
    g_string_append_printf(out, " | %s",
                           decision->verdict ? verdict_names[decision->verdict] : kind_names[finding->kind]);
    for (Obligation obligation = 0; decision->verdict == VERDICT_UNPROVEN && obligation < OBLIGATION_COUNT;
         obligation++)
        if (decision->proof[obligation].state != STATE_MET && decision->proof[obligation].reason == decision->reason)
            g_string_append_printf(out, "<br>%s: %s", obligation_names[obligation],
                                   state_names[decision->proof[obligation].state]);
    g_string_append(out, " | ");
    if (why)
        markdown_code(out, why);
    add_notes_and_id(out, decision);
}

/* The findings of one table. */
typedef struct {
    Verdict first, last;
    gboolean narrowed;
} Rows;

/* Adds them as far as they fit. */
static void add_table(GString *out, const Report *report, Rows wanted, const char *heading,
                      void (*add_row)(GString *, const Decision *))
{
    guint rows = 0;
    guint omitted = 0;

    for (Verdict verdict = wanted.first; verdict <= wanted.last; verdict++) {
        EACH (const Decision, decision, report->decisions) {
            if (decision->verdict != verdict || (decision->narrowing != NULL) != wanted.narrowed)
                continue;
            g_string_append(out, rows++ ? "" : heading);

            const gsize before = out->len;
            markdown_place(g_string_append(out, "| "), report->provenance, decision->finding);
            add_row(g_string_append(out, " | "), decision);
            if (report->limit && (omitted || out->len + MARKDOWN_ROOM_FOR_THE_END > report->limit)) {
                g_string_truncate(out, before);
                omitted++;
            }
        }
    }
    if (omitted)
        g_string_append_printf(out, "\n%u more did not fit here. `unskip scan` lists them all.\n", omitted);
}

/* One obligation of the cleaned findings: each way in which it was met, with how often if there are several. */
static void add_obligation(GString *out, const GPtrArray *decisions, Obligation obligation)
{
    g_autoptr(GHashTable) by_reason = lists_new();
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    guint others = 0;

    EACH (const Decision, decision, decisions) {
        const char *reason = intern(decision->proof[obligation].reason);

        if (!decision_cleans(decision) || decision->proof[obligation].state != STATE_MET)
            continue;
        if (!lists_get(by_reason, reason)->len)
            interned_append(reasons, reason);
        lists_add(by_reason, reason, decision);
    }
    g_string_append_printf(out, "| %s | ", obligation_names[obligation]);
    EACH (const char, reason, reasons) {
        const guint count = lists_get(by_reason, reason)->len;

        if (reason_index >= MOST_REASONS) {
            others += count;
            continue;
        }
        markdown_code(g_string_append(out, reason_index ? "<br>" : ""), reason);
        if (reasons->len > 1)
            g_string_append_printf(out, " (%u)", count);
    }
    if (others)
        g_string_append_printf(out, "<br>%u more in other ways", others);
    g_string_append(out, " |\n");
}

GString *markdown_proof(const GPtrArray *decisions)
{
    GString *out = g_string_new(NULL);
    gboolean cleans = FALSE;
    gboolean is_green = FALSE;

    EACH (const Decision, decision, decisions) {
        cleans |= decision_cleans(decision);
        is_green |= decision_cleans(decision) && decision->proof[OBLIGATION_GREEN].state == STATE_MET;
    }
    if (!cleans)
        return out;
    g_string_append_printf(
        out,
        "\n### Proof\n\nEach change has met every obligation%s; a narrowing, on the targets that lose "
        "the workaround. `unskip explain ID` gives one finding's proof and runs.\n\n"
        "| Obligation | How it was met |\n|---|---|\n",
        is_green ? "" : " but `green`, which `unskip fix` checks");
    for (Obligation obligation = 0; obligation < OBLIGATION_COUNT; obligation++)
        if (obligation != OBLIGATION_GREEN || is_green)
            add_obligation(out, decisions, obligation);
    return out;
}

#define CHANGE_COLUMNS "\n\n| Place | Change | Evidence | Id |\n|---|---|---|---|\n"

static void add_red(GString *out, const Report *report)
{
    const guint most = report->limit ? MOST_RED_IN_A_BODY : G_MAXUINT;

    if (!report->red || !report->red->len)
        return;
    g_string_append_printf(out, "\n### %s\n\n", describe_red_count(report));
    EACH_IN (const SeenTest, seen, report->red) {
        if (seen_index == most) {
            g_string_append_printf(out, "- and %u more\n", report->red->len - most);
            break;
        }
        markdown_code(g_string_append(out, "- "), describe_red(seen));
        if (describe_red_advice(seen))
            markdown_code(g_string_append(out, "<br>Next: "), describe_red_advice(seen));
        g_string_append_c(out, '\n');
    }
    if (!report->quarantines)
        g_string_append(out, "\n`unskip quarantine` " QUARANTINE_ADVICE "\n");
}

void markdown_heading(GString *out, const Report *report)
{
    g_autofree char *confidence = describe_confidence(report->decisions);
    const guint total = report->decisions->len;

    g_string_append_printf(out, "## Test workarounds\n\nunskip found %u workaround%s", total, plural(total));
    for (Verdict verdict = VERDICT_STALE; report->verified && verdict < VERDICT_COUNT; verdict++)
        g_string_append_printf(out, "%s %u %s", verdict == VERDICT_STALE ? ":" : ",",
                               decisions_count(report->decisions, verdict), verdict_names[verdict]);
    g_string_append_printf(out, ".%s%s\n", confidence ? " " : "", confidence ? confidence : "");
    add_red(out, report);
}

void markdown_what_stays(GString *out, const Report *report)
{
    add_table(out, report, (Rows){VERDICT_NEEDED, VERDICT_HELD, FALSE},
              "\n### What stays, and why\n\n| Place | Workaround | Verdict | Why | Id |\n|---|---|---|---|---|\n",
              add_remaining);
}

static void add_quarantine(GString *out, const Report *report)
{
    g_autoptr(GPtrArray) groups = decisions_by_cause(report->decisions);

    g_string_append_printf(out, "## Quarantine\n\nunskip added %u workaround%s.\n", report->decisions->len,
                           plural(report->decisions->len));
    EACH (const GPtrArray, group, groups) {
        Report part = *report;

        part.decisions = group;
        markdown_code(g_string_append(out, "\n### "), ((const Decision *)group->pdata[0])->cause);
        add_table(out, &part, (Rows){VERDICT_NEEDED, VERDICT_FLAKY, FALSE}, CHANGE_COLUMNS, add_change);
    }
    add_red(out, report);
}

static void add_sweep(GString *out, const Report *report)
{
    g_autoptr(GString) proof = markdown_proof(report->decisions);

    markdown_heading(out, report);
    add_table(out, report, (Rows){VERDICT_NONE, VERDICT_NONE, FALSE},
              "\n| Place | Workaround | Kind | Reason | Id |\n|---|---|---|---|---|\n", add_remaining);
    add_table(out, report, (Rows){VERDICT_STALE, VERDICT_STALE, FALSE},
              report->applied ? "\n### Removed" CHANGE_COLUMNS : "\n### Can be removed" CHANGE_COLUMNS, add_change);
    add_table(out, report, (Rows){VERDICT_LOOSE, VERDICT_LOOSE, FALSE},
              report->applied ? "\n### Tightened" CHANGE_COLUMNS : "\n### Can be tightened" CHANGE_COLUMNS, add_change);
    add_table(out, report, (Rows){VERDICT_LOOSE, VERDICT_NEEDED, TRUE}, "\n### Narrowed" CHANGE_COLUMNS, add_change);
    g_string_append(out, proof->str);
    markdown_what_stays(out, report);
    if (report->applied && proof->len)
        g_string_append(out, "\nHeadroom is the share of a tolerance that the target left unused. "
                             "`unskip restore ID` puts one workaround back.\n");
}

void report_markdown(GString *out, const Report *report)
{
    (report->quarantines ? add_quarantine : add_sweep)(out, report);
}
