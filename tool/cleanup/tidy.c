/* What a person would clear away after the edit itself. Only what the edits emptied or made equal is touched. */
#include "tool/cleanup/steps.h"
#include "tool/syntax/flow.h"
#include <string.h>

/* A branch's code and directives as they will read, without white space. */
static char *branch_content(const Rewrite *rewrite, const Branch *branch)
{
    const Source *source = rewrite->source;
    GString *content = g_string_new(NULL);

    for (int i = branch->first; i < branch->end; i++) {
        const char *spelling = g_hash_table_lookup(rewrite->spellings, GINT_TO_POINTER(i));
        g_autofree char *text = token_text(source, i);

        if (!rewrite->token_gone[i])
            g_string_append(content, spelling ? spelling : text);
    }
    for (int i = branch->open + 1; i < branch->close; i++) {
        g_autofree char *text = span_text(source, directive_at(source, i)->span);

        if (!rewrite->directive_gone[i])
            g_string_append(content, text);
    }
    return g_string_free(content, FALSE);
}

static gboolean is_else(const Source *source, const Branch *branch)
{
    return span_is(source, directive_word(source, directive_at(source, branch->open), 1), "else");
}

static void negate(Rewrite *rewrite, const Directive *directive)
{
    const Pattern *simple = PATTERN("\\A!?(?:defined ?\\(\\w+\\)|\\w+)\\z");
    const Source *source = rewrite->source;
    const Span word = directive_word(source, directive, 1);
    const Span condition = {directive_word(source, directive, 2).start, directive->span.end};
    g_autofree char *text = span_text(source, condition);

    if (!span_is(source, word, "if"))
        edits_replace(rewrite->edits, word, "%s", span_is(source, word, "ifdef") ? "ifndef" : "ifdef");
    else if (!pattern_in(simple, text))
        edits_replace(rewrite->edits, condition, "!(%s)", text);
    else
        edits_replace(rewrite->edits, condition, "%s%s", *text == '!' ? "" : "!", text + (*text == '!'));
}

static gboolean was_edited(const Rewrite *rewrite, const Branch *branch)
{
    for (int i = branch->first; i < branch->end; i++)
        if (rewrite->token_gone[i] || g_hash_table_contains(rewrite->spellings, GINT_TO_POINTER(i)))
            return TRUE;
    for (int i = branch->open + 1; i < branch->close; i++)
        if (rewrite->directive_gone[i])
            return TRUE;
    return FALSE;
}

/* Whether a finding that stays is in the branch, which is then no mere twin. */
static gboolean holds_finding(const Rewrite *rewrite, const Branch *branch)
{
    for (int i = branch->first; i < branch->end; i++)
        if (rewrite_finding_at(rewrite, i) && !rewrite_removes(rewrite, rewrite_finding_at(rewrite, i)))
            return TRUE;
    return FALSE;
}

static void tidy_conditional(Rewrite *rewrite, int index)
{
    const Source *source = rewrite->source;
    const Branch *head = branch_at(source, index);
    const Branch *last = head;
    const Branch *kept = head;
    g_autofree char *first = branch_content(rewrite, head);
    gboolean equal = TRUE;

    while (last->next != NONE) {
        last = branch_at(source, last->next);

        g_autofree char *content = branch_content(rewrite, last);
        equal &= g_str_equal(content, first) && !holds_finding(rewrite, last);
        if (was_edited(rewrite, kept))
            kept = last;
    }

    g_autofree char *final = branch_content(rewrite, last);
    if (equal && (!*first || is_else(source, last))) {
        rewrite_drop_conditional(rewrite, index, *first ? kept : NULL);
    } else if (!*final && was_edited(rewrite, last)) {
        rewrite_drop_branch(rewrite, last, NULL);
        rewrite_drop_directive(rewrite, last->open);
    } else if (!*first && was_edited(rewrite, head) && last == branch_at(source, head->next) && is_else(source, last)) {
        negate(rewrite, directive_at(source, head->open));
        rewrite_drop_branch(rewrite, head, NULL);
        rewrite_drop_directive(rewrite, last->open);
    }
}

