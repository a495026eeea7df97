/* The line that `fix --annotate` puts above a workaround that is still needed, and keeps current. */
#include "tool/comments/comments.h"
#include "tool/comments/safe_text.h"

enum { LONGEST_ANNOTATION_DETAIL = 70 };

/* Brings an existing "Still fails on" up to date, and tells whether there was one. */
static gboolean refresh_annotation(Rewrite *rewrite, const SiteEdit *edit, const char *line)
{
    const Pattern *pattern = PATTERN("(?<own>\\A(?://|#) *)?" ANNOTATION_OPENING "(?<sdk>" ANNOTATION_TARGET
                                     "[^:\\r\\n]+|(?:[A-Za-z]+ ){0,3}v?\\d+(?:\\.\\d+)+)"
                                     "(?<detail>: [^\\r\\n]*)?");
    const Source *source = rewrite->source;
    const Site *site = edit->finding->site;
    Match match;

    for (guint n = 0; n < site->comments->len; n++) {
        const Comment comment = g_array_index(site->comments, Comment, n);

        for (int i = comment.first; !comment.inherited && i < comment.first + comment.count; i++) {
            const Span span = comment_at(source, i);

            if (!span_matches(source, span, pattern, &match))
                continue;

            const Span sdk = {span.start + match_span(&match, "sdk").start, span.start + match_span(&match, "sdk").end};
            const gboolean whole_line = match_span(&match, "own").end && match.groups[0].end == span.end - span.start;
            if (!span_is(source, sdk, edit->text) && rewrite_once(rewrite, SHARED_COMMENT, i))
                edits_replace(rewrite->edits, (Span){sdk.start, whole_line ? span.end : sdk.end}, "%s",
                              whole_line ? line : edit->text);
            return TRUE;
        }
    }
    return FALSE;
}

void annotation_write(Rewrite *rewrite, const SiteEdit *edit, guint above)
{
    const Source *source = rewrite->source;
    const Site *site = edit->finding->site;
    g_autofree char *detail = text_line(edit->detail ? edit->detail : "", LONGEST_ANNOTATION_DETAIL);
    g_autofree char *whole = g_strconcat(edit->text, *detail ? ": " : "", detail, NULL);
    g_autofree char *line = safe_text_for(source, whole);
    const guint start = marks_above_directives(source, above);

    if (refresh_annotation(rewrite, edit, line))
        return;
    if (!source_starts_line(source, start) || !rewrite_once(rewrite, SHARED_ANNOTATION, (int)start))
        return;

    g_autofree char *indent = span_text(source, (Span){source_line_start(source, start), start});
    edits_insert(rewrite->edits, source_line_start(source, start), "%s%s " ANNOTATION_OPENING "%s%s", indent,
                 site->comment_mark, line, source_newline(source, start));
}
