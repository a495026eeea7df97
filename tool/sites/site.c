#include "tool/sites/site.h"

#include "tool/syntax/conditions.h"
#include "tool/syntax/flow.h"

enum { LONGEST_SHOWN_LINE = 400 };

static void site_free(gpointer data)
{
    Site *site = data;

    source_unref(site->source);
    g_array_unref(site->comments);
    g_free(site->type);
    g_free(site);
}

/* Adds the conditions under which a branch is compiled, outermost first. */
static void add_branch_guards(const Source *source, int index, GPtrArray *guards)
{
    if (index == NONE)
        return;
    add_branch_guards(source, branch_at(source, index)->parent, guards);
    for (int i = branch_at(source, index)->head; i != NONE && i <= index; i = branch_at(source, i)->next) {
        const char *condition = condition_of_branch(source, i);

        if (condition)
            g_ptr_array_add(guards, g_strdup_printf(i == index ? "%s" : "!(%s)", condition));
    }
}

static void add_if_guard(const Source *source, int close, GArray *guards)
{
    const int open = token_at(source, close)->match;

    if (token_is(source, close, ")") && token_is(source, open - 1 - token_is(source, open - 1, "constexpr"), "if"))
        g_array_append_vals(guards, &(Range){open + 1, close - 1}, 1);
}

static void add_runtime_guards(const Source *source, int token, GArray *guards)
{
    const int parent = token_at(source, token)->parent;

    if (parent == NONE)
        return;
    add_runtime_guards(source, parent, guards);
    if (!token_at(source, parent)->block)
        return;
    add_if_guard(source, parent - 1, guards);
    if (token_at(source, token)->block)
        return;

    int first = syntax_statement_first(source, token);
    first += token_is(source, first, "else");
    const int close = token_at(source, first + 1 + token_is(source, first + 1, "constexpr"))->match;
    if (token_is(source, first, "if") && close < token)
        add_if_guard(source, close, guards);
}

GArray *site_conditions(const Source *source, int token)
{
    GArray *conditions = g_array_new(FALSE, FALSE, sizeof(Range));

    add_runtime_guards(source, token, conditions);
    return conditions;
}

static void add_conditions(const Source *source, int token, GPtrArray *guards)
{
    g_autoptr(GArray) conditions = site_conditions(source, token);

    EACH_IN (const Range, condition, conditions)
        g_ptr_array_add(guards, tokens_text(source, condition->first, condition->last));
}

static int branch_of_offset(const Source *source, guint offset, int anchor)
{
    const int next = source_directive_after(source, offset);

    if ((guint)next == source->directives->len || directive_at(source, next)->span.start > offset)
        return token_at(source, anchor)->branch;
    for (int i = (int)source->branches->len - 1; i >= 0 && offset == directive_at(source, next)->span.start; i--)
        if (branch_at(source, i)->open == next)
            return i;
    return directive_at(source, next)->branch;
}

Finding *site_add(Matching *matching, const Rule *rule, Shape shape, Span span, Range range)
{
    Source *source = matching->source;

    if (!g_hash_table_add(matching->taken, GUINT_TO_POINTER(span.start)))
        return NULL;

    Finding *finding = finding_new();
    Site *site = g_new0(Site, 1);
    const int anchor = source_token_after(source, span.start);
    const guint line_start = source_line_start(source, span.start);
    const guint line_end = source_line_end(source, span.start);
    *site = (Site){.source = source_ref(source),
                   .shape = shape,
                   .span = span,
                   .anchor = anchor,
                   .range = range,
                   .extent = range.first == NONE ? span : tokens_span(source, range.first, range.last),
                   .variable = NONE,
                   .branch = branch_of_offset(source, span.start, anchor),
                   .directive = NONE,
                   .numbered_last = rule->numbered_last,
                   .carried = shape == SHAPE_VARIABLE,
                   .comment_mark = shape == SHAPE_TEXT_ENTRY || shape == SHAPE_EXCLUSION ? "#" : "//",
                   .test = outline_test_of(source, anchor),
                   .comments = g_array_new(FALSE, FALSE, sizeof(Comment))};
    finding->site = site;
    finding->site_free = site_free;
    finding->rule = rule;
    finding->kind = rule->kind;
    finding->file = g_strdup(source->path);
    finding->line = source_line(source, span.start);
    finding->column = span.start - line_start + 1;
    finding->source_line = span_text(source, (Span){line_start, MIN(line_end, line_start + LONGEST_SHOWN_LINE)});
    finding->hold = g_strdup(rule->hold);
    add_branch_guards(source, site->branch, finding->guards);
    if (rule->kind != KIND_DISABLED_TEST)
        add_conditions(source, anchor, finding->guards);
    g_ptr_array_add(matching->findings, finding);
    return finding;
}

