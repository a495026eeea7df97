/* Finds skips and compiled-out statements, and the comments that stand with them. */
#include "tool/frameworks/gtest.h"
#include "tool/kinds/skip/skip.h"
#include <string.h>

/* Whether every conditional between the function's start and the token asks about the platform alone. */
static gboolean under_platform_only(const Matching *matching, int token, int function)
{
    const Source *source = matching->source;

    for (int index = token_at(source, token)->branch; index != NONE && branch_at(source, index)->first > function;
         index = branch_at(source, index)->parent)
        for (int i = branch_at(source, index)->head; i != NONE && i <= index; i = branch_at(source, i)->next)
            if (!site_asks_platform_only(matching, directive_at(source, branch_at(source, i)->open)))
                return FALSE;
    return TRUE;
}

/* The other branch of an #if/#else, if it holds whole statements and no directive; else NULL. */
static const Branch *statement_twin(const Source *source, int index)
{
    const Branch *branch = branch_at(source, index);
    const Branch *head = branch_at(source, branch->head);
    const Branch *tail = head->next == NONE ? NULL : branch_at(source, head->next);

    if (!tail || tail->next != NONE || tail->close != head->open + 2 ||
        !span_is(source, directive_word(source, directive_at(source, tail->open), 1), "else"))
        return NULL;

    const Branch *other = branch == head ? tail : head;
    return other->end > other->first && token_in(source, other->end - 1, "; }") &&
                   token_in(source, head->first - 1, "; { }") &&
                   token_at(source, other->first)->parent == token_at(source, other->end - 1)->parent
               ? other
               : NULL;
}

static char *skip_reason(const Source *source, Range statement)
{
    GString *reason = g_string_new(NULL);

    for (int i = statement.first; i <= statement.last; i++) {
        const Span span = token_at(source, i)->span;

        if (token_at(source, i)->kind == TOKEN_STRING && source->text[span.start] == '"')
            g_string_append_len(reason, source->text + span.start + 1, span.end - span.start - 2);
    }
    return g_string_free(reason, !reason->len);
}

static void add_macro_platform(const Matching *matching, Finding *finding, const Match *name)
{
    g_autofree char *platform = match_text(name, "platform");

    if (!platform)
        return;
    finding->site->names_platform = TRUE;
    wording_add_platforms(matching->rules, g_strdelimit(platform, "_", ' '), finding->platforms);
    if (!finding->platforms->len)
        g_ptr_array_add(finding->platforms, g_ascii_strdown(platform, -1));
}

/* Whether the bytes alone show that the word at `offset` follows an `if`. Most skips do, and need no lexing. */
static gboolean is_under_if(const char *text, guint offset)
{
    enum { LOOKBEHIND = 400 };
    const Pattern *pattern =
        PATTERN("(?m)^[ \\t]*(?:\\} else )?if (\\((?:[^()/#\"']++|(?1))*+\\))\\s*+\\{?\\s*+\\w*\\z");
    guint lines = 0;
    guint from = offset;

    while (from && offset - from < LOOKBEHIND && (text[from - 1] != '\n' || ++lines < 3))
        from--;
    return pattern_find(pattern, text, offset, from, NULL);
}

/* Whether words about a fault stand in the lines around a skip. */
static gboolean is_near_fault(const Rules *rules, const char *text, gsize length, guint offset)
{
    enum { REACH = 600 };

    return wording_has_fault_word(rules, text, (Span){offset - MIN(offset, REACH), (guint)MIN(length, offset + REACH)});
}

gboolean skip_may_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset)
{
    const Pattern *always = PATTERN("\\G\\w*+\\(\\s*(?:true|1)\\b");
    Match match;

    if (rule->matcher == MATCHER_NOTED_SKIP)
        return TRUE;
    if (rule->matcher != MATCHER_SKIP)
        return site_names_a_test_macro(rules, text, length);
    if (rule->states_fault)
        return TRUE;
    for (guint at = offset; pattern_find(rule->trigger, text, length, at, &match); at = match_next(&match)) {
        const guint start = match.groups[0].start;

        if ((rule->conditional ? pattern_find(always, text, length, start, NULL) : !is_under_if(text, start)) ||
            is_near_fault(rules, text, length, start))
            return TRUE;
    }
    return FALSE;
}

/* The statement that begins with the macro, with a `return;` that follows it in a block of its own. */
static Range statement_at(const Source *source, int name, int function)
{
    const int last = syntax_statement_last(source, name);

    return (Range){name, token_at(source, name)->parent != function && token_in(source, name - 1, "; { }") &&
                                 token_is(source, last + 1, "return") && token_is(source, last + 2, ";")
                             ? last + 2
                             : last};
}

