/* A test's checks are its assertions, or failing that its calls, after its last early `return`. */
#include "tool/kinds/witness.h"

#include "tool/kinds/probe.h"
#include "tool/syntax/syntax.h"

typedef enum { RANK_NONE, RANK_DECLARATION, RANK_CALL, RANK_ASSERTION } Rank;

static gboolean ends_control_header(const Source *source, int token)
{
    return token_is(source, token, ")") &&
           token_in(source, token_at(source, token)->match - 1, "if for while switch catch constexpr");
}

/* Whether the token runs as part of the body itself, not of a lambda or local class in it. */
static gboolean is_in_flow(const Source *source, int token, int body)
{
    for (int open = token_at(source, token)->parent; open != NONE; open = token_at(source, open)->parent) {
        if (token_at(source, open)->match == token_at(source, body)->match)
            return TRUE;
        if (!token_at(source, open)->block ||
            !(token_in(source, open - 1, "; { } : else do try") || ends_control_header(source, open - 1)))
            return FALSE;
    }
    return FALSE;
}

static gboolean starts_statement(const Source *source, int token)
{
    return token_at(source, token_at(source, token)->parent)->block &&
           (token_in(source, token - 1, "; { } else do :") || ends_control_header(source, token - 1));
}

static Rank rank_of(const Source *source, const Rules *rules, int token, int body)
{
    static Pattern *idle;
    const Token *first = token_at(source, token);

    if ((first->kind != TOKEN_NAME && !token_in(source, token, "auto const bool int float double")) ||
        !starts_statement(source, token))
        return RANK_NONE;
    if (token_is(source, token + 1, "(") && span_matches(source, first->span, rules->words[WORDS_ASSERTION], NULL))
        return RANK_ASSERTION;
    if (span_matches(source, first->span, pattern_constant(&idle, "SKIP|^SUCCEED$|^FAIL$|^ADD_FAILURE"), NULL) ||
        token_is(source, token - 1, ":") || !is_in_flow(source, token, body))
        return RANK_NONE;

    int at = token;
    while (token_in(source, at + 1, ":: . ->"))
        at += 2;
    if (token_is(source, MAX(at, syntax_template_end(source, at + 1)) + 1, "("))
        return RANK_CALL;
    for (const int last = syntax_statement_last(source, token); at < last; at++)
        if (token_is(source, at, "(") && token_in(source, token - 1, "; { }"))
            return RANK_DECLARATION;
    return RANK_NONE;
}

static void mark_statement(Edits *edits, const Source *source, int token, const char *space, const char *label)
{
    /* The second form is one statement, for the body of an `if` without braces. */
    edits_insert(edits, token_at(source, token)->span.start,
                 token_in(source, token - 1, "; { }") ? "::%s::hit(\"%s\"); "
                                                      : "switch (::%s::hit(\"%s\")) case 0: default: ",
                 space, label);
}

static Rank best_rank(const Source *source, const Rules *rules, const Test *test, int from)
{
    Rank best = RANK_NONE;

    for (int i = from; i < test->end && best != RANK_ASSERTION; i++) {
        const Rank rank = rank_of(source, rules, i, test->body);

        best = MAX(best, rank);
    }
    return best;
}

void witness_test(Edits *edits, const Source *source, const Rules *rules, const Test *test, const char *space)
{
    int from = test->body + 1;

    edits_insert(edits, token_at(source, test->body)->span.end, " ::%s::hit(\"" PROBE_ENTER "\");", space);
    for (int i = test->end - 1; i > test->body && from == test->body + 1; i--)
        if (token_is(source, i, "return") && is_in_flow(source, i, test->body) &&
            best_rank(source, rules, test, i) != RANK_NONE)
            from = i;

    const Rank wanted = best_rank(source, rules, test, from);
    for (int i = from; wanted != RANK_NONE && i < test->end; i++)
        if (rank_of(source, rules, i, test->body) == wanted &&
            !token_is(source, token_at(source, i + 1)->match + 1, "{"))
            mark_statement(edits, source, i, space, PROBE_CHECK);
}

void witness_death_tests(Edits *edits, const Source *source, const Rules *rules, const char *space)
{
    for (int i = 0; i < (int)source->tokens->len; i++) {
        if (token_at(source, i)->kind != TOKEN_NAME || !token_is(source, i + 1, "(") || !starts_statement(source, i) ||
            !span_matches(source, token_at(source, i)->span, rules->words[WORDS_DEATH_ASSERTION], NULL))
            continue;

        g_autoptr(GArray) arguments = syntax_arguments(source, i + 1);
        if (!arguments->len)
            continue;

        const Range statement = g_array_index(arguments, Range, 0);
        mark_statement(edits, source, i, space, PROBE_DEATH_TRY);
        edits_insert(edits, token_at(source, i + 1)->span.end, "{ ::%s::hit(\"" PROBE_DEATH_RAN "\"); ", space);
        edits_insert(edits, token_at(source, statement.last + 1)->span.start, "; }");
    }
}
