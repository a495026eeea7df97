#include "tool/kinds/tolerance/tolerance.h"

enum { MOST_CONTEXT_TOKENS = 400 };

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
    .learn = tolerance_learn,
    .context = context,
    .places = tolerance_places,
    .probe = tolerance_probe,
    .rewrite = tolerance_rewrite,
    .annotated_at = annotated_at,
};