static gboolean has_own_condition(const Source *source, const Rule *rule, Range statement)
{
    const Pattern *plain = PATTERN("_IF\\z");
    const Range condition = skip_own_condition(source, statement);

    /* Even with `true`, a macro such as SKIP_IF_CUDA has one. */
    if (rule->conditional && !span_matches(source, token_at(source, statement.first)->span, plain, NULL))
        return TRUE;
    return rule->conditional && (condition.first != condition.last || !token_in(source, condition.first, "true 1"));
}

/* Those above the `if` that goes with the skip, on its line, and anywhere in it. */
static void add_if_comments(const Matching *matching, Site *site)
{
    const Source *source = site->source;
    const EnclosingIf enclosing = skip_enclosing_if(source, site->range);

    if (enclosing.statement.first == NONE)
        return;

    const Span span = tokens_span(source, enclosing.statement.first, enclosing.statement.last);
    site_add_comment(site, own_comment_over(matching, span.start, BOND_LABEL));
    site_add_comment(site, comment_within(source, (Span){span.start, site->extent.start}, BOND_WHOLE));
    site_add_comment(site, comment_trailing(source, span.end, BOND_LABEL));
}

/* Those on the #if lines around it within its function, and above the one that it follows directly. */
static void add_directive_comments(const Matching *matching, Site *site, int function)
{
    const Source *source = site->source;
    const EnclosingIf enclosing = skip_enclosing_if(source, site->range);
    const Range own = enclosing.statement.first == NONE ? site->range : enclosing.statement;

    for (int i = site->branch; i != NONE && branch_at(source, i)->first > function; i = branch_at(source, i)->parent) {
        const Directive *open = directive_at(source, branch_at(source, i)->open);

        /* An `if ... else` that the #if cuts in two is there for the skip too. */
        if (branch_at(source, i)->first != own.first &&
            !(token_is(source, branch_at(source, i)->first, "if") && branch_at(source, i)->end <= own.last + 3))
            return;
        site_add_comment(site, branch_at(source, i)->end == own.last + 1 && branch_at(source, i)->head == i
                                   ? own_comment_over(matching, open->span.start, BOND_NEARBY)
                                   : comment_above(source, open->span.start, BOND_NEARBY));
        site_add_comment(site, comment_within(source, (Span){open->span.start, open->end}, BOND_NEARBY));
    }
}

/* Whether a constant that holds its reason is named for one, as kFlakyReason is. */
static gboolean is_given_a_fault(const Matching *matching, Range words)
{
    for (int i = words.first; i <= words.last; i++) {
        g_autofree char *name = token_text(matching->source, i);

        if (token_at(matching->source, i)->kind == TOKEN_NAME && token_in(matching->source, i + 1, "; ) <<") &&
            wording_has_fault_word(matching->rules, name, (Span){0, (guint)strlen(name)}))
            return TRUE;
    }
    return FALSE;
}

static Shape shape_of(const Source *source, const Rule *rule, Range statement, int function)
{
    const int index = token_at(source, statement.first)->branch;

    if (token_at(source, statement.first)->parent != function || !token_in(source, statement.first - 1, "; { }") ||
        has_own_condition(source, rule, statement))
        return SHAPE_GUARDED_SKIP;
    return index != NONE && branch_at(source, index)->first == statement.first &&
                   branch_at(source, index)->end == statement.last + 1 && statement_twin(source, index)
               ? SHAPE_COMPILED_OUT
               : SHAPE_SKIP;
}

/* Whether nothing but sections, such as Catch2's SECTION, stands between a statement and its function. */
static gboolean is_only_in_sections(const Source *source, int first, int function)
{
    int token = first;

    while (token_in(source, token - 1, "; { }") && token_at(source, token)->parent != function) {
        const int macro = token_at(source, token_at(source, token)->parent - 1)->match - 1;
        const Span word = token_at(source, macro)->span;

        if (!frameworks_find(SIGN_SECTION, source->text + word.start, word.end - word.start))
            return FALSE;
        token = macro;
    }
    return token != first && token_in(source, token - 1, "; { }");
}

