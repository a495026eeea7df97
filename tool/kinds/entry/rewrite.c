/* Takes an entry out of a list of broken tests. */
#include "tool/kinds/entry/entry.h"
#include <string.h>

Span entry_text_span(const Site *site)
{
    const Source *source = site->source;
    Span span = site->extent;
    guint next = span.end;

    while (next < site->list.end && g_ascii_isspace(source->text[next]))
        next++;
    if (next < site->list.end && source->text[next] == ',') {
        span.end = next + 1;
    } else if (!source_starts_line(source, span.start)) {
        while (span.start > site->list.start && strchr(" \t,", source->text[span.start - 1]))
            span.start--;
    }
    return span;
}

/* The edit that removes an element, or NULL. */
static SiteEdit *removal_of(const Rewrite *rewrite, Range element)
{
    for (int i = element.first; i <= element.last; i++)
        if (rewrite_removes(rewrite, rewrite_finding_at(rewrite, i)))
            return g_hash_table_lookup(rewrite->site_edits, rewrite_finding_at(rewrite, i));
    return NULL;
}

/* The statement that only copies an array elsewhere: `set.insert(begin(array), ...);` or a loop over it. */
static gboolean find_copy(const Source *source, int use, Range *statement)
{
    *statement = (Range){syntax_statement_first(source, use), syntax_statement_last(source, use)};
    if (token_is(source, statement->first, "if") && token_at(source, statement->first + 1)->match < use)
        statement->first = token_at(source, statement->first + 1)->match + 1;
    if (source_has_directive(source, tokens_span(source, statement->first, statement->last)))
        return FALSE;
    return (token_is(source, statement->first, "for") && token_is(source, use - 1, ":")) ||
           (token_in(source, statement->first + 1, ". ->") && token_is(source, statement->first + 2, "insert"));
}

/* C++ has no empty arrays, so an array goes with its last element, and so does what copies it. */
static gboolean drop_array(Rewrite *rewrite, SiteEdit *last, int variable)
{
    Source *source = rewrite->source;
    const Range declaration = {syntax_statement_first(source, variable), syntax_statement_last(source, variable)};
    g_autoptr(GArray) uses = syntax_mentions(source, variable);

    if (syntax_function(source, variable) == NONE && !syntax_is_file_local(source, variable))
        return rewrite_refuse(last, "it is the last element of an array that other files may use");
    if (source_has_directive(source, tokens_span(source, declaration.first, declaration.last)))
        return rewrite_refuse(last, "it is the last element of an array that holds preprocessor directives");
    for (guint i = 0; i < uses->len; i++) {
        const int use = g_array_index(uses, int, i);
        Range statement;

        if (!find_copy(source, use, &statement))
            return rewrite_refuse(last, "it is the last element of an array that line %u still needs",
                                  source_line(source, token_at(source, use)->span.start));
        rewrite_drop_statement(rewrite, statement);
    }
    rewrite_drop_statement(rewrite, declaration);
    return TRUE;
}

/* Rewrites the whole list at once, because its commas depend on which elements stay. */
static gboolean drop_elements(Rewrite *rewrite, int open, int variable)
{
    const Source *source = rewrite->source;
    g_autoptr(GArray) elements = syntax_arguments(source, open);
    const Range final = g_array_index(elements, Range, elements->len - 1);
    guint staying = elements->len; /* all elements from this one on go */

    while (staying && removal_of(rewrite, g_array_index(elements, Range, staying - 1)))
        staying--;
    if (!staying && token_is(source, variable + 1, "["))
        return drop_array(rewrite, removal_of(rewrite, final), variable);

    const int comma = staying ? g_array_index(elements, Range, staying - 1).last + 1 : NONE;
    const gboolean has_tail = staying && staying < elements->len && !token_is(source, final.last + 1, ",") &&
                              !source_has_directive(source, tokens_span(source, comma, final.last + 1));
    for (guint i = 0; i < (has_tail ? staying : elements->len); i++) {
        Range element = g_array_index(elements, Range, i);

        if (!removal_of(rewrite, element))
            continue;
        rewrite_drop(rewrite, element);
        if (token_is(source, element.last + 1, ","))
            rewrite_drop(rewrite, (Range){element.last + 1, element.last + 1});
    }
    if (has_tail)
        rewrite_drop_tail(rewrite, comma, final.last);
    return TRUE;
}

static gboolean has_fixed_size(const Source *source, int variable)
{
    return (token_is(source, variable + 1, "[") && !token_is(source, variable + 2, "]")) ||
           (token_is(source, variable - 1, ">") && token_at(source, variable - 2)->kind == TOKEN_NUMBER);
}

gboolean entry_rewrite(Rewrite *rewrite, SiteEdit *edit)
{
    const Source *source = rewrite->source;
    const Site *site = edit->finding->site;
    const int open = token_at(source, site->range.first)->parent;

    if (site->shape == SHAPE_TEXT_ENTRY) {
        edits_delete(rewrite->edits, entry_text_span(site));
        return TRUE;
    }
    if (source_has_directive(source, site->extent))
        return rewrite_refuse(edit, "the entry is split by a preprocessor directive");
    if (site->shape == SHAPE_INSERT) {
        if (!token_in(source, site->range.first - 1, "; { } ) else :"))
            return rewrite_refuse(edit, "the insertion is part of a larger expression");
        rewrite_drop_statement(rewrite, site->range);
        return TRUE;
    }
    if (has_fixed_size(source, site->variable))
        return rewrite_refuse(edit, "its array has a fixed size");
    return !rewrite_once(rewrite, SHARED_LIST, open) || drop_elements(rewrite, open, site->variable);
}