static void tidy_conditionals(Rewrite *rewrite)
{
    /* Inner conditionals come later, and may empty the ones around them. */
    for (int i = (int)rewrite->source->branches->len - 1; i >= 0; i--)
        if (g_hash_table_contains(rewrite->touched, GINT_TO_POINTER(i)) &&
            !rewrite->directive_gone[branch_at(rewrite->source, i)->open])
            tidy_conditional(rewrite, i);
}

/* Whether anything outside `ignored` still mentions what is declared. */
static gboolean is_used(const Rewrite *rewrite, int declaration, Range ignored)
{
    g_autoptr(GArray) mentions = syntax_mentions(rewrite->source, declaration);

    for (guint i = 0; i < mentions->len; i++) {
        const int name = g_array_index(mentions, int, i);

        if (!rewrite->token_gone[name] && (name < ignored.first || name > ignored.last))
            return TRUE;
    }
    return rewrite_macro_names(rewrite->source, declaration);
}

/* Whether the declaration is `Type name = literal;` and nothing outside the file can see it. */
static gboolean is_plain_variable(const Source *source, int name)
{
    const int value = name + (token_is(source, name + 1, "[") ? 4 : 2);

    return token_is(source, value - 1, "=") && token_is(source, value + 1, ";") &&
           token_at(source, value)->kind != TOKEN_NAME && !token_is(source, token_at(source, name)->parent, "(") &&
           (syntax_function(source, name) != NONE || syntax_is_file_local(source, name)) &&
           !source_has_directive(source, tokens_span(source, syntax_statement_first(source, name), value + 1));
}

/* Whether it is a local `const bool name = ...;`, which only asks a question. */
static gboolean is_answer(const Source *source, int name)
{
    return token_is(source, name - 2, "const") && token_is(source, name - 1, "bool") &&
           token_is(source, name + 1, "=") && syntax_function(source, name) != NONE &&
           token_at(source, token_at(source, name)->parent)->block &&
           !source_has_directive(source, tokens_span(source, name, syntax_statement_last(source, name)));
}

static gboolean is_parameter(const Source *source, int name)
{
    const int open = token_at(source, name)->parent;

    return token_is(source, open, "(") && syntax_function(source, name) == NONE && token_in(source, name + 1, ", )");
}

/* A condition can go if it does nothing, and if all that it leaves unused can go too. */
static gboolean can_drop_condition(const Rewrite *rewrite, Range condition)
{
    Source *source = rewrite->source;

    for (int i = condition.first; i <= condition.last; i++) {
        const int declaration = syntax_declaration(source, i);

        if (token_in(source, i, "= ++ -- ;") ||
            (token_at(source, i)->kind == TOKEN_NAME && token_is(source, i + 1, "(")))
            return FALSE;
        if (declaration != NONE && !is_used(rewrite, declaration, condition) &&
            !is_plain_variable(source, declaration) && !is_parameter(source, declaration))
            return FALSE;
    }
    return TRUE;
}

/* The last token of the `if` statement's body if the edits emptied that body, else NONE. */
static int emptied_body(const Rewrite *rewrite, int close)
{
    const Source *source = rewrite->source;
    const gboolean braced = token_is(source, close + 1, "{");
    const int last = braced ? token_at(source, close + 1)->match : syntax_statement_last(source, close + 1);
    const Span span = tokens_span(source, close, last);

    if (last - close <= (braced ? 2 : 0))
        return NONE;
    for (int i = close + 1 + braced; i <= last - braced; i++)
        if (!rewrite->token_gone[i])
            return NONE;
    for (int i = source_directive_after(source, span.start); i < source_directive_after(source, span.end); i++)
        if (!rewrite->directive_gone[i])
            return NONE;
    for (int i = source_comment_after(source, span.start); i < source_comment_after(source, span.end); i++)
        if (!rewrite->comment_gone[i])
            return NONE;
    return last;
}

