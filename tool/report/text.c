/* Compiler-style text for a terminal. A sweep's report ends with what matters most: what waits for another target, what
 * changes, and the totals. */
#include "tool/project/vendored.h"
#include "tool/report/report.h"

/* So many findings that were not run for one cause get one line together. */
enum { FEWEST_IN_A_GROUP = 3 };

static const char *const verdict_colours[VERDICT_COUNT] = {"1;35", "1;32", "1;36", "1;31", "1;33", "1;35", "1;34"};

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

static void add_heading(GString *out, const Report *report, const Decision *decision)
{
    const Finding *finding = decision->finding;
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
        paint(out, report, verdict_colours[decision->verdict],
              decision->verdict ? verdict_names[decision->verdict] : kind_names[finding->kind]);
    g_string_append_printf(out, ": %s", shown);
    if (finding->sdk_version && !decision->reason)
        g_string_append_printf(out, " (SDK %s)", finding->sdk_version);
    g_string_append_printf(out, " [%s]\n", finding->id);
}

static void add_finding(GString *out, const Report *report, const Decision *decision)
{
    const Finding *finding = decision->finding;

    add_heading(out, report, decision);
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
        add_line(out, "note",
                 finding->left_out_by ? interned("it is off only where %s is false", finding->left_out_by) : NULL);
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

/* Why a sweep did not run the finding anywhere, interned; NULL if it did. */
static const char *cause_of_no_run(const Decision *decision)
{
    EACH_IN (const Evidence, evidence, decision->evidence)
        if (evidence->result != RESULT_NOT_APPLICABLE)
            return NULL;
    return decision->verdict == VERDICT_HELD || decision->verdict == VERDICT_UNPROVEN
               ? interned("%s%s%s", decision->reason, decision->help ? "; " : "", decision->help ? decision->help : "")
               : NULL;
}

static void add_group(GString *out, const Report *report, const GPtrArray *group)
{
    const Decision *first = group->pdata[0];
    const char *file = first->finding->file;
    guint more_files = 0;

    EACH (const Decision, decision, group) {
        more_files += !g_str_equal(decision->finding->file, file);
        file = decision->finding->file;
    }

    g_autofree char *place = text_line(first->finding->file, G_MAXINT);
    g_autofree char *cause = text_line(cause_of_no_run(first), G_MAXINT);
    paint(out, report, "1",
          more_files ? interned("%s and %u more file%s: ", place, more_files, plural(more_files))
                     : interned("%s: ", place));
    paint(out, report, verdict_colours[first->verdict], verdict_names[first->verdict]);
    g_string_append_printf(out, ": %u findings: %s\n", group->len, cause);
}

/* One line each, and each distinct help once. */
static void add_waiting(GString *out, const Report *report, const GPtrArray *waiting)
{
    g_autoptr(GHashTable) by_help = lists_new();
    g_autoptr(GPtrArray) helps = g_ptr_array_new();

    EACH (const Decision, decision, waiting) {
        const char *key = interned("%s\n%s", decision->passes_on, decision->help);

        interned_add(helps, key);
        lists_add(by_help, key, decision);
    }
    EACH (const char, key, helps) {
        const GPtrArray *alike = lists_get(by_help, key);
        const Decision *first = alike->pdata[0];

        g_string_append_printf(out, "\n%u pass%s without the workaround on %s, and wait%s for another target:\n",
                               alike->len, alike->len == 1 ? "es" : "", first->passes_on, alike->len == 1 ? "s" : "");
        EACH (const Decision, decision, alike)
            add_heading(out, report, decision);
        add_line(out, "help", first->help);
    }
}

/* How many decisions after this one are of further tests under the same platform's #if, in a scan's list. */
static guint count_under_same_if(const Report *report, const GPtrArray *decisions, guint index)
{
    const Decision *first = decisions->pdata[index];
    guint count = 0;

    for (; first->finding->left_out_by && !first->verdict && !report->objections && index + count + 1 < decisions->len;
         count++) {
        const Finding *next = ((const Decision *)decisions->pdata[index + count + 1])->finding;

        if (g_strcmp0(next->left_out_by, first->finding->left_out_by) != 0 ||
            !g_str_equal(next->file, first->finding->file) || g_strcmp0(next->hold, first->finding->hold) != 0)
            break;
    }
    return count;
}

/* Returns how many more it has spoken for. */
static guint add_with_its_like(GString *out, const Report *report, const GPtrArray *decisions, guint index)
{
    const guint more = count_under_same_if(report, decisions, index);
    g_autoptr(GPtrArray) names = strings_new();

    add_finding(out, report, decisions->pdata[index]);
    for (guint i = index + 1; i <= index + more; i++) {
        const Finding *finding = ((const Decision *)decisions->pdata[i])->finding;

        g_ptr_array_add(names, g_strdup_printf("%s [%s]", finding->name, finding->id));
    }

    g_autofree char *list = more ? strings_join(names, ", ") : NULL;
    add_line(out, "as are", list);
    return more;
}

static void add_findings(GString *out, const Report *report, const GPtrArray *decisions)
{
    g_autoptr(GHashTable) by_cause = lists_new();
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GPtrArray) changed = g_ptr_array_new();

    EACH (const Decision, decision, decisions)
        if (!report->in_full && cause_of_no_run(decision))
            lists_add(by_cause, cause_of_no_run(decision), decision);
    for (guint i = 0; i < decisions->len; i++) {
        Decision *decision = decisions->pdata[i];
        const GPtrArray *group = lists_get(by_cause, cause_of_no_run(decision));

        if (group->len < FEWEST_IN_A_GROUP && (decision->passes_on || decision_cleans(decision)))
            g_ptr_array_add(decision->passes_on ? waiting : changed, decision);
        else if (group->len < FEWEST_IN_A_GROUP)
            i += add_with_its_like(out, report, decisions, i);
        else if (group->pdata[0] == decision)
            g_ptr_array_add(groups, (gpointer)group);
    }
    if (groups->len)
        g_string_append(out, "\nNot run; `--verdict held,unproven` lists each:\n");
    EACH (const GPtrArray, group, groups)
        add_group(out, report, group);
    add_waiting(out, report, waiting);
    if (changed->len && changed->len < decisions->len)
        g_string_append_c(out, '\n');
    EACH (const Decision, decision, changed)
        add_finding(out, report, decision);
}

