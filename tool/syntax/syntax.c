#include "tool/syntax/syntax.h"

#include <string.h>

enum { LONGEST_TEMPLATE = 120 };

static gboolean is_word(const Source *source, int index)
{
    return token_at(source, index)->kind == TOKEN_NAME || token_at(source, index)->kind == TOKEN_KEYWORD;
}

/* The token after `index`, or after its partner if it opens a bracket. */
static int step_over(const Source *source, int index)
{
    return MAX(index, token_at(source, index)->match) + 1;
}

int syntax_template_end(const Source *source, int open)
{
    int depth = 0;

    if (!token_is(source, open, "<") || !is_word(source, open - 1))
        return NONE;
    for (int i = open; i < open + LONGEST_TEMPLATE; i = step_over(source, i)) {
        depth += token_is(source, i, "<") - token_is(source, i, ">") - 2 * token_is(source, i, ">>");
        if (depth <= 0)
            return token_at(source, i + 1)->kind == TOKEN_NUMBER ? NONE : i;
        if (token_at(source, i)->kind == TOKEN_PUNCTUATION && !token_in(source, i, "< > >> :: , * & ( [ - ..."))
            return NONE;
    }
    return NONE;
}

int syntax_angles_end(const Source *source, int open)
{
    int depth = 0;

    if (!token_is(source, open, "<") || token_is(source, open - 1, "operator"))
        return NONE;
    for (int i = open; i < (int)source->tokens->len && !token_in(source, i, "; ) ] }"); i = step_over(source, i)) {
        depth += token_is(source, i, "<") - token_is(source, i, ">") - 2 * token_is(source, i, ">>");
        if (depth <= 0)
            return i;
        if (token_at(source, i)->block)
            break;
    }
    return NONE;
}

GArray *syntax_arguments(const Source *source, int open)
{
    GArray *arguments = g_array_new(FALSE, FALSE, sizeof(Range));
    const int close = token_at(source, open)->match;
    Range argument = {open + 1, NONE};

    for (int i = open + 1; i < close; i = step_over(source, i)) {
        if (token_is(source, i, ",")) {
            argument.last = i - 1;
            if (argument.first < i)
                g_array_append_val(arguments, argument);
            argument.first = i + 1;
        } else if (syntax_template_end(source, i) != NONE) {
            i = syntax_template_end(source, i);
        }
    }
    argument.last = close - 1;
    if (argument.first < close)
        g_array_append_val(arguments, argument);
    return arguments;
}

int syntax_callee(const Source *source, int open)
{
    if (!token_in(source, open - 1, "> >>"))
        return is_word(source, open - 1) ? open - 1 : NONE;

    int callee = NONE;
    for (int i = open - 2; i > 0 && i > open - LONGEST_TEMPLATE && i > token_at(source, open)->parent; i--)
        if (syntax_template_end(source, i) == open - 1)
            callee = i - 1;
    return callee;
}

int syntax_qualified_start(const Source *source, int name)
{
    while (token_is(source, name - 1, "::"))
        name -= token_at(source, name - 2)->kind == TOKEN_NAME ? 2 : 1;
    return name;
}

gboolean syntax_is_parameter_list(const Source *source, int open)
{
    const int close = token_at(source, open)->match;

    if (token_in(source, close + 1, "{ const noexcept override"))
        return TRUE;
    for (int i = open + 1; i < close; i = step_over(source, i))
        if (token_is(source, i, "const") ||
            (is_word(source, i) && (is_word(source, i + 1) || token_in(source, i + 1, "&")) &&
             !token_in(source, i, "new sizeof")))
            return TRUE;
    return FALSE;
}

/* Ids were first made without bare blocks, and must stay as they are. */
typedef enum { ALL_BLOCKS, BLOCKS_OF_IDS } Blocks;

static gboolean is_block(const Source *source, int open, Blocks blocks)
{
    return token_at(source, open)->block && (blocks == ALL_BLOCKS || !token_at(source, open)->bare);
}

/* The token, or the outermost bracket around it, that stands directly in a block. */
static int block_level(const Source *source, int token, Blocks blocks)
{
    while (token_at(source, token)->parent != NONE && !is_block(source, token_at(source, token)->parent, blocks))
        token = token_at(source, token)->parent;
    return token;
}

