/* Takes branches and whole conditionals out of a source. */
#include "tool/sites/rewrite.h"

static Comment branch_comments(const Source *source, const Branch *branch)
{
    return comment_within(
        source, (Span){directive_at(source, branch->open)->end, directive_at(source, branch->close)->span.start},
        BOND_WHOLE);
}

static gboolean repeats_in(const Source *source, int index, Comment others)
{
    g_autofree char *text = span_text(source, comment_at(source, index));

    for (int i = others.first; i < others.first + others.count; i++)
        if (span_is(source, comment_at(source, i), text))
            return TRUE;
    return FALSE;
}

static gboolean is_tied_to_finding(const Rewrite *rewrite, int index)
{
    EACH (const Finding, finding, rewrite->findings) {
        for (guint i = 0; i < finding->site->comments->len; i++) {
            const Comment comment = g_array_index(finding->site->comments, Comment, i);

            if (index >= comment.first && index < comment.first + comment.count)
                return TRUE;
        }
    }
    return FALSE;
}

void rewrite_drop_branch(Rewrite *rewrite, const Branch *branch, const Branch *kept)
{
    const Source *source = rewrite->source;
    const Comment comments = branch_comments(source, branch);

    for (Range range = {branch->first, branch->first}; range.first < branch->end; range.first = ++range.last) {
        /* A range that was replaced has to go as one. */
        while (g_strcmp0(g_hash_table_lookup(rewrite->spellings, GINT_TO_POINTER(range.last + 1)), "") == 0 &&
               range.last + 1 < branch->end)
            range.last++;
        rewrite_drop(rewrite, range);
    }
    for (int i = branch->open + 1; i < branch->close; i++)
        rewrite_drop_directive(rewrite, i);
    for (int i = comments.first; i < comments.first + comments.count; i++)
        if (!rewrite->comment_gone[i] &&
            (!is_tied_to_finding(rewrite, i) || (kept && repeats_in(source, i, branch_comments(source, kept)))))
            rewrite_drop_comment(rewrite, i);
}

void rewrite_drop_conditional(Rewrite *rewrite, int head, const Branch *kept)
{
    for (int i = head; i != NONE; i = branch_at(rewrite->source, i)->next) {
        const Branch *branch = branch_at(rewrite->source, i);

        rewrite_drop_directive(rewrite, branch->open);
        rewrite_drop_directive(rewrite, branch->close);
        if (branch != kept)
            rewrite_drop_branch(rewrite, branch, kept);
    }
}

void rewrite_keep_branch(Rewrite *rewrite, int kept)
{
    rewrite_drop_conditional(rewrite, branch_at(rewrite->source, kept)->head, branch_at(rewrite->source, kept));
}
