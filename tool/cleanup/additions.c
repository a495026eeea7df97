#include "tool/cleanup/additions.h"

#include "tool/cleanup/cleanup.h"
#include "tool/syntax/edits.h"

static int by_start(gconstpointer a, gconstpointer b)
{
    const Span first = *(const Span *)a;
    const Span second = *(const Span *)b;

    return first.start != second.start ? (first.start > second.start) - (first.start < second.start)
                                       : (first.end > second.end) - (first.end < second.end);
}

static void append_lines(GString *out, const char *text, const char *newline)
{
    g_autoptr(GString) lines = g_string_new(text);

    g_string_replace(lines, "\n", newline, 0);
    g_string_append(out, lines->str);
}

static void end_line(GString *out, const char *newline)
{
    if (out->len && out->str[out->len - 1] != '\n' && out->str[out->len - 1] != '\r')
        g_string_append(out, newline);
}

/* One edit for the lines of some splices. */
static gboolean write_lines(const Source *source, Edits *edits, Span lines, const char *condition, GArray *splices)
{
    const char *newline = source_newline(source, lines.start);
    g_autoptr(GString) text = g_string_new(NULL);
    guint at = lines.start;

    if (condition && lines.end > lines.start && source_has_directive(source, lines))
        return FALSE;
    g_array_sort(splices, by_start);
    if (condition)
        g_string_append_printf(text, "#if %s%s", condition, newline);
    EACH_IN (const Splice, splice, splices) {
        if (splice->span.start < at || splice->span.end > lines.end)
            return FALSE;
        g_string_append_len(text, source->text + at, splice->span.start - at);
        append_lines(text, splice->text, newline);
        at = splice->span.end;
    }
    g_string_append_len(text, source->text + at, lines.end - at);
    if (condition && lines.end > lines.start) {
        end_line(text, newline);
        g_string_append_printf(text, "#else%s%.*s", newline, (int)(lines.end - lines.start),
                               source->text + lines.start);
        end_line(text, newline);
    }
    if (condition)
        g_string_append_printf(text, "#endif%s", newline);
    edits_replace(edits, lines, "%s", text->str);
    return TRUE;
}

GBytes *additions_apply(const Source *source, const GArray *additions)
{
    g_autoptr(Edits) edits = edits_new(source);
    g_autoptr(GArray) sorted = g_array_copy((GArray *)additions);

    g_array_sort(sorted, by_start);
    for (guint next = 0; next < sorted->len;) {
        Addition first = g_array_index(sorted, Addition, next);
        g_autoptr(GArray) splices = g_array_new(FALSE, FALSE, sizeof(Splice));

        do {
            const Addition *addition = &g_array_index(sorted, Addition, next++);

            if (addition->condition != first.condition)
                return NULL;
            first.lines.end = MAX(first.lines.end, addition->lines.end);
            for (guint i = 0; i < MOST_SPLICES && addition->splices[i].text; i++)
                g_array_append_val(splices, addition->splices[i]);
        } while (next < sorted->len && g_array_index(sorted, Addition, next).lines.start < first.lines.end);
        if (!write_lines(source, edits, first.lines, first.condition, splices))
            return NULL;
    }
    return edits_apply(edits);
}

GPtrArray *additions_found(const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    GPtrArray *found = g_ptr_array_new();

    EACH (const Finding, finding, before)
        if (finding->noted)
            g_hash_table_add(known, (gpointer)finding->id);
    EACH (Finding, finding, after)
        if (finding->noted && !g_hash_table_contains(known, finding->id))
            g_ptr_array_add(found, finding);
    return found;
}

GBytes *additions_undo(const Rules *rules, const GPtrArray *all, const GPtrArray *noted)
{
    g_autoptr(GPtrArray) site_edits = site_edits_new();

    EACH (const Finding, finding, noted) {
        const gboolean was_written = finding->raised_from && !finding->written_out;

        site_edits_add(site_edits, finding, was_written ? ACTION_TIGHTEN : ACTION_REMOVE,
                       was_written ? finding->raised_from : NULL)
            ->fallback = FALLBACK_WRITTEN;
    }
    return cleanup_apply(rules, ((const Finding *)all->pdata[0])->site->source, all, site_edits);
}

Fit additions_fit(const Rules *rules, const Source *source, const GPtrArray *findings, const GArray *additions)
{
    g_autoptr(GBytes) added = additions_apply(source, additions);
    g_autoptr(Scan) scan = added ? scan_version(rules, source, added, NULL) : NULL;
    g_autoptr(GPtrArray) found = scan && !scan->warnings->len ? additions_found(findings, scan->findings) : NULL;

    if (!found || !found->len || found->len != additions->len)
        return FIT_NONE;

    g_autoptr(GBytes) undone = additions_undo(rules, scan->findings, found);
    if (g_bytes_equal(undone, added))
        return FIT_NONE;
    return g_bytes_equal(undone, source->bytes) ? FIT_EXACT : FIT_FOUND;
}
