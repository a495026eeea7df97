#include "tool/kinds/tolerance/tolerance.h"

#include "tool/syntax/flow.h"
#include <string.h>

enum { MOST_CONTEXT_TOKENS = 400 };

int tolerance_last_argument_of(const Source *source, Range argument)
{
    const int open = flow_call_of(source, argument);

    return open != NONE && token_at(source, open)->match == argument.last + 1 &&
                   !flow_is_macro_name(source, syntax_callee(source, open)) &&
                   !source_has_directive(source, tokens_span(source, argument.first - 1, argument.last))
               ? syntax_callee(source, open)
               : NONE;
}

char *tolerance_constructor(const Site *site)
{
    const Source *source = site->source;
    const int open = token_at(source, site->range.last)->match;

    if (open != site->range.first)
        return tokens_text(source, site->range.first, open - 1);
    return tokens_text(source, syntax_qualified_start(source, syntax_callee(source, site->variable)),
                       site->variable - 1);
}

const char *tolerance_number_type(const Finding *finding)
{
    if (finding->site->type)
        return finding->site->type;
    return strpbrk(finding->value, ".eE") && !strpbrk(finding->value, "fF") ? "double" : "float";
}

/* The statement that it stands in. In a table of values only the finding's own row counts. */
static Range context(const Site *site)
{
    const Source *source = site->source;
    const int outer = syntax_level_in_id(source, site->range.first);

    if (token_at(source, outer)->match - outer > MOST_CONTEXT_TOKENS)
        return (Range){MAX(outer, site->range.first - MOST_CONTEXT_TOKENS / 4), site->range.last};
    return syntax_statement_in_id(source, outer);
}

static guint annotated_at(const Site *site)
{
    return source_starts_line(site->source, site->extent.start)
               ? site->extent.start
               : token_at(site->source, syntax_statement_first(site->source, site->range.first))->span.start;
}

const KindModule kind_tolerance = {
    .removal = "Drop the tolerance",
    .may_match = tolerance_may_match,
    .match = tolerance_match,
    .context = context,
    .places = tolerance_places,
    .probe = tolerance_probe,
    .rewrite = tolerance_rewrite,
    .annotated_at = annotated_at,
};