/* A test that always skips, or does on some platform, has a workaround. Any other skip has to say what is wrong. */
static void match_statement(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    Match match;
    const int name = match_name(matching, rule, offset, &match);
    const int function = name == NONE ? NONE : syntax_function(source, name);
    const Test *test = outline_test_of(source, name);

    if (function == NONE || !token_in(source, name - 1, "; { } ) else :") || !token_is(source, name + 1, "("))
        return;

    const int function_name = syntax_function_name(source, function);
    const Range statement = statement_at(source, name, function);
    const Shape shape = shape_of(source, rule, statement, function);
    Finding *finding = token_is(source, statement.last, ";")
                           ? site_add(matching, rule, shape, token_at(source, name)->span, statement)
                           : NULL;
    if (!finding)
        return;

    Site *site = finding->site;
    const Range own =
        has_own_condition(source, rule, statement) ? skip_own_condition(source, statement) : (Range){NONE, NONE};
    const gboolean is_plain = shape != SHAPE_GUARDED_SKIP && (test || gtest_is_set_up(source, function_name)) &&
                              (under_platform_only(matching, name, function) ||
                               marks_note_narrowing_above(source, token_at(source, name)->span.start));
    finding->name = test ? g_strdup(test->key) : token_text(source, function_name);
    finding->stated_reason = skip_reason(source, (Range){MAX(statement.first, own.last + 1), statement.last});
    if (own.first != NONE)
        g_ptr_array_add(finding->guards, tokens_text(source, own.first, own.last));
    add_macro_platform(matching, finding, &match);
    site_add_comment(site, is_plain ? comment_above(source, site->extent.start, BOND_LABEL)
                                    : own_comment_over(matching, site->extent.start, BOND_LABEL));
    site_add_comment(site, comment_trailing(source, site->extent.end, BOND_LABEL));
    if (!is_plain) {
        add_if_comments(matching, site);
        add_directive_comments(matching, site, function);
    }
    site_add_branch_comments(site);
    const gboolean says_why = (is_plain && !rule->needs_fault) || rule->states_fault ||
                              own_comments_state_fault(matching->rules, finding) ||
                              is_given_a_fault(matching, (Range){MAX(name, own.last) + 1, statement.last});
    const gboolean ends_section =
        test && own.first == NONE && !rule->needs_fault && !has_own_condition(source, rule, statement) &&
        is_only_in_sections(source, name, function) && under_platform_only(matching, name, function);
    site->numbered_last |= !says_why;
    if ((!says_why && !ends_section) ||
        (!rule->states_fault && finding->guards->len && own_comments_state_need(matching->rules, finding)))
        site_withdraw(matching);
    else if (test)
        site_add_comment(site, comment_above(source, token_at(source, test->macro)->span.start, BOND_NEARBY));
}

static void match_compiled_out(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const int index = site_branch_opened_at(source, offset);
    const Branch *branch = index == NONE ? NULL : branch_at(source, index);
    const Branch *other = branch && branch->first == branch->end ? statement_twin(source, index) : NULL;
    const Test *test = other ? outline_test_of(source, other->first) : NULL;

    if (!test || test->body == NONE || other->first <= test->body || other->end > test->end)
        return;

    const Directive *open = directive_at(source, branch->open);
    const Comment excuse =
        comment_within(source, (Span){open->end, directive_at(source, branch->close)->span.start}, BOND_WHOLE);
    if (!comment_has_excuse(source, matching->rules, excuse))
        return;

    Finding *finding = site_add(matching, rule, SHAPE_COMPILED_OUT, open->span, (Range){NONE, NONE});
    if (!finding)
        return;
    finding->name = g_strdup(test->key);
    finding->site->test = test;
    site_add_comment(finding->site, excuse);
    site_add_branch_comments(finding->site);
}

/* The whole statement is the skip, with any condition in it. No other rule gets a part of it. */
static void match_noted(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const Range statement = note_skip_at(source, offset);
    Finding *finding = statement.first == NONE
                           ? NULL
                           : site_add(matching, rule, SHAPE_SKIP, token_at(source, statement.first)->span, statement);

    if (!finding)
        return;
    finding->name = g_strdup(finding->site->test->key);
    site_add_comment(finding->site, comment_above(source, finding->site->extent.start, BOND_NEARBY));
    site_add_comment(finding->site,
                     comment_above(source, token_at(source, finding->site->test->macro)->span.start, BOND_NEARBY));
    for (int i = statement.first; i <= statement.last; i++)
        g_hash_table_add(matching->taken, GUINT_TO_POINTER(token_at(source, i)->span.start));
}

void skip_match(Matching *matching, const Rule *rule, guint offset)
{
    if (rule->matcher == MATCHER_NOTED_SKIP)
        match_noted(matching, rule, offset);
    else
        (rule->matcher == MATCHER_SKIP ? match_statement : match_compiled_out)(matching, rule, offset);
}
