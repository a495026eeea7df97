/* Finds tolerances, the variables that carry them, and the comments that stand with them. */
#include "tool/kinds/tolerance/tolerance.h"
#include <math.h>

/* A tolerance found, before it becomes a finding. */
typedef struct {
    Range value;      /* the number, with any cast around it */
    Range expression; /* the value with its constructor, if it has one */
    int variable;
    Range type; /* the constructor's template argument */
} Tolerance;

static const Range NO_RANGE = {NONE, NONE};

/* The number inside casts such as half(0.2) or static_cast<half>(0.2f), or NONE. */
static int plain_number(const Source *source, Range value)
{
    while (token_in(source, value.last, ") }")) {
        const int open = token_at(source, value.last)->match;
        const int callee = open == NONE ? NONE : syntax_callee(source, open);

        if (open != value.first && (!token_in(source, callee, "static_cast half float double bfloat16") ||
                                    syntax_qualified_start(source, callee) != value.first))
            return NONE;
        value = (Range){open + 1, value.last - 1};
    }

    g_autofree char *literal = token_text(source, value.first);
    return value.first == value.last && !isnan(literal_value(literal)) ? value.first : NONE;
}

static void set_type(Site *site, const Tolerance *tolerance)
{
    const Pattern *integer = PATTERN("^(?:(?:std::)?(?:u?int\\d+_t|size_t)|(?:(?:un)?signed|int|short|long|char| )+)$");
    const Source *source = site->source;
    Range type = tolerance->type;

    if (type.first == NONE && tolerance->variable != NONE && tolerance->expression.first == tolerance->value.first)
        type = (Range){tolerance->variable - 1, tolerance->variable - 1};
    if (type.first == NONE)
        return;

    g_autofree char *text = tokens_text(source, type.first, type.last);
    site->integer = pattern_in(integer, text);
    if (site->integer || g_str_equal(text, "float") || g_str_equal(text, "double"))
        site->type = g_steal_pointer(&text);
}

static void add_comments(const Matching *matching, Site *site)
{
    const Source *source = matching->source;
    const guint statement = token_at(source, syntax_statement_first(source, site->range.first))->span.start;
    const gboolean variable = site->shape == SHAPE_VARIABLE;
    const gboolean own_line = source_starts_line(source, site->extent.start);

    if (own_line && !variable)
        site_add_comment(site, comment_above(source, site->extent.start, BOND_LABEL));
    site_add_comment(site, comment_trailing(source, site->extent.end, own_line || variable ? BOND_LABEL : BOND_NEARBY));
    if (!own_line && source_line_start(source, site->extent.start) > statement)
        site_add_comment(site, comment_above(source, source_line_start(source, site->extent.start), BOND_NEARBY));
    site_add_comment(site, comment_above(source, statement, variable ? BOND_LABEL : BOND_NEARBY));
    site_add_branch_comments(site);
    if (site->test && site->anchor < site->test->close)
        site_add_comment(site, comment_above(source, token_at(source, site->test->macro)->span.start, BOND_NEARBY));
    if (site->test)
        own_comments_add_on_tolerance(site);
}

/* What a tolerance outside any test is called: its function, its variable, its type, or the call it is given to. */
static int name_of(const Source *source, const Tolerance *tolerance)
{
    const int first = tolerance->expression.first;
    const int function = syntax_function(source, first);
    const int owner = function == NONE ? tolerance->variable : syntax_function_name(source, function);

    if (owner != NONE)
        return owner;
    return first == tolerance->value.first ? syntax_callee(source, token_at(source, first)->parent) : first;
}

static gboolean is_fractional(const char *literal)
{
    return pattern_in(PATTERN("\\A(?!0[xX])[\\d']*[.eE]"), literal);
}

/* Whether an argument's label or its words say that it bounds an error, as `10 * epsilon()` does. */
static gboolean speaks_of_error(const Source *source, Range value)
{
    g_autofree char *text =
        span_text(source, (Span){token_at(source, value.first - 1)->span.end, token_at(source, value.last)->span.end});

    return pattern_in(PATTERN("(?i)/\\*\\s*\\w*(?:err(?:or)?|tolerance)\\s*=|epsilon|\\b(?:float|double)\\b"), text);
}

/* Whether an argument is made of whole numbers, where the rule is for fractions. Another overload takes it, then. */
static gboolean is_count(const Source *source, const Rule *rule, const Tolerance *tolerance)
{
    if (rule->matcher != MATCHER_ARGUMENT || token_in(source, tolerance->variable - 1, "float double") ||
        !(rule->default_value ? is_fractional(rule->default_value) : rule->except_usual) ||
        speaks_of_error(source, tolerance->value))
        return FALSE;
    for (int i = tolerance->value.first; i <= tolerance->value.last; i++) {
        g_autofree char *text = token_text(source, i);

        if (token_at(source, i)->kind == TOKEN_NUMBER && is_fractional(text))
            return FALSE;
    }
    return TRUE;
}