static void tidy_ifs(Rewrite *rewrite)
{
    const Source *source = rewrite->source;

    for (int i = (int)source->tokens->len - 1; i >= 0; i--) {
        const int close = token_is(source, i, "if") && !rewrite->token_gone[i] ? token_at(source, i + 1)->match : NONE;
        const int last = close > i ? emptied_body(rewrite, close) : NONE;
        const int first = token_is(source, i - 1, "else") ? i - 1 : i;

        if (last == NONE || (token_is(source, last + 1, "else") && !rewrite->token_gone[last + 1]) ||
            !token_in(source, first - 1, "; { }") || source_has_directive(source, tokens_span(source, first, close)) ||
            !can_drop_condition(rewrite, (Range){i + 2, close - 1}))
            continue;
        rewrite_drop(rewrite, (Range){first, last});
    }
}

/* A variable that nothing uses any more goes. A parameter keeps its name in a comment. */
static void tidy_variables(Rewrite *rewrite)
{
    Source *source = rewrite->source;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (int i = 0; i < (int)source->tokens->len; i++) {
        if (!rewrite->token_gone[i] || token_at(source, i)->kind != TOKEN_NAME || token_in(source, i + 1, "( ::") ||
            token_in(source, i - 1, ". -> ::"))
            continue;

        const int name = syntax_declaration(source, i);
        if (name == NONE || rewrite->token_gone[name] || !g_hash_table_add(seen, GINT_TO_POINTER(name)) ||
            is_used(rewrite, name, (Range){NONE, NONE}))
            continue;

        g_autofree char *text = token_text(source, name);
        if (is_plain_variable(source, name) || is_answer(source, name))
            rewrite_drop_statement(rewrite,
                                   (Range){syntax_statement_first(source, name), syntax_statement_last(source, name)});
        else if (is_parameter(source, name))
            edits_replace(rewrite->edits, token_at(source, name)->span, "%s/*%s*/",
                          source->text[token_at(source, name)->span.start - 1] == '*' ? " " : "", text);
    }
}

/* Whether the edits took a mention of the name, and left none but the token itself. */
static gboolean lost_last_use(Rewrite *rewrite, int name)
{
    gboolean lost = FALSE;

    for (int i = syntax_same_after(rewrite->source, name); i != NONE; i = syntax_same_after(rewrite->source, i)) {
        if (!rewrite->token_gone[i])
            return FALSE;
        lost = TRUE;
    }
    return lost && syntax_same_before(rewrite->source, name) == NONE && !rewrite_macro_names(rewrite->source, name);
}

static void drop_definition(Rewrite *rewrite, Range whole)
{
    const Source *source = rewrite->source;
    const Span span = tokens_span(source, whole.first, whole.last);

    if (token_at(source, whole.first)->branch != token_at(source, whole.last)->branch)
        return;

    const Comment above = comment_above(source, span.start, BOND_WHOLE);
    for (int n = source_directive_after(source, span.start); n < source_directive_after(source, span.end); n++)
        rewrite->directive_gone[n] = TRUE;
    for (int n = above.first; n < above.first + above.count; n++)
        rewrite_drop_comment(rewrite, n);
    rewrite_drop(rewrite, whole);
}

/* A file's own function or lambda that only a condition called would draw a warning. */
static void tidy_functions(Rewrite *rewrite)
{
    const Source *source = rewrite->source;
    g_autoptr(GArray) bodies = flow_functions(source);

    for (guint i = bodies->len; i-- > 0;) {
        const int body = g_array_index(bodies, int, i);
        const int name = outline_test_of(source, body) ? NONE : flow_declared_name(source, body);
        const gboolean is_lambda = name != NONE && flow_lambda_body(source, name) == body;

        if (name != NONE && (is_lambda || site_function_name(source, body) == name) && !rewrite->token_gone[name] &&
            lost_last_use(rewrite, name) && syntax_is_file_local(source, name) && flow_class_of(source, body) == NONE &&
            !strcasestr(strrchr(source->path, '.'), "h"))
            drop_definition(rewrite,
                            (Range){syntax_statement_first(source, body), token_at(source, body)->match + is_lambda});
    }
}

void tidy_up(Rewrite *rewrite)
{
    tidy_variables(rewrite);
    tidy_functions(rewrite);
    tidy_conditionals(rewrite);
    tidy_ifs(rewrite);
    tidy_variables(rewrite);
    tidy_conditionals(rewrite);
}
