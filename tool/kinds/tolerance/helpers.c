/* Learns the project's functions that hand one of their parameters on as a tolerance. Each becomes a rule. */
#include "tool/kinds/tolerance/tolerance.h"
#include <math.h>

typedef struct {
    LearnedRules *learned;
    const Rules *rules;
    const Source *source;
} Learning;

/* The tolerance that the call or constructor at `name` is given; `first` is NONE if it has none. */
static Range tolerance_of(const Source *source, const Rule *rule, int name)
{
    int open = MAX(name, syntax_template_end(source, name + 1)) + 1;

    open += rule->matcher == MATCHER_CONSTRUCTOR && token_at(source, open)->kind == TOKEN_NAME;

    g_autoptr(GArray) arguments = syntax_arguments(source, token_in(source, open, "( {") ? open : NONE);
    const guint position = rule->matcher == MATCHER_CONSTRUCTOR ? 1
                           : rule->position == POSITION_LAST    ? arguments->len
                                                                : (guint)rule->position;
    return position && position <= arguments->len ? g_array_index(arguments, Range, position - 1) : (Range){NONE, NONE};
}

/* The literal after a parameter's `=`, or NULL. */
static const char *default_of(const Source *source, Range parameter)
{
    g_autofree char *text = token_text(source, parameter.last);

    return token_is(source, parameter.last - 1, "=") && !isnan(literal_value(text)) ? intern(text) : NULL;
}

/* A function's default may stand in its first declaration rather than its definition. */
static const char *declared_default(const Source *source, int function, guint index)
{
    for (int i = 0; i <= function; i++) {
        if (!tokens_equal(source, i, function) || !token_is(source, i + 1, "(") || syntax_function(source, i) != NONE)
            continue;

        g_autoptr(GArray) parameters = syntax_arguments(source, i + 1);
        if (index < parameters->len && default_of(source, g_array_index(parameters, Range, index)))
            return default_of(source, g_array_index(parameters, Range, index));
    }
    return NULL;
}

/* The index of the function's floating-point parameter of this name, or NONE. */
static int parameter_named(const Source *source, int function, int name)
{
    g_autoptr(GArray) parameters = syntax_arguments(source, token_is(source, function + 1, "(") ? function + 1 : NONE);

    EACH_IN (const Range, parameter, parameters)
        for (int i = parameter->first + 1; i <= parameter->last; i++)
            if (tokens_equal(source, i, name) &&
                token_in(source, i - 1 - token_in(source, i - 1, "& const"), "float double"))
                return (int)parameter_index;
    return NONE;
}

static gboolean learn_call(const Learning *learning, const Rule *rule, int call)
{
    const Source *source = learning->source;
    const Range value = tolerance_of(source, rule, call);
    const gboolean is_name = value.first == value.last && token_at(source, value.first)->kind == TOKEN_NAME;
    const int function = is_name ? site_function_name(source, syntax_function(source, call)) : NONE;
    const int index = function == NONE ? NONE : parameter_named(source, function, value.first);

    if (index == NONE)
        return FALSE;

    g_autofree char *name = token_text(source, function);
    const char *own_default = declared_default(source, function, (guint)index);
    Rule model = *rule;
    /* Packs know their own functions best, and an overload that calls its namesake teaches nothing. */
    if (pattern_in(rule->name, name))
        return FALSE;
    model.matcher = MATCHER_ARGUMENT;
    model.learned = intern(name);
    model.position = index + 1;
    model.default_value = own_default ? (char *)own_default : rule->default_value;
    model.has_own_default = own_default != NULL;
    model.numbered_last |= !site_is_named_in_ids(source, syntax_function(source, call), function);
    /* Without any default, what is given is the test's own bound, and overrides nothing. */
    model.through_helpers = !model.default_value;
    model.except_usual = FALSE;
    return learned_rules_add_rule(learning->learned, learning->rules, model);
}

gboolean tolerance_learn(LearnedRules *learned, const Rules *rules, const Rule *rule, const Source *source)
{
    const Learning learning = {learned, rules, source};
    gboolean any_new = FALSE;
    Match match;

    if (rule->matcher == MATCHER_LABEL || rule->needs_excuse || *rule->files)
        return FALSE;
    for (guint at = 0; source_find_trigger(source, rule, at, &match); at = match_next(&match)) {
        const int call = source_token_after(source, match.groups[0].start);

        if (token_at(source, call)->kind == TOKEN_NAME &&
            span_matches(source, token_at(source, call)->span, rule->name, NULL))
            any_new |= learn_call(&learning, rule, call);
    }
    return any_new;
}