static void add_quarantine(GString *out, const Report *report)
{
    g_autoptr(GPtrArray) groups = decisions_by_cause(report->decisions);

    EACH (const GPtrArray, group, groups) {
        g_autofree char *cause = text_line(((const Decision *)group->pdata[0])->cause, G_MAXINT);

        g_string_append(out, group_index ? "\n" : "");
        paint(out, report, "1;31", interned("%u workaround%s for: ", group->len, plural(group->len)));
        g_string_append_printf(out, "%s\n", cause);
        EACH (const Decision, decision, group) {
            const Finding *finding = decision->finding;
            g_autofree char *line =
                text_line(interned("%s:%u:%u: %s: %s [%s]", finding->file, finding->line, finding->column,
                                   decision->addition, decision->reason, finding->id),
                          G_MAXINT);

            g_string_append_printf(out, "%s\n", line);
            EACH (const char, note, decision->notes)
                add_line(out, "note", note);
        }
    }
    report_red_text(out, report);
}

static void add_sweep(GString *out, const Report *report)
{
    g_autofree char *confidence = describe_confidence(report->decisions);
    g_autoptr(GPtrArray) vendored = g_ptr_array_new();
    g_autoptr(GPtrArray) own = g_ptr_array_new();

    EACH (Decision, decision, report->decisions) {
        if (decision->finding->vendored_in && !report->objections)
            g_ptr_array_add(vendored, (gpointer)decision->finding);
        else
            g_ptr_array_add(own, decision);
    }

    g_autofree char *summary = vendored_summary(vendored);
    g_autofree char *shown = summary ? text_printable(summary) : NULL;
    if (shown && report->verified)
        g_string_append_printf(out, "%s\n", shown);
    add_findings(out, report, own);
    if (shown && !report->verified)
        g_string_append_printf(out, "%s\n", shown);
    if (report->objections)
        return;
    report_red_text(out, report);
    if (report->trend && !report->verified)
        report_trend_text(out, report->trend);
    if (report->decisions->len)
        add_summary(out, report);
    else
        g_string_append(out, "No workarounds found.\n");
    if (confidence)
        g_string_append_printf(out, "\n%s\n", confidence);
}

void report_text(GString *out, const Report *report)
{
    (report->quarantines ? add_quarantine : add_sweep)(out, report);
}
