/* The `if` that is there for a skip alone. It is tried, and leaves, with the skip. */
#include "tool/kinds/skip/skip.h"
#include "tool/syntax/flow.h"

/* The `if` whose condition ends at this token, or NONE. */
static int if_before(const Source *source, int close)
{
    const int open = token_is(source, close, ")") ? token_at(source, close)->match : NONE;
    const int keyword = open - 1 - token_is(source, open - 1, "constexpr");

    return open != NONE && token_is(source, keyword, "if") ? keyword : NONE;
}

/* The `if` whose body ends with the statement. Only before the skip itself may other statements stand. */
static EnclosingIf if_around(const Source *source, Range statement, gboolean is_skip)
{
    const int block = token_at(source, statement.first)->parent;
    const gboolean braced = token_in(source, statement.first - 1, "; { }");
    const int close = braced ? block - 1 : statement.first - 1;
    const EnclosingIf enclosing = {{if_before(source, close), statement.last + braced},
                                   {token_at(source, close)->match + 1, close - 1},
                                   token_is(source, statement.last + braced + 1, "else")};

    if (enclosing.statement.first == NONE ||
        (braced &&
         (token_at(source, block)->match != enclosing.statement.last || (!is_skip && statement.first != block + 1))) ||
        flow_mentions(source, enclosing.condition, "= ; ++ -- += -= |= &=") ||
        flow_mentions(source, (Range){close, statement.first - 1}, "if return") ||
        (enclosing.has_else && token_is(source, enclosing.statement.first + 1, "constexpr")) ||
        source_has_directive(
            source, tokens_span(source, enclosing.statement.first, enclosing.statement.last + enclosing.has_else)))
        return (EnclosingIf){{NONE, NONE}, {NONE, NONE}, FALSE};
    return enclosing;
}

EnclosingIf skip_enclosing_if(const Source *source, Range skip)
{
    EnclosingIf enclosing = if_around(source, skip, TRUE);

    while (enclosing.statement.first != NONE && !enclosing.has_else) {
        const EnclosingIf outer = if_around(source, enclosing.statement, FALSE);

        /* Its `else` does not run where only the inner condition is false, and would without the two. */
        if (outer.statement.first == NONE || outer.has_else)
            break;
        enclosing = outer;
    }
    return enclosing;
}

Range skip_own_condition(const Source *source, Range skip)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, skip.first + 1);
    const Range first = arguments->len ? g_array_index(arguments, Range, 0) : (Range){NONE, NONE};

    return token_at(source, first.first)->kind == TOKEN_STRING ? (Range){NONE, NONE} : first;
}

/* Moves the lines of a block to the left, by as much as its first statement is indented beyond `column`. */
static void outdent(Rewrite *rewrite, int open, guint column)
{
    const Source *source = rewrite->source;
    const guint first = token_at(source, open + 1)->span.start;
    const guint indent = first - source_line_start(source, first);
    const guint end = source_line_start(source, token_at(source, token_at(source, open)->match)->span.start);

    for (guint line = source_next_line(source, token_at(source, open)->span.start); indent > column && line < end;
         line = source_next_line(source, line))
        if (line + indent - column <= source_line_end(source, line) &&
            source_is_blank(source, line, line + indent - column) &&
            token_at(source, source_token_after(source, line))->span.start >= line)
            edits_replace(rewrite->edits, (Span){line, line + indent - column}, "%s", "");
}

void skip_drop_if(Rewrite *rewrite, EnclosingIf enclosing)
{
    const Source *source = rewrite->source;
    const int open = enclosing.statement.last + 2;
    const int close = token_is(source, open, "{") ? token_at(source, open)->match : NONE;
    const guint start = token_at(source, enclosing.statement.first)->span.start;

    if (!enclosing.has_else && token_is(source, enclosing.statement.first - 1, "else")) {
        rewrite_drop(rewrite, (Range){enclosing.statement.first - 1, enclosing.statement.last});
    } else if (!enclosing.has_else) {
        rewrite_drop_statement(rewrite, enclosing.statement);
    } else if (close != NONE && token_in(source, enclosing.statement.first - 1, "; { }") &&
               token_is(source, close + 1, "}")) {
        /* Nothing follows the block, so its variables live no longer without their braces. */
        rewrite_drop(rewrite, (Range){enclosing.statement.first, open});
        rewrite_drop(rewrite, (Range){close, close});
        if (source_starts_line(source, token_at(source, open + 1)->span.start))
            outdent(rewrite, open, start - source_line_start(source, start));
    } else {
        rewrite_drop(rewrite, (Range){enclosing.statement.first, open - 1});
    }
}
