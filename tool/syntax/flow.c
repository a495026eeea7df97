#include "tool/syntax/flow.h"

GArray *flow_functions(const Source *source)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(int));

    for (int i = 0; i < (int)source->tokens->len; i++) {
        const Token *token = token_at(source, i);

        if (token->block && token->match > i + 1 && syntax_function(source, i + 1) == i) {
            g_array_append_val(functions, i);
            i = token->match;
        }
    }
    return functions;
}

GArray *flow_statements(const Source *source, int block)
{
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(Range));
    const int end = token_at(source, block)->match;

    for (int first = block + 1; first < end;) {
        Range statement = {first, MAX(first, syntax_statement_last(source, first))};
        gboolean lacks_while = token_is(source, first, "do");

        while (statement.last + 1 < end && (lacks_while || token_in(source, statement.last + 1, "else catch"))) {
            statement.last = MAX(statement.last + 1, syntax_statement_last(source, statement.last + 1));
            lacks_while = FALSE;
        }
        statement.last = MIN(statement.last, end - 1);
        g_array_append_val(statements, statement);
        first = statement.last + 1;
    }
    return statements;
}

int flow_block_of(const Source *source, Range statement)
{
    const int open = token_in(source, statement.first, "if for while")
                         ? token_at(source, statement.first + 1)->match + 1
                         : statement.first;

    return token_at(source, open)->block && token_at(source, open)->match == statement.last ? open : NONE;
}

gboolean flow_mentions(const Source *source, Range range, const char *words)
{
    for (int i = range.first; i <= range.last; i++)
        if (token_in(source, i, words))
            return TRUE;
    return FALSE;
}

gboolean flow_is_conditional(const Source *source, int token)
{
    const int function = syntax_function(source, token);
    int outer = token;

    for (; token_at(source, outer)->parent != function; outer = token_at(source, outer)->parent)
        if (token_at(source, token_at(source, outer)->parent)->block)
            return TRUE;
    return flow_mentions(source, (Range){syntax_statement_first(source, outer), outer}, "if else for while case ?");
}

int flow_class_of(const Source *source, int token)
{
    const int function = syntax_function(source, token);
    const int name = syntax_function_name(source, function);
    const int scope = token_at(source, function == NONE ? syntax_statement_first(source, token) : function)->parent;

    if (name != NONE && token_is(source, name - 1, "::"))
        return syntax_callee(source, name - 1);
    for (int i = scope - 1; i >= 0 && !token_in(source, i, "; { }"); i--)
        if (token_in(source, i, "class struct") && token_at(source, i + 1)->kind == TOKEN_NAME)
            return i + 1;
    return NONE;
}

int flow_call_of(const Source *source, Range argument)
{
    const int open = token_at(source, argument.first)->parent;

    return token_is(source, open, "(") && token_at(source, syntax_callee(source, open))->kind == TOKEN_NAME &&
                   token_in(source, argument.first - 1, ", (") && token_in(source, argument.last + 1, ", )")
               ? open
               : NONE;
}

gboolean flow_is_macro_name(const Source *source, int name)
{
    static Pattern *slot;

    return span_matches(source, token_at(source, name)->span, pattern_constant(&slot, "^[A-Z][A-Z0-9_]+$"), NULL);
}