/* Whether a `}` ends a statement, which that of a lambda or a class does not. */
static gboolean ends_statement(const Source *source, int index, Blocks blocks)
{
    return token_is(source, index, "}") && is_block(source, token_at(source, index)->match, blocks) &&
           !token_in(source, index + 1, "; ( , )");
}

/* The start of the statement or declaration among whose own tokens `first` stands. */
static int start_from(const Source *source, int first, Blocks blocks)
{
    if (token_at(source, first)->match != NONE)
        first = MIN(first, token_at(source, first)->match);
    while (first > 0 && !token_in(source, first - 1, "; { ( [") && !ends_statement(source, first - 1, blocks)) {
        const int partner = token_at(source, first - 1)->match;

        first = partner != NONE && partner < first ? partner : first - 1;
    }
    return first;
}

static int end_from(const Source *source, int token, Blocks blocks)
{
    const int count = (int)source->tokens->len;

    for (int i = block_level(source, token, blocks); i < count; i++) {
        if (token_in(source, i, ") ] }") && i > token)
            return i - 1;
        i = step_over(source, i) - 1;
        if (token_is(source, i, ";") || ends_statement(source, i, blocks))
            return i;
    }
    return count - 1;
}

int syntax_statement_first(const Source *source, int token)
{
    return start_from(source, block_level(source, token, ALL_BLOCKS), ALL_BLOCKS);
}

int syntax_statement_last(const Source *source, int token)
{
    return end_from(source, token, ALL_BLOCKS);
}

int syntax_level_in_id(const Source *source, int token)
{
    return block_level(source, token, BLOCKS_OF_IDS);
}

Range syntax_statement_in_id(const Source *source, int token)
{
    return (Range){start_from(source, syntax_level_in_id(source, token), BLOCKS_OF_IDS),
                   end_from(source, token, BLOCKS_OF_IDS)};
}

int syntax_scope_keyword(const Source *source, int brace)
{
    for (int i = brace - 1; i >= 0 && i > brace - LONGEST_TEMPLATE; i--) {
        /* Parentheses among a template's arguments, as in `Case<void(int)>`, are no parameter list. */
        if (token_is(source, i, ")") && token_in(source, i + 1, "> >> ,") && token_at(source, i)->match != NONE)
            i = token_at(source, i)->match;
        else if (token_in(source, i, ") ; { } = ( ]"))
            break;
        else if (token_in(source, i, "namespace extern class struct union enum"))
            return i;
    }
    return NONE;
}

int syntax_function(const Source *source, int token)
{
    int function = NONE;

    for (int open = token_at(source, token)->parent; open != NONE; open = token_at(source, open)->parent)
        if (token_at(source, open)->block && syntax_scope_keyword(source, open) == NONE)
            function = open;
    return function;
}

int syntax_function_name(const Source *source, int body)
{
    if (body == NONE)
        return NONE;

    const int scope = token_at(source, body)->parent;
    const gboolean is_scope = token_is(source, scope, "{") && syntax_scope_keyword(source, scope) != NONE;
    for (int i = start_from(source, is_scope ? body : syntax_level_in_id(source, body), BLOCKS_OF_IDS); i < body; i++)
        if (token_is(source, i, "("))
            return syntax_callee(source, i);
    return NONE;
}

gboolean syntax_is_file_local(const Source *source, int token)
{
    const int function = syntax_function(source, token);
    const int outer = function == NONE ? token : function;
    gboolean member = FALSE;

    if (!source_is_unit(source->path))
        return FALSE;
    for (int open = token_at(source, outer)->parent; open != NONE; open = token_at(source, open)->parent) {
        if (token_is(source, open - 1, "namespace"))
            return TRUE;
        member |= token_in(source, syntax_scope_keyword(source, open), "class struct");
    }
    for (int i = syntax_statement_first(source, outer); i < outer && !member; i = step_over(source, i))
        if (token_is(source, i, "static") ||
            (function == NONE && token_in(source, i, "const constexpr") && !token_is(source, i - 1, "extern")))
            return TRUE;
    return member; /* a class defined in a source file */
}