/* Whether the value is a parameter, which a helper only hands on. */
static gboolean is_parameter(Source *source, Range value)
{
    const int declaration = value.first == value.last && token_at(source, value.first)->kind == TOKEN_NAME
                                ? syntax_declaration(source, value.first)
                                : NONE;

    return declaration != NONE && token_is(source, token_at(source, declaration)->parent, "(");
}

static void add_tolerance(Matching *matching, const Rule *rule, const Tolerance *tolerance)
{
    const Source *source = matching->source;
    const int number = plain_number(source, tolerance->value);
    g_autofree char *text = number == NONE ? tokens_text(source, tolerance->value.first, tolerance->value.last)
                                           : token_text(source, number);
    const double value = number == NONE ? NAN : literal_value(text);
    Shape shape = tolerance->variable == NONE ? SHAPE_VALUE : SHAPE_VARIABLE;

    if (is_count(source, rule, tolerance))
        return;
    /* A bare default is no override, and nothing is tighter than 0. */
    if ((value == rule_default(rule) && rule->matcher != MATCHER_CONSTRUCTOR) || (value == 0 && !rule->default_value))
        return;
    if (number == NONE)
        shape = SHAPE_COMPUTED;

    Finding *finding =
        site_add(matching, rule, shape, token_at(source, number == NONE ? tolerance->value.first : number)->span,
                 tolerance->expression);
    if (!finding)
        return;

    Site *site = finding->site;
    site->variable = tolerance->variable;
    finding->value = g_steal_pointer(&text);
    finding->number = value;
    finding->name = site->test ? g_strdup(site->test->key) : token_text(source, name_of(source, tolerance));
    if (number == NONE)
        finding->obstacle = g_strdup("its value is computed, so it is reported but not rewritten");
    if (value < rule_default(rule) && !finding->hold)
        finding->hold = g_strdup_printf("it is stricter than the default of %s", rule->default_value);
    set_type(site, tolerance);
    add_comments(matching, site);
    if (!rule->needs_excuse || own_comments_excuse_bound(matching->rules, finding))
        return;
    finding->is_design = TRUE;
    if (number == NONE)
        site_withdraw(matching);
}

/* The variable in `name = expression;`, or NONE. */
static int assigned_variable(const Source *source, Range expression)
{
    const int name = expression.first - 2;
    const int parent = token_at(source, name)->parent;

    return token_is(source, name + 1, "=") && token_at(source, name)->kind == TOKEN_NAME &&
                   !token_in(source, name - 1, ". ->") && token_is(source, expression.last + 1, ";") &&
                   !token_is(source, parent, "(")
               ? name
               : NONE;
}

static void match_constructor(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const int name = match_name(matching, rule, offset, NULL);
    Tolerance tolerance = {.variable = NONE, .type = NO_RANGE};
    int open = name + 1;

    if (name == NONE || token_in(source, name - 1, "class struct ~ explicit . ->"))
        return;
    if (syntax_template_end(source, open) != NONE) {
        tolerance.type = (Range){open + 1, syntax_template_end(source, open) - 1};
        open = tolerance.type.last + 2;
    }
    if (token_at(source, open)->kind == TOKEN_NAME)
        tolerance.variable = open++;

    const int close = token_at(source, open)->match;
    if (!token_in(source, open, "( {") || close <= open + 1 || syntax_is_parameter_list(source, open))
        return;
    tolerance.value = (Range){open + 1, close - 1};
    if (is_parameter(matching->source, tolerance.value))
        return;
    tolerance.expression = (Range){tolerance.variable == NONE ? syntax_qualified_start(source, name) : open, close};
    if (tolerance.variable == NONE)
        tolerance.variable = assigned_variable(source, tolerance.expression);
    add_tolerance(matching, rule, &tolerance);
}

/* Takes the numbers that a variable is given, by its declaration, that declaration's twins or assignments. */
static void add_variable(Matching *matching, const Rule *rule, int use)
{
    Source *source = matching->source;
    const int declaration = syntax_declaration(source, use);

    if (declaration == NONE || token_is(source, token_at(source, declaration)->parent, "(") ||
        !g_hash_table_add(matching->taken, GUINT_TO_POINTER(token_at(source, declaration)->span.start)))
        return;

    g_autoptr(GArray) mentions = syntax_mentions(source, declaration);
    g_array_prepend_val(mentions, declaration);
    for (guint i = 0; i < mentions->len; i++) {
        const int name = g_array_index(mentions, int, i);
        const Range value = {name + 2, name + 2};

        if (assigned_variable(source, value) == name && plain_number(source, value) != NONE)
            add_tolerance(matching, rule, &(Tolerance){value, value, name, NO_RANGE});
    }
}

