/* Finds skips and compiled-out statements, and the comments that stand with them. */
#include "tool/kinds/narrowing/narrowing.h"
#include "tool/kinds/skip/skip.h"
#include "tool/syntax/wording.h"
#include <string.h>

static gboolean tests_platform_only(const Matching *matching, const Directive *directive)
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

/* Whether every conditional between the function's start and the token asks about the platform alone. */
static gboolean under_platform_only(const Matching *matching, int token, int function)
{
    const Source *source = matching->source;

    for (int index = token_at(source, token)->branch; index != NONE && branch_at(source, index)->first > function;
         index = branch_at(source, index)->parent)
        for (int i = branch_at(source, index)->head; i != NONE && i <= index; i = branch_at(source, i)->next)
            if (!tests_platform_only(matching, directive_at(source, branch_at(source, i)->open)))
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
    static Pattern *slot;
    guint lines = 0;
    guint from = offset;

    while (from && offset - from < LOOKBEHIND && (text[from - 1] != '\n' || ++lines < 3))
        from--;
    pattern_constant(&slot, "(?m)^[ \\t]*(?:\\} else )?if (\\((?:[^()/#\"']++|(?1))*+\\))\\s*+\\{?\\s*+\\w*\\z");
    return pattern_find(slot, text, offset, from, NULL);
}

gboolean skip_may_match(const Rules *rules, const Rule *rule, const char *text, gsize length, guint offset)
{
    Match match;

    if (rule->matcher != MATCHER_SKIP)
        return site_names_a_test_macro(rules, text, length);
    for (guint at = offset; pattern_find(rule->trigger, text, length, at, &match); at = match_next(&match))
        if (!is_under_if(text, match.groups[0].start))
            return TRUE;
    return FALSE;
}

static void match_statement(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    Match match;
    const int name = match_name(matching, rule, offset, &match);
    const int function = name == NONE ? NONE : syntax_function(source, name);
    const Test *test = outline_test_of(source, name);

    if (function == NONE || token_at(source, name)->parent != function || !token_in(source, name - 1, "; { }") ||
        !token_is(source, name + 1, "(") ||
        !(under_platform_only(matching, name, function) ||
          narrowing_is_noted_above(source, token_at(source, name)->span.start)))
        return;

    const int function_name = syntax_function_name(source, function);
    const Range statement = {name, syntax_statement_last(source, name)};
    if ((!test && !token_is(source, function_name, "SetUp")) || !token_is(source, statement.last, ";"))
        return;

    const int index = token_at(source, name)->branch;
    const gboolean alone =
        index != NONE && branch_at(source, index)->first == name && branch_at(source, index)->end == statement.last + 1;
    const gboolean stands_in = alone && statement_twin(source, index);
    Finding *finding =
        site_add(matching, rule, stands_in ? SHAPE_COMPILED_OUT : SHAPE_SKIP, token_at(source, name)->span, statement);
    if (!finding)
        return;

    Site *site = finding->site;
    finding->name = test ? g_strdup(test->key) : token_text(source, function_name);
    finding->stated_reason = skip_reason(source, statement);
    add_macro_platform(matching, finding, &match);
    site_add_comment(site, comment_above(source, site->extent.start, BOND_LABEL));
    site_add_comment(site, comment_trailing(source, site->extent.end, BOND_LABEL));
    site_add_branch_comments(site);
    if (test)
        site_add_comment(site, comment_above(source, token_at(source, test->macro)->span.start, BOND_NEARBY));
}

/* The branch that the directive at `offset` opens, or NONE. */
static int branch_opened_at(const Source *source, guint offset)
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

static void match_compiled_out(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const int index = branch_opened_at(source, offset);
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

void skip_match(Matching *matching, const Rule *rule, guint offset)
{
    (rule->matcher == MATCHER_SKIP ? match_statement : match_compiled_out)(matching, rule, offset);
}
