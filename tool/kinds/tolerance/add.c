/* Raises a tolerance, and finds the way back from that. One that a call leaves to its default is written out, with the
 * default arguments before it. */
#include "tool/comments/comments.h"
#include "tool/kinds/addition.h"
#include "tool/kinds/tolerance/tolerance.h"
#include "tool/syntax/flow.h"
#include <math.h>
#include <string.h>

/* A default that is a fraction, or that is made by a rule's constructor. `value` is NULL for any other. */
static Leeway leeway_of(const Rules *rules, DefaultArgument argument)
{
    const Pattern *constructed =
        PATTERN("\\A(?<open>(?<type>[\\w:<>]*) ?[({]) ?(?<number>[\\d.][\\w.'+-]*)? ?(?<close>[)}])\\z");
    Match match;

    if (literal_value(argument.value) > 0 && strpbrk(argument.value, ".eE"))
        return (Leeway){.before = "", .after = "", .value = argument.value};
    if (!pattern_find(constructed, argument.value, strlen(argument.value), 0, &match))
        return (Leeway){0};

    g_autofree char *named = match_text(&match, "type");
    g_autofree char *number = match_text(&match, "number");
    g_autofree char *declared = pattern_capture(PATTERN("\\A(?:const )?([\\w:<>]+)"), argument.type);
    const char *type = named && *named ? named : declared;

    EACH (const Rule, rule, rules->rules)
        if (type && rule->matcher == MATCHER_CONSTRUCTOR && pattern_in(rule->name, type))
            return (Leeway){
                .before = interned("%s(", type), .after = ")", .value = intern(number ? number : rule->default_value)};
    return (Leeway){0};
}

static void add_omitted(const Subject *subject, int open, GArray *leeways)
{
    Source *source = subject->source;
    const int callee = syntax_callee(source, open);
    const int close = token_at(source, open)->match;

    if (callee == NONE || token_at(source, callee)->kind != TOKEN_NAME || flow_is_macro_name(source, callee))
        return;

    g_autoptr(GArray) arguments = syntax_arguments(source, open);
    const guint end = token_at(source, close - 1)->span.end;
    const char *passed = arguments->len ? ", " : "";

    for (guint position = arguments->len;; position++) {
        const DefaultArgument argument = tolerance_default_argument(subject->corpus, source, callee, position);

        if (!argument.value)
            return;

        const Leeway own = leeway_of(subject->rules, argument);
        if (own.value)
            g_array_append_vals(leeways,
                                &(Leeway){close,
                                          {end, end},
                                          interned("%s%s", passed, own.before),
                                          own.after,
                                          own.value,
                                          position + 1 - arguments->len,
                                          FALSE},
                                1);
        passed = interned("%s%s, ", passed, argument.value);
    }
}

static int by_place(gconstpointer a, gconstpointer b)
{
    return ((const Leeway *)a)->token - ((const Leeway *)b)->token;
}

GArray *tolerance_leeways(const Subject *subject)
{
    const Test *test = subject->test;
    GArray *leeways = g_array_new(FALSE, FALSE, sizeof(Leeway));

    EACH (const Finding, finding, subject->findings) {
        const Site *site = finding->site;

        if (finding->number > 0 && site->test == test && !finding->kept && !finding->noted && !finding->obstacle)
            g_array_append_vals(
                leeways, &(Leeway){site->anchor, site->span, "", "", intern(finding->value), 0, site->integer}, 1);
    }
    for (int i = test->body; i != NONE && i < test->end; i++)
        if (token_is(subject->source, i, "("))
            add_omitted(subject, i, leeways);
    g_array_sort(leeways, by_place);
    return leeways;
}

Addition tolerance_add(const Source *source, const Leeway *leeway, const Note *note)
{
    const Span statement = tokens_span(source, syntax_statement_first(source, leeway->token),
                                       syntax_statement_last(source, leeway->token));
    Note placed = *note;

    placed.occurrence = note_occurrence(source, leeway->token, literal_value(note->raised_to));
    return addition_in_lines(
        source, statement, &placed,
        (Splice){leeway->span, interned("%s%s%s", leeway->before, note->raised_to, leeway->after)});
}

Range tolerance_written_out(const Finding *finding)
{
    const Site *site = finding->site;
    const Source *source = site->source;

    if (!finding->written_out || site->shape != SHAPE_VALUE || tolerance_last_argument_of(source, site->range) == NONE)
        return (Range){NONE, NONE};

    g_autoptr(GArray) arguments = syntax_arguments(source, token_at(source, site->range.first)->parent);
    if (arguments->len < finding->written_out)
        return (Range){NONE, NONE};

    const int first = g_array_index(arguments, Range, arguments->len - finding->written_out).first;
    return (Range){first - token_is(source, first - 1, ","), site->range.last};
}

static gboolean are_same_code(const char *a, const char *b)
{
    g_autofree char *first = pattern_replace(PATTERN("\\s+"), a, "");
    g_autofree char *second = pattern_replace(PATTERN("\\s+"), b, "");

    return g_strcmp0(first, second) == 0;
}

/* Whether the call would mean what the note says it did, if the arguments that were written out were left out again. */
static gboolean defaults_are_unchanged(const ChangeBuilder *builder)
{
    const Finding *finding = builder->finding;
    const Site *site = builder->site;
    const int callee = tolerance_last_argument_of(site->source, site->range);
    g_autoptr(GArray) arguments = syntax_arguments(site->source, token_at(site->source, site->range.first)->parent);

    for (guint position = arguments->len - finding->written_out; position < arguments->len; position++) {
        const DefaultArgument declared = tolerance_default_argument(builder->corpus, site->source, callee, position);
        const Range given = g_array_index(arguments, Range, position);
        g_autofree char *text = tokens_text(site->source, given.first, given.last);
        const char *value = declared.value ? leeway_of(builder->rules, declared).value : NULL;

        if (position + 1 < arguments->len ? !declared.value || !are_same_code(text, declared.value)
                                          : !value || literal_value(value) != literal_value(finding->raised_from))
            return FALSE;
    }
    return TRUE;
}

void tolerance_find_return(const ChangeBuilder *builder)
{
    const Finding *finding = builder->finding;
    Method *method = &builder->change->method;

    method->only_returns = TRUE;
    if (!(literal_value(finding->raised_from) < finding->number))
        change_obstruct(builder->change, OBLIGATION_SAME_EDIT, "it is no looser than its note says it was",
                        "delete the note");
    else if (tolerance_written_out(finding).first != NONE && defaults_are_unchanged(builder))
        method->defaults.written = literal_value(finding->raised_from);
    else
        interned_append(method->returns_to, intern(finding->raised_from));
}
