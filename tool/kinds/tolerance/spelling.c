/* How a tolerance is written, which both its probes and its rewrite have to know. */
#include "tool/kinds/tolerance/tolerance.h"
#include "tool/syntax/flow.h"
#include <string.h>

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