/* Links equal names through an open-addressed table of each name's latest token. */
static void link_names(Source *source)
{
    const guint count = source->tokens->len;
    const guint mask = (1U << g_bit_storage(count + 1)) - 1;
    int *latest = g_new(int, mask + 1);

    source->same_before = g_new(int, count + 1);
    source->same_after = g_new(int, count + 1);
    memset(latest, NONE, (mask + 1) * sizeof *latest);
    for (int i = 0; i < (int)count; i++) {
        const Token *token = token_at(source, i);
        guint slot = 0;

        source->same_before[i] = source->same_after[i] = NONE;
        if (token->kind != TOKEN_NAME)
            continue;
        for (guint at = token->span.start; at < token->span.end; at++)
            slot = (slot ^ (guchar)source->text[at]) * 16777619U;
        while (latest[slot & mask] != NONE && !tokens_equal(source, latest[slot & mask], i))
            slot++;
        source->same_before[i] = latest[slot & mask];
        if (source->same_before[i] != NONE)
            source->same_after[source->same_before[i]] = i;
        latest[slot & mask] = i;
    }
    g_free(latest);
}

int syntax_same_before(Source *source, int name)
{
    if (!source->same_before)
        link_names(source);
    return source->same_before[name];
}

int syntax_same_after(Source *source, int name)
{
    if (!source->same_after)
        link_names(source);
    return source->same_after[name];
}

int syntax_find_name(const Source *source, const char *name)
{
    for (int i = 0; i < (int)source->tokens->len; i++)
        if (token_is(source, i, name))
            return i;
    return NONE;
}

gboolean syntax_is_declaration(const Source *source, int name)
{
    const int parent = token_at(source, name)->parent;

    if (is_word(source, name - 1))
        return !token_in(source, name - 1, "return else case new delete throw sizeof do goto not and or");
    if (!token_in(source, name - 1, "> >> * & &&"))
        return FALSE;
    if (token_is(source, parent, "("))
        return !token_in(source, parent - 1, "if while switch") && syntax_is_parameter_list(source, parent);
    if (token_in(source, name - 1, "> >>"))
        return syntax_callee(source, name) != NONE;
    return token_in(source, name + 1, "= [ {") && (is_word(source, name - 2) || token_is(source, name - 2, ">"));
}

/* The last token to which a declaration is visible. */
static int scope_end(const Source *source, int declaration)
{
    const int parent = token_at(source, declaration)->parent;

    if (token_is(source, parent, "("))
        return syntax_statement_last(source, parent);
    if (parent == NONE || token_at(source, parent)->match == NONE || syntax_function(source, declaration) == NONE)
        return (int)source->tokens->len;
    return token_at(source, parent)->match;
}

int syntax_declaration(Source *source, int name)
{
    int found = NONE;

    if (token_at(source, name)->kind != TOKEN_NAME)
        return NONE;
    for (int i = name; i != NONE; i = syntax_same_before(source, i)) {
        if (found != NONE && i < token_at(source, found)->parent)
            break;
        if (!syntax_is_declaration(source, i) || scope_end(source, i) < name)
            continue;
        if (found == NONE || token_at(source, i)->parent == token_at(source, found)->parent)
            found = i;
    }
    return found;
}

GArray *syntax_mentions(Source *source, int declaration)
{
    GArray *mentions = g_array_new(FALSE, FALSE, sizeof(int));
    const int end = scope_end(source, declaration);
    int hidden_until = NONE;

    for (int i = syntax_same_after(source, declaration); i != NONE && i <= end; i = syntax_same_after(source, i)) {
        if (i <= hidden_until || token_in(source, i - 1, ". ->"))
            continue;
        if (syntax_is_declaration(source, i) && token_at(source, i)->parent != token_at(source, declaration)->parent)
            hidden_until = scope_end(source, i);
        else
            g_array_append_val(mentions, i);
    }
    return mentions;
}

gboolean syntax_is_definition(const Source *source, int name)
{
    return token_is(source, name + 1, "=") || syntax_is_declaration(source, name);
}
