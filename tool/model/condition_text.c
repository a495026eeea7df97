#include "tool/model/condition_text.h"

#include "tool/base/limits.h"
#include "tool/base/pattern.h"
#include <string.h>

enum { LONGEST_TEXT = 500 };

#define QUOTED "(?:\"[^\"]*+\"|(?:\\bL|\\B)'(?:[^'\\\\]|\\\\.)++')"
#define BRACKETS "(?<brackets>\\((?:" QUOTED "|[^()]|(?&brackets))*+\\))"
#define PASSED_OVER "(*SKIP)(*FAIL)|"
#define NAME "\\b(?!(?:defined|true|false|and|or|not)\\b)[A-Za-z_]\\w*"

/* A divisor is a number, since a macro that is not defined counts as 0. */
gboolean guard_is_expression(const char *text)
{
    const Pattern *pattern = PATTERN(
        "(?x) \\A (?&condition) \\z (?(DEFINE)"
        "  (?<name> (?!(?:defined|_Pragma|and|or|not|xor|compl|bitand|bitor|not_eq)\\b) [A-Za-z_]\\w*+ )"
        "  (?<number> (?: 0[xX][[:xdigit:]]++ | 0[0-7]*+ | [1-9]\\d*+ ) [uU]?[lL]{0,2} \\b )"
        "  (?<operand> \\ *+ (?: (?:[!~]|-(?!-))\\ *+ )*+"
        "    (?: defined\\ *+\\(\\ *+ (?&name) \\ *+\\) | defined\\ ++ (?&name) | (?&number)"
        "      | (?&name) (?: \\ *+\\( (?&condition) (?:,(?&condition))*+ \\) )?+ | \\( (?&condition) \\) )"
        "    \\ *+ (?: [/%]\\ *+ [1-9]\\d*+\\ *+ )*+ )"
        "  (?<condition> (?&operand) (?: (?: \\|\\| | && | [=!<>]= | << | >> | -(?!-) | [<>+*&|^] ) (?&operand) "
        ")*+ ) )");

    return strlen(text) <= LONGEST_TEXT && pattern_in(pattern, text);
}

gboolean guard_is_statement(const char *text)
{
    const Pattern *pattern =
        PATTERN("(?x) \\A (?=[A-Za-z_]) (?<code> (?: [^(){}\"'\\#/\\\\[:cntrl:]]++ | /(?![/*])"
                "  | \"(?:[^\"\\\\[:cntrl:]]++|\\\\[^[:cntrl:]])*+\" | \\((?&code)\\) | \\{(?&code)\\} )*+ ) \\z");

    return strlen(text) <= LONGEST_TEXT && pattern_in(pattern, text);
}

/* Finds the next macro at or after `from`: as a `defined` test, a call, or a bare `name`. */
static gboolean find_macro(const char *guard, guint from, Match *match)
{
    const Pattern *pattern =
        PATTERN(QUOTED PASSED_OVER "\\bdefined\\b *\\(? *(?<asked>\\w+)|\\b(?<called>[A-Za-z_]\\w*+) *" BRACKETS
                                   "|(?<name>" NAME ")");

    return pattern_find(pattern, guard, strlen(guard), from, match);
}

const char *guard_test(const char *guard)
{
    g_autoptr(GString) test = g_string_new(NULL);
    guint at = 0;

    for (Match match; find_macro(guard, at, &match); at = match_next(&match)) {
        g_autofree char *name = match_text(&match, "name");

        g_string_append_len(test, guard + at, (name ? match.groups[0].start : match.groups[0].end) - at);
        if (name)
            g_string_append_printf(test, "(defined(%s) ? %s : 0)", name, name);
    }
    return intern(g_string_append(test, guard + at)->str);
}

const char *guard_needs(const char *guard)
{
    const char *needs = NULL;
    Match match;

    for (guint at = 0; find_macro(guard, at, &match); at = match_next(&match)) {
        g_autofree char *called = match_text(&match, "called");

        if (called) {
            needs = interned("%s%sdefined(%s)", needs ? needs : "", needs ? " && " : "", called);
            match.groups[0].end = match_span(&match, "called").end; /* its arguments may call others */
        }
    }
    return needs;
}

GPtrArray *guard_names(const char *guard)
{
    static const char *const groups[] = {"asked", "called", "name"};
    GPtrArray *names = g_ptr_array_new();
    Match match;

    for (guint at = 0; find_macro(guard, at, &match); at = match_next(&match)) {
        for (gsize i = 0; i < G_N_ELEMENTS(groups); i++) {
            g_autofree char *name = match_text(&match, groups[i]);

            if (name)
                interned_add(names, intern(name));
        }
    }
    return names;
}

typedef enum { OPERATOR_OR, OPERATOR_AND } Operator;

/* The operands of that operator outside any brackets, or else the guard itself. */
static GPtrArray *operands_of(const char *guard, Operator sign)
{
    static const char *const expressions[] = {
        [OPERATOR_OR] = "(?:" QUOTED "|" BRACKETS ")" PASSED_OVER " *(?:\\|\\||\\bor\\b) *",
        [OPERATOR_AND] = "(?:" QUOTED "|" BRACKETS ")" PASSED_OVER " *(?:&&|\\band\\b) *",
    };
    static Pattern *slots[G_N_ELEMENTS(expressions)];
    const Pattern *pattern = pattern_constant(&slots[sign], expressions[sign]);
    GPtrArray *operands = g_ptr_array_new();
    guint at = 0;

    for (Match match; pattern_find(pattern, guard, strlen(guard), at, &match); at = match_next(&match))
        interned_append(operands, interned("%.*s", (int)(match.groups[0].start - at), guard + at));
    interned_append(operands, intern(guard + at));
    return operands;
}