void site_withdraw(Matching *matching)
{
    const Finding *finding = matching->findings->pdata[matching->findings->len - 1];

    g_hash_table_remove(matching->taken, GUINT_TO_POINTER(finding->site->span.start));
    g_ptr_array_set_size(matching->findings, (int)matching->findings->len - 1);
}

void site_add_comment(Site *site, Comment comment)
{
    for (guint i = 0; i < site->comments->len; i++) {
        const Comment *other = &g_array_index(site->comments, Comment, i);

        if (other->first < comment.first + comment.count && comment.first < other->first + other->count)
            return;
    }
    if (comment.count)
        g_array_append_val(site->comments, comment);
}

void site_add_branch_comments(Site *site)
{
    const Source *source = site->source;
    const Branch *branch = site->branch == NONE ? NULL : branch_at(source, site->branch);

    if (!branch || branch->close == NONE)
        return;
    /* A branch with other code in it is no part of the workaround. */
    if (branch->end > branch->first &&
        (branch->first != syntax_statement_first(source, site->anchor) && branch->first != site->range.first))
        return;
    if (branch->end > MAX(site->range.last + 1, syntax_statement_last(source, site->anchor)) + 1)
        return;

    const Directive *head = directive_at(source, branch_at(source, branch->head)->open);
    site_add_comment(site, comment_above(source, head->span.start, BOND_NEARBY));
    site_add_comment(site, comment_trailing(source, directive_at(source, branch->open)->span.end, BOND_NEARBY));
}

gboolean site_asks_platform_only(const Matching *matching, const Directive *directive)
{
    const Source *source = matching->source;

    for (int i = 2; i < directive->count; i++) {
        g_autofree char *word = span_text(source, directive_word(source, directive, i));

        if ((g_ascii_isalpha(*word) || *word == '_') && !g_str_equal(word, "defined") &&
            !rules_say(matching->rules, WORDS_PLATFORM_MACRO, word))
            return FALSE;
    }
    return TRUE;
}

int site_branch_opened_at(const Source *source, guint offset)
{
    const int directive = source_directive_after(source, offset);
    guint low = 0;

    for (guint high = source->branches->len; low < high;) {
        const guint middle = low + (high - low) / 2;

        if (branch_at(source, (int)middle)->open >= directive)
            high = middle;
        else
            low = middle + 1;
    }
    return low < source->branches->len && branch_at(source, (int)low)->open == directive &&
                   directive_at(source, directive)->span.start <= offset
               ? (int)low
               : NONE;
}

gboolean site_test_is_disabled(const Source *source, const Test *test, const Rules *rules)
{
    EACH (const Rule, rule, rules->rules)
        if (rule->kind == KIND_DISABLED_TEST && rule->prefix &&
            (token_has_prefix(source, test->macro, rule->prefix) ||
             token_has_prefix(source, test->suite, rule->prefix) || token_has_prefix(source, test->name, rule->prefix)))
            return TRUE;
    return FALSE;
}

Range site_test_body(const Site *site)
{
    return site->test ? (Range){site->test->body, site->test->end} : (Range){NONE, NONE};
}

int site_function_name(const Source *source, int body)
{
    const int name = body == NONE || flow_lambda_start(source, body) != NONE ? NONE : flow_declared_name(source, body);

    return token_is(source, name, "operator") ||
                   (name != NONE && token_is(source, MAX(name, syntax_angles_end(source, name + 1)) + 1, "("))
               ? name
               : NONE;
}

gboolean site_is_named_in_ids(const Source *source, int body, int name)
{
    for (int i = syntax_statement_in_id(source, body).first; i < body;
         i = MAX(MAX(i, token_at(source, i)->match), syntax_template_end(source, i)) + 1) {
        const int callee = token_is(source, i, "(") ? syntax_callee(source, i) : NONE;

        if (callee != NONE && tokens_equal(source, callee, name))
            return TRUE;
        if (token_is(source, i, "(") && !token_in(source, i - 1, NAMELESS_CALLS) && !flow_is_macro_name(source, callee))
            break;
    }
    return FALSE;
}

gboolean site_names_a_test_macro(const Rules *rules, const char *text, gsize length)
{
    return pattern_find(rules->test_words, text, length, 0, NULL);
}

int match_name(const Matching *matching, const Rule *rule, guint offset, Match *match)
{
    const int index = source_token_after(matching->source, offset);
    const Token *token = token_at(matching->source, index);

    return token->kind == TOKEN_NAME && token->span.start <= offset &&
                   span_matches(matching->source, token->span, rule->name, match)
               ? index
               : NONE;
}
