#include "tool/sites/rewrite.h"

#include "tool/model/narrowing.h"
#include <string.h>

gboolean rewrite_removes(const Rewrite *rewrite, const Finding *finding)
{
    const SiteEdit *edit = g_hash_table_lookup(rewrite->site_edits, finding);

    /* A skip that takes its place comes on top of its removal. */
    return edit && (edit->action == ACTION_REMOVE ||
                    (edit->action == ACTION_NARROW && narrowing_from_text(edit->detail).skips));
}

const Finding *rewrite_finding_at(const Rewrite *rewrite, int token)
{
    return g_hash_table_lookup(rewrite->by_anchor, GINT_TO_POINTER(token));
}

gboolean rewrite_refuse(SiteEdit *edit, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_free(edit->refusal);
    edit->refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return FALSE;
}

gboolean rewrite_once(Rewrite *rewrite, SharedEdit edit, int which)
{
    return g_hash_table_add(rewrite->done, GINT_TO_POINTER(which * SHARED_COUNT + edit));
}

gboolean rewrite_macro_names(const Source *source, int declaration)
{
    g_autofree char *name = token_text(source, declaration);

    EACH_IN (const Token, word, source->directive_tokens)
        if (span_is(source, word->span, name))
            return TRUE;
    return FALSE;
}

static void rewrite_touch(Rewrite *rewrite, int branch)
{
    if (branch != NONE)
        g_hash_table_add(rewrite->touched, GINT_TO_POINTER(branch_at(rewrite->source, branch)->head));
}

void rewrite_replace(Rewrite *rewrite, Range range, const char *text)
{
    edits_replace(rewrite->edits, tokens_span(rewrite->source, range.first, range.last), "%s", text);
    for (int i = range.first; i <= range.last; i++)
        g_hash_table_insert(rewrite->spellings, GINT_TO_POINTER(i), g_strdup(i == range.first ? text : ""));
    rewrite_touch(rewrite, token_at(rewrite->source, range.first)->branch);
}

static void drop_comments(Rewrite *rewrite, Comment comment)
{
    for (int i = comment.first; i < comment.first + comment.count; i++)
        rewrite_drop_comment(rewrite, i);
}

void rewrite_drop(Rewrite *rewrite, Range range)
{
    const Span span = tokens_span(rewrite->source, range.first, range.last);

    memset(rewrite->token_gone + range.first, TRUE, (gsize)(range.last - range.first) + 1);
    edits_delete(rewrite->edits, span);
    drop_comments(rewrite, comment_within(rewrite->source, span, BOND_WHOLE));
    rewrite_touch(rewrite, token_at(rewrite->source, range.first)->branch);
}

void rewrite_drop_statement(Rewrite *rewrite, Range statement)
{
    const Source *source = rewrite->source;
    const Span span = tokens_span(source, statement.first, statement.last);

    if (statement.first > 0 && token_in(source, statement.first - 1, ") else do")) {
        rewrite_replace(rewrite, statement, "{}");
        memset(rewrite->token_gone + statement.first, TRUE, (gsize)(statement.last - statement.first) + 1);
        return;
    }
    rewrite_drop(rewrite, statement);
    for (int i = statement.first; i <= statement.last; i++)
        if (rewrite_finding_at(rewrite, i))
            return; /* a finding's comments are read, not just dropped */
    if (source_starts_line(source, span.start))
        drop_comments(rewrite, comment_trailing(source, span.end, BOND_WHOLE));
}

void rewrite_drop_comment(Rewrite *rewrite, int index)
{
    rewrite->comment_gone[index] = TRUE;
    edits_delete(rewrite->edits, comment_at(rewrite->source, index));
}

void rewrite_drop_directive(Rewrite *rewrite, int index)
{
    const Directive *directive = directive_at(rewrite->source, index);
    const Span line = {directive->span.start, directive->end};

    rewrite->directive_gone[index] = TRUE;
    edits_delete(rewrite->edits, line);
    drop_comments(rewrite, comment_within(rewrite->source, line, BOND_WHOLE));
    rewrite_touch(rewrite, directive->branch);
}

/* Drops labels such as the one in `, / *tolerance=* /1e-2f`, and tells whether any other comment stays in the span. */
static gboolean keeps_a_comment(Rewrite *rewrite, Span span)
{
    const Source *source = rewrite->source;
    const Comment within = comment_within(source, span, BOND_WHOLE);
    gboolean kept = FALSE;

    for (int i = within.first; i < within.first + within.count; i++) {
        if (!source_ends_line(source, comment_at(source, i).end))
            rewrite_drop_comment(rewrite, i);
        kept |= !rewrite->comment_gone[i];
    }
    return kept;
}

/* Puts the closing brackets where the comma was, and keeps a comment after it in its column if there is room. */
static void close_at_comma(Rewrite *rewrite, int comma, Range closers)
{
    const Source *source = rewrite->source;
    g_autofree char *text = tokens_text(source, closers.first, closers.last);
    Span span = token_at(source, comma)->span;

    for (gsize extra = strlen(text) - 1; extra && span.end + 3 <= source->length; extra--)
        span.end += memcmp(source->text + span.end, "   ", 3) == 0;
    edits_replace(rewrite->edits, span, "%s", text);
    edits_delete(rewrite->edits, tokens_span(source, closers.first, closers.last));
}

void rewrite_drop_tail(Rewrite *rewrite, int comma, int last)
{
    const Source *source = rewrite->source;
    const Span gap = tokens_span(source, last, last + 1);
    const gboolean closes_here =
        source_line(source, gap.start) == source_line(source, gap.end) && !source_has_directive(source, gap);
    Span span = tokens_span(source, comma, last);
    Range closers = {last + 1, last + 1};

    if (closes_here)
        span.end = token_at(source, last + 1)->span.start;
    if (!keeps_a_comment(rewrite, span)) {
        rewrite_drop(rewrite, (Range){comma, last});
        if (source_has_comment(source, (Span){token_at(source, last)->span.end, span.end}))
            edits_delete(rewrite->edits, span);
        return;
    }
    for (int i = comma + 1; i <= last; i++)
        rewrite_drop(rewrite, (Range){i, i});
    while (token_in(source, closers.last, ") } ]"))
        closers.last++;

    const Span closing = tokens_span(source, closers.first, closers.last);
    if (closes_here && token_is(source, closers.last, ";") && !source_has_comment(source, closing) &&
        source_line(source, closing.start) == source_line(source, closing.end) &&
        !source_starts_line(source, token_at(source, comma)->span.start))
        close_at_comma(rewrite, comma, closers);
    else
        edits_replace(rewrite->edits, token_at(source, comma)->span, "%s", "");
    rewrite->token_gone[comma] = TRUE;
}