GPtrArray *guard_alternatives(const char *guard)
{
    GPtrArray *alternatives = operands_of(guard, OPERATOR_OR);

    if (strchr(guard, '?')) {
        g_ptr_array_set_size(alternatives, 0);
        interned_append(alternatives, intern(guard));
    }
    return alternatives;
}

/* A part of a condition that is being taken apart. */
typedef struct {
    const char *text;
    gboolean negated;
    const char *context; /* what has to hold beside it: the alternative that it stands in, or NULL */
    guint depth;
} Part;

/* Takes off brackets around the whole, and a negation of those. */
static Part unwrap(Part part)
{
    Match match;

    for (guint left = LIMIT_NESTING;
         left && pattern_find(PATTERN("\\A(?:! *|not *)?" BRACKETS "\\z"), part.text, strlen(part.text), 0, &match);
         left--) {
        const Span brackets = match_span(&match, "brackets");
        g_autofree char *inner = g_strndup(part.text + brackets.start + 1, brackets.end - brackets.start - 2);

        part.negated = part.negated != (brackets.start > 0);
        part.text = intern(g_strstrip(inner));
    }
    return part;
}

static void add_names(Part part, GArray *names)
{
    guint at = 0;

    for (Match match; pattern_find(PATTERN(QUOTED PASSED_OVER NAME), part.text, strlen(part.text), at, &match);
         at = match_next(&match)) {
        const Span span = match.groups[0];
        const ConditionName name = {interned("%.*s", (int)(span.end - span.start), part.text + span.start),
                                    part.negated != (*part.text == '!')};

        g_array_append_val(names, name);
    }
}

static void split(Part whole, GArray *disjuncts, GArray *names)
{
    const Part part = unwrap(whole);
    g_autoptr(GPtrArray) by_or = operands_of(part.text, OPERATOR_OR);
    g_autoptr(GPtrArray) by_and = operands_of(part.text, OPERATOR_AND);
    const GPtrArray *operands = by_or->len > 1 ? by_or : by_and;
    const gboolean are_alternatives = (by_or->len > 1) != part.negated;

    if (operands->len == 1 || part.depth > LIMIT_NESTING) {
        add_names(part, names);
        return;
    }
    EACH (const char, operand, operands) {
        Part inner = {operand, part.negated, part.context, part.depth + 1};

        if (are_alternatives) {
            const char *shown = part.negated ? interned("!(%s)", operand) : operand;

            inner.context = part.context ? interned("(%s) && %s", guard_test(shown), part.context)
                                         : interned("(%s)", guard_test(shown));
            g_array_append_vals(disjuncts, &(Disjunct){shown, inner.context}, 1);
        }
        split(inner, disjuncts, names);
    }
}

void guard_split(const char *guard, gboolean negated, GArray *disjuncts, GArray *names)
{
    split((Part){guard, negated, NULL, 0}, disjuncts, names);
}

const char *guard_not(const char *guard)
{
    static const char *const opposites[][2] = {{"==", "!="}, {"!=", "=="}, {"<", ">="},
                                               {">=", "<"},  {">", "<="},  {"<=", ">"}};
    const Pattern *comparison = PATTERN("\\A\\w+ *(?<operator>[=!<>]=|[<>]) *\\w+\\z");
    const Pattern *single = PATTERN("\\A!?(?:\\w+|\\w*" BRACKETS ")\\z");
    Match match;

    if (pattern_find(comparison, guard, strlen(guard), 0, &match)) {
        const Span at = match_span(&match, "operator");
        g_autofree char *sign = match_text(&match, "operator");

        for (gsize i = 0; i < G_N_ELEMENTS(opposites); i++)
            if (g_str_equal(sign, opposites[i][0]))
                return interned("%.*s%s%s", (int)at.start, guard, opposites[i][1], guard + at.end);
    }
    if (!pattern_in(single, guard))
        return interned("!(%s)", guard);
    return *guard == '!' ? intern(guard + 1) : interned("!%s", guard);
}

static const char *as_operand_of_and(const char *guard)
{
    g_autoptr(GPtrArray) alternatives = guard_alternatives(guard);

    return alternatives->len > 1 || strchr(guard, '?') ? interned("(%s)", guard) : guard;
}

const char *guard_and(const char *first, const char *second)
{
    return interned("%s && %s", as_operand_of_and(first), as_operand_of_and(second));
}

/* Compilers warn of `&&` within `||` in code, and readers stumble over it here too. */
static const char *as_operand_of_or(const char *guard)
{
    g_autoptr(GPtrArray) alternatives = guard_alternatives(guard);

    return alternatives->len == 1 && pattern_in(PATTERN(BRACKETS PASSED_OVER "&&|\\?"), guard) ? interned("(%s)", guard)
                                                                                               : guard;
}

const char *guard_or(const char *first, const char *second)
{
    return first ? interned("%s || %s", as_operand_of_or(first), as_operand_of_or(second)) : intern(second);
}

static gboolean begins_with_one_of(const char *part, const GPtrArray *alternatives)
{
    EACH (const char, alternative, alternatives) {
        const char *opening = interned("%s && ", as_operand_of_and(alternative));

        if (part == alternative || g_str_equal(part, as_operand_of_or(alternative)) ||
            g_str_has_prefix(part + (*part == '(' && *opening != '('), opening))
            return TRUE;
    }
    return FALSE;
}

const char *guard_within(const char *guard, const char *condition)
{
    g_autoptr(GPtrArray) alternatives = guard_alternatives(guard);
    g_autoptr(GPtrArray) parts = guard_alternatives(condition);

    EACH (const char, part, parts)
        if (!begins_with_one_of(part, alternatives))
            return guard_and(guard, condition);
    return intern(condition);
}
