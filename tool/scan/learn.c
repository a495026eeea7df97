#include "tool/scan/learn.h"

#include "tool/frameworks/gtest.h"
#include "tool/kinds/kind.h"
#include <string.h>

/* A #define, by the positions of its words. */
typedef struct {
    const Source *source;
    const Directive *directive;
    const char *name;
    int body; /* after the name, or the parameters */
} Macro;

typedef struct {
    LearnedRules *learned;
    const Rules *rules;
    GArray *macros; /* Macro */
} Learning;

static const char *word(const Macro *macro, int n)
{
    const Span span = directive_word(macro->source, macro->directive, n);

    return interned("%.*s", (int)(span.end - span.start), macro->source->text + span.start);
}

static gboolean word_is(const Macro *macro, int n, const char *text)
{
    return span_is(macro->source, directive_word(macro->source, macro->directive, n), text);
}

static GArray *macros_of(const Source *source)
{
    GArray *macros = g_array_new(FALSE, FALSE, sizeof(Macro));

    EACH_IN (const Directive, directive, source->directives) {
        Macro macro = {source, directive, NULL, 3};

        if (directive->count < 3 || !word_is(&macro, 1, "define"))
            continue;
        macro.name = word(&macro, 2);
        if (word_is(&macro, 3, "(") &&
            directive_word(source, directive, 3).start == directive_word(source, directive, 2).end)
            while (macro.body < directive->count && !word_is(&macro, macro.body++, ")"))
                continue;
        g_array_append_val(macros, macro);
    }
    return macros;
}

/* The position, from 1, of the parameter that a word names; or 0. */
static guint parameter_at(const Macro *macro, int n)
{
    const char *name = word_is(macro, n, "__VA_ARGS__") ? "..." : word(macro, n);

    for (int i = 4; i < macro->body - 1; i += 2)
        if (word_is(macro, i, name))
            return (guint)(i / 2 - 1);
    return 0;
}

/* The parameter that gives a call its argument at `position`, or 0. `*fixed` is an argument that is a word of its own.
 */
static guint parameter_for(const Macro *macro, int open, guint position, const char **fixed)
{
    guint argument = 1;

    for (int n = open + 1, depth = 0; position && n < macro->directive->count && depth >= 0; n++) {
        depth += word_is(macro, n, "(") - word_is(macro, n, ")");
        argument += !depth && word_is(macro, n, ",");
        if (word_is(macro, n, "__VA_ARGS__") && !depth && argument <= position)
            return parameter_at(macro, n) + position - argument;
        if (argument == position && parameter_at(macro, n))
            return parameter_at(macro, n);
        if (argument == position && fixed && !*fixed && depth >= 0 && !word_is(macro, n, ","))
            *fixed = word(macro, n);
    }
    return 0;
}

static gboolean learn_wrapper(const Learning *learning, const Macro *macro)
{
    if (outline_macros_named(learning->rules, learning->learned->tests, macro->name))
        return FALSE;
    for (int n = macro->body; n < macro->directive->count; n++) {
        const gboolean is_alias = macro->body == 3 && macro->directive->count == 4;
        const TestMacros *inner = is_alias || word_is(macro, n + 1, "(")
                                      ? outline_macros_named(learning->rules, learning->learned->tests, word(macro, n))
                                      : NULL;

        if (!inner || inner->instance || g_strcmp0(inner->opens, word(macro, n)) == 0 ||
            g_strcmp0(inner->closes, word(macro, n)) == 0)
            continue;

        TestMacros model = {.suite = inner->suite, .name = inner->name, .title = inner->title, .by_line = TRUE};
        const char *suite = inner->fixed_suite;
        if (!is_alias) {
            model.suite = parameter_for(macro, n + 1, inner->suite, &suite);
            model.name = parameter_for(macro, n + 1, inner->name, NULL);
            model.title = parameter_for(macro, n + 1, inner->title, NULL);
        }
        model.fixed_suite = model.suite ? NULL : suite;
        if (model.name || model.title)
            return learned_rules_add_macro(learning->learned, learning->rules, macro->name, model);
    }
    return FALSE;
}

/* The body without the pasting, and with numbers for the parameters. */
static const char *plain_body(const Macro *macro, const char *prefix)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (int n = macro->body; n < macro->directive->count; n++) {
        if (word_is(macro, n, prefix) && word_is(macro, n + 1, "##"))
            n++;
        else if (parameter_at(macro, n))
            g_string_append_printf(text, "#%u", parameter_at(macro, n));
        else
            g_string_append(text, word(macro, n));
    }
    return intern(text->str);
}

/* What to write in place of a macro that does nothing but paste, in all of its definitions; else NULL. */
static const char *plain_macro(const Learning *learning, const Macro *macro, const char *prefix)
{
    const char *body = plain_body(macro, prefix);
    Match match;

    EACH_IN (const Macro, other, learning->macros)
        if (other->name == macro->name && plain_body(other, prefix) != body)
            return NULL;
    if (!pattern_find(PATTERN("\\A(?:#1|(?<inner>\\w+)\\(#1(?:,#2(?:,#3)?)?\\))\\z"), body, strlen(body), 0, &match))
        return NULL;
    return interned("%.*s", (int)match_span(&match, "inner").end, body);
}

