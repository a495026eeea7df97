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

/* The next token of a declaration's head, after any brackets or template arguments that begin at this one. */
static int next_in_head(const Source *source, int token)
{
    return MAX(MAX(token, token_at(source, token)->match), syntax_angles_end(source, token)) + 1;
}

/* The name in `(*name)(...)`, if that begins at the token; else NONE. */
static int pointer_name(const Source *source, int open)
{
    return token_is(source, open, "(") && token_is(source, open + 1, "*") &&
                   token_in(source, token_at(source, open)->match + 1, "( [")
               ? open + 2 + token_is(source, open + 2, "const")
               : NONE;
}

int flow_declared_name(const Source *source, int token)
{
    const int function = syntax_function(source, token);
    const int outer = function == NONE ? token : function;
    const int last = syntax_statement_last(source, outer);
    const char *after_name = "( = { [ ;";
    int macro = NONE;

    for (int i = syntax_statement_first(source, outer); i < last && !token_in(source, i, "= { ->");
         i = next_in_head(source, i)) {
        const int next = MAX(i, syntax_angles_end(source, i + 1)) + 1;

        if (token_is(source, i, "operator"))
            return i;
        if (pointer_name(source, next) != NONE)
            return pointer_name(source, next);
        if (token_is(source, i, ":") && token_is(source, i - 1, ")"))
            break;
        if (token_in(source, i, "class struct union"))
            after_name = "( = { [ ; : final";
        if (token_at(source, i)->kind != TOKEN_NAME || !token_in(source, next, after_name) ||
            token_in(source, i, NAMELESS_CALLS " requires") ||
            (token_is(source, next, "[") && token_is(source, next + 1, "[")))
            continue;
        if (!token_is(source, next, "(") || !flow_is_macro_name(source, i))
            return i;
        macro = i;
    }
    return macro;
}

/* Whether a `[` begins a lambda, and not an attribute, an index or an operator's name. */
static gboolean opens_captures(const Source *source, int open)
{
    return !token_is(source, open + 1, "[") &&
           (token_at(source, open - 1)->kind == TOKEN_PUNCTUATION ? !token_in(source, open - 1, ") ] >")
                                                                  : token_is(source, open - 1, "return"));
}

int flow_lambda_start(const Source *source, int body)
{
    if (!token_at(source, body)->block || token_is(source, body - 1, ";"))
        return NONE;
    for (int i = body - 1; i >= 0 && !token_in(source, i, "; { } ( [ ="); i--) {
        const int open = token_in(source, i, ") ]") ? token_at(source, i)->match : NONE;

        if (token_is(source, i, "]"))
            return open != NONE && opens_captures(source, open) ? open : NONE;
        if (open != NONE)
            i = open;
    }
    return NONE;
}

int flow_lambda_body(const Source *source, int name)
{
    if (!token_is(source, name + 1, "=") || !token_is(source, name + 2, "["))
        return NONE;

    const int last = syntax_statement_last(source, name);
    const int body = token_at(source, last - 1)->match;
    return token_is(source, last, ";") && flow_lambda_start(source, body) == name + 2 ? body : NONE;
}

int flow_innermost_function(const Source *source, int token)
{
    const int function = syntax_function(source, token);

    for (int open = token_at(source, token)->parent; function != NONE && open > function;
         open = token_at(source, open)->parent)
        if (flow_lambda_start(source, open) != NONE)
            return open;
    return function;
}

int flow_scope_name(const Source *source, int brace)
{
    const int keyword = token_at(source, brace)->block ? syntax_scope_keyword(source, brace) : NONE;

    if (token_is(source, keyword, "namespace"))
        return keyword < brace - 1 ? brace - 1 : NONE;
    return token_in(source, keyword, "class struct union") ? flow_declared_name(source, brace) : NONE;
}

int flow_class_of(const Source *source, int token)
{
    const int function = syntax_function(source, token);
    const int name = function == NONE ? NONE : flow_declared_name(source, function);
    const int scope = token_at(source, syntax_statement_first(source, function == NONE ? token : function))->parent;

    if (name != NONE && token_is(source, name - 1, "::"))
        return syntax_callee(source, name - 1);
    return token_is(source, syntax_scope_keyword(source, scope), "namespace") ? NONE : flow_scope_name(source, scope);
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
    return span_matches(source, token_at(source, name)->span, PATTERN("^[A-Z][A-Z0-9_]+$"), NULL);
}