static void add_argument(Matching *matching, const Rule *rule, Range argument)
{
    const Source *source = matching->source;

    if (argument.first == argument.last && token_at(source, argument.first)->kind == TOKEN_NAME) {
        add_variable(matching, rule, argument.first);
        return;
    }
    /* Twins under #if read as one argument of several numbers. */
    if (source_has_directive(source, tokens_span(source, argument.first, argument.last))) {
        for (int i = argument.first; i <= argument.last; i++)
            if (plain_number(source, (Range){i, i}) == NONE)
                return;
        for (int i = argument.first; i <= argument.last; i++)
            add_argument(matching, rule, (Range){i, i});
        return;
    }
    for (int i = argument.first; i <= argument.last; i++) {
        if (token_at(source, i)->kind == TOKEN_NUMBER && !token_is(source, i - 1, "[")) {
            add_tolerance(matching, rule, &(Tolerance){argument, argument, NONE, NO_RANGE});
            return;
        }
    }
}

static void match_argument(Matching *matching, const Rule *rule, guint offset)
{
    const Source *source = matching->source;
    const int name = match_name(matching, rule, offset, NULL);
    const int open = MAX(name, syntax_template_end(source, name + 1)) + 1;

    if (name == NONE || !token_is(source, open, "(") || syntax_is_parameter_list(source, open))
        return;

    g_autoptr(GArray) arguments = syntax_arguments(source, open);
    const guint position = rule->position == POSITION_LAST ? arguments->len : (guint)rule->position;
    if (position && position <= arguments->len)
        add_argument(matching, rule, g_array_index(arguments, Range, position - 1));
}

/* The learned rule, with a default, for the helper's argument that the token is; or NULL. */
static const Rule *helper_rule_of(const Matching *matching, int token)
{
    const Source *source = matching->source;
    const int open = token_at(source, token)->parent;
    g_autoptr(GArray) arguments = syntax_arguments(source, open);

    EACH (const Rule, rule, matching->learned)
        if (rule->matcher == MATCHER_ARGUMENT && rule->default_value && (guint)rule->position <= arguments->len &&
            token_is(source, syntax_callee(source, open), rule->learned) &&
            g_array_index(arguments, Range, rule->position - 1).first == token)
            return rule;
    return NULL;
}

/* Where the helper declares a default, the number overrides it, and the helper's own rule takes it. */
static void add_labelled(Matching *matching, const Rule *rule, int number)
{
    const Rule *helper = rule->default_value ? NULL : helper_rule_of(matching, number);
    const guint before = matching->findings->len;

    add_argument(matching, helper && helper->has_own_default ? helper : rule, (Range){number, number});
    if (!helper || matching->findings->len == before)
        return;

    Finding *finding = matching->findings->pdata[before];
    finding->site->numbered_last = FALSE; /* its label alone makes it a finding */
    if (!helper->has_own_default)
        finding->handed_default = g_strdup(helper->default_value);
}

static void match_label(Matching *matching, const Rule *rule, guint offset)
{
    const Pattern *label = PATTERN("\\A/\\*\\s*\\w+\\s*=?\\s*\\*/\\z");
    const Source *source = matching->source;
    const int index = source_comment_after(source, offset);
    Match match;

    if ((guint)index == source->comments->len)
        return;

    const Span span = comment_at(source, index);
    if (span.start > offset || !span_matches(source, span, label, &match) ||
        !span_matches(source, span, rule->name, &match))
        return;

    /* The label stands right before its number, or right after it. */
    const int next = source_token_after(source, span.end);
    const int number = token_at(source, next)->kind == TOKEN_NUMBER ? next : next - 1;
    if (token_at(source, number)->kind == TOKEN_NUMBER && token_in(source, number - 1, "( ,") &&
        token_in(source, number + 1, ") , }"))
        add_labelled(matching, rule, number);
}

/* A rule with `through_helpers` finds nothing itself, and teaches only where a function has a default for a fraction.
 */
gboolean tolerance_may_match(G_GNUC_UNUSED const Rules *rules, const Rule *rule, const char *text, gsize length,
                             G_GNUC_UNUSED guint offset)
{
    if (rule->needs_excuse)
        return frameworks_find(SIGN_ASSERTS, text, length);
    return !rule->through_helpers ||
           pattern_find(PATTERN("(?:float|double)(?: const)?&? +\\w+ *= *[\\d.][\\w.+-]*\\s*[,)]"), text, length, 0,
                        NULL);
}

void tolerance_match(Matching *matching, const Rule *rule, guint offset)
{
    if (rule->through_helpers)
        return;
    if (rule->matcher == MATCHER_CONSTRUCTOR)
        match_constructor(matching, rule, offset);
    else
        (rule->matcher == MATCHER_LABEL ? match_label : match_argument)(matching, rule, offset);
}