static gboolean learn_paster(const Learning *learning, const Macro *macro, const Rule *rule)
{
    Rule model = *rule;

    for (int n = macro->body; n + 2 < macro->directive->count; n++) {
        if (!word_is(macro, n, rule->prefix) || !word_is(macro, n + 1, "##") || !parameter_at(macro, n + 2))
            continue;
        model.matcher = MATCHER_PASTED_PREFIX;
        model.learned = macro->name;
        model.position = (int)parameter_at(macro, n + 2);
        model.defined_in = intern(macro->source->path);
        model.plain_macro = plain_macro(learning, macro, rule->prefix);
        return learned_rules_add_rule(learning->learned, learning->rules, model);
    }
    return FALSE;
}

/* A definition, with the comments above it and above the #if that it opens, unless its uses give their own reasons. */
static gboolean states_fault(const Rules *rules, const Macro *macro)
{
    const Source *source = macro->source;
    const Directive *before = macro->directive->branch == NONE
                                  ? NULL
                                  : directive_at(source, branch_at(source, macro->directive->branch)->open);
    const gboolean opens = before && before + 1 == macro->directive;
    g_autofree char *text = g_strdelimit(span_text(source, macro->directive->span), "_", ' ');
    g_autofree char *own = comment_text(source, comment_above(source, macro->directive->span.start, BOND_NEARBY));
    g_autofree char *outer =
        opens ? comment_text(source, comment_above(source, before->span.start, BOND_NEARBY)) : NULL;

    return wording_states_fault(rules, text) ||
           (word_is(macro, 4, ")") &&
            (wording_states_fault(rules, own) || (outer && wording_states_fault(rules, outer))));
}

/* A macro that says itself what is wrong makes each of its uses a finding, and so does one that always skips. */
static gboolean learn_skip(const Learning *learning, const Macro *macro, const Rule *rule)
{
    gboolean skips = FALSE;
    Rule model = *rule;

    for (int n = macro->body; n < macro->directive->count; n++) {
        skips |= word_is(macro, n + 1, "(") &&
                 span_matches(macro->source, directive_word(macro->source, macro->directive, n), rule->name, NULL);
        model.conditional |= word_is(macro, n, "if");
    }
    if (!skips || pattern_in(rule->name, macro->name))
        return FALSE;
    EACH_IN (const Macro, other, learning->macros)
        model.conditional |= other != macro && other->name == macro->name;
    model.states_fault = rule->states_fault || states_fault(learning->rules, macro);
    model.learned = macro->name;
    return learned_rules_add_rule(learning->learned, learning->rules, model);
}

static gboolean learn_by_rules(const Learning *learning, const Macro *macro, const GPtrArray *rules)
{
    gboolean any_new = FALSE;

    EACH (const Rule, rule, rules) {
        if (rule->matcher == MATCHER_TEST_NAME)
            any_new |= learn_paster(learning, macro, rule);
        else if (rule->matcher == MATCHER_SKIP)
            any_new |= learn_skip(learning, macro, rule);
    }
    return any_new;
}

static gboolean learn_by_kinds(const Learning *learning, const Source *source, const GPtrArray *rules)
{
    gboolean any_new = FALSE;

    EACH (const Rule, rule, rules)
        if (kind_of_rule(rule)->learn)
            any_new |= kind_of_rule(rule)->learn(learning->learned, learning->rules, rule, source);
    return any_new;
}

void learn_from_source(LearnedRules *learned, const Rules *rules, const Source *source)
{
    enum { MOST_ROUNDS = 4 };
    g_autoptr(GArray) macros = macros_of(source);
    const Learning learning = {learned, rules, macros};
    gboolean any_new = TRUE;

    for (guint round = 0; any_new && round < MOST_ROUNDS; round++) {
        any_new = learn_by_kinds(&learning, source, rules->rules);
        any_new |= learn_by_kinds(&learning, source, learned->rules);
        EACH_IN (const Macro, macro, macros) {
            any_new |= learn_wrapper(&learning, macro);
            any_new |= learn_by_rules(&learning, macro, rules->rules);
            any_new |= learn_by_rules(&learning, macro, learned->rules);
        }
    }
}

gboolean learn_may_teach(const Rules *rules, const LearnedRules *taught, const char *text, gsize length)
{
    const Pattern *pattern =
        PATTERN("#[ \\t]*define[ \\t]+\\w++(?:[^\\n\\\\]|\\\\\\r?\\n?)*?(?:TEST\\w*[ \\t]*(?:\\(|\\r?\\n)|"
                "SKIP\\w*\\(|" GTEST_DISABLED " *##)");

    if (pattern_find(pattern, text, length, 0, NULL))
        return TRUE;
    EACH (const Rule, rule, taught->rules)
        if (pattern_find(rule->trigger, text, length, 0, NULL))
            return TRUE;

    g_autofree Sifting *sifting = sieve_sift(rules->prefilter, text, length);
    EACH (const Rule, rule, rules->rules)
        if (sifting && kind_of_rule(rule)->learn &&
            kind_could_match(rules, rule, text, length, sifting_start(sifting, rule->trigger)))
            return TRUE;
    return FALSE;
}
