/* What a removed tolerance would fall back to. The program reports the values; this only finds where to ask.
 *
 * An argument may be left out only if all that the file can see under the function's name is one function, and that has
 * a default for it. Anything else gets the default written out, which calls the same function as before. */
#include "tool/kinds/tolerance/tolerance.h"
#include "tool/probes/scopes.h"
#include <math.h>
#include <string.h>

/* The one declaration that gives a parameter its default. */
typedef struct {
    Source *source; /* NULL if there is none */
    int function;
    Range type, value;
} Parameter;

static int find_token(const Source *source, Range range, const char *text)
{
    for (int i = range.first; i <= range.last; i = MAX(i, token_at(source, i)->match) + 1)
        if (token_is(source, i, text))
            return i;
    return NONE;
}

static Range type_of(const Source *source, Range parameter)
{
    const int equals = find_token(source, parameter, "=");
    const int last = equals == NONE ? parameter.last : equals - 1;
    const gboolean named =
        last > parameter.first && token_at(source, last)->kind == TOKEN_NAME && !token_in(source, last - 1, ":: const");

    return (Range){parameter.first, last - named};
}

static const char *signature_of(const Source *source, const GArray *parameters)
{
    g_autoptr(GString) text = g_string_new(NULL);

    EACH_IN (const Range, parameter, parameters) {
        const Range type = type_of(source, *parameter);
        g_autofree char *written = tokens_text(source, type.first, type.last);

        g_string_append_printf(text, "%s,", written);
    }
    g_string_replace(text, " ", "", 0);
    return intern(text->str);
}

static gboolean declares_function(const Occurrence *mention)
{
    const Source *source = mention->source;

    return token_is(source, mention->token + 1, "(") && syntax_function(source, mention->token) == NONE &&
           !token_is(source, token_at(source, mention->token)->parent, "(") &&
           (syntax_is_declaration(source, syntax_qualified_start(source, mention->token)) ||
            flow_declared_name(source, mention->token) == mention->token);
}

/* The `(` of the parameters in `auto name = [...](...) {...};`, or NONE. Any other type drops their defaults. */
static int lambda_parameters(const Source *source, int name)
{
    const int after = token_at(source, name + 2)->match + 1;
    const int open = MAX(after - 1, syntax_angles_end(source, after)) + 1;

    return token_is(source, name - 1, "auto") && flow_lambda_body(source, name) != NONE && token_is(source, open, "(")
               ? open
               : NONE;
}

/* The `(` of the parameters of what the mention declares outside any function, or NONE. */
static int declared_parameters(const Occurrence *mention)
{
    if (mention->token == NONE || syntax_function(mention->source, mention->token) != NONE)
        return NONE;
    return declares_function(mention) ? mention->token + 1 : lambda_parameters(mention->source, mention->token);
}

static gboolean defines_macro(const Occurrence *mention)
{
    return mention->token == NONE &&
           directive_word(mention->source, directive_at(mention->source, mention->directive), 2).start ==
               mention->span.start;
}

static GArray *visible_mentions(Corpus *corpus, const Source *source, const char *name)
{
    g_autoptr(GPtrArray) files = corpus_included(corpus_file(corpus, source->path));

    return corpus_occurrences(corpus, files, name);
}

/* The parameter at a position in the brackets at `open`, if it has a default. */
static Parameter parameter_at(Source *source, int function, int open, guint position)
{
    g_autoptr(GArray) parameters = syntax_arguments(source, open);
    const Range parameter = position < parameters->len ? g_array_index(parameters, Range, position) : (Range){0, NONE};
    const int equals = find_token(source, parameter, "=");

    return equals == NONE ? (Parameter){0}
                          : (Parameter){source, function, type_of(source, parameter), {equals + 1, parameter.last}};
}

static Parameter search_parameter(Corpus *corpus, const Occurrence *call, guint position)
{
    g_autofree char *name = token_text(call->source, call->token);
    g_autoptr(GArray) mentions = visible_mentions(corpus, call->source, name);
    g_autoptr(GArray) declarations = scopes_declarations(mentions);
    const gboolean of_object = token_in(call->source, call->token - 1, ". ->");
    const char *signature = NULL;
    const char *scope = NULL;
    Parameter found = {0};

    EACH_IN (const Occurrence, mention, mentions) {
        Source *source = mention->source;
        const int open = declared_parameters(mention);

        if (defines_macro(mention))
            return (Parameter){0};
        if (open == NONE || scopes_hide(declarations, call, source, mention->token))
            continue;

        g_autoptr(GArray) parameters = syntax_arguments(source, open);
        const Parameter own = parameter_at(source, mention->token, open, position);
        if ((signature &&
             (signature != signature_of(source, parameters) || scope != scopes_path(source, mention->token))) ||
            (own.source && (found.source || (of_object && flow_class_of(source, mention->token) == NONE))))
            return (Parameter){0};
        signature = signature_of(source, parameters);
        scope = scopes_path(source, mention->token);
        if (own.source)
            found = own;
    }
    return found;
}

/* All that decides what a call's name means: its scopes, its test's fixture, and the words before it. */
static const char *lookup_of(const Source *source, int callee)
{
    const Test *test = outline_test_of(source, callee);
    const int owner = token_in(source, callee - 1, ":: . ->") ? syntax_callee(source, callee - 1) : callee;
    g_autofree char *written = tokens_text(source, owner == NONE ? callee - 1 : owner, callee);
    g_autofree char *macro = token_text(source, test ? test->macro : NONE);
    g_autofree char *suite = token_text(source, test ? test->suite : NONE);

    return interned("%s %s %s %s", scopes_path(source, callee), macro, suite, written);
}

/* The declaration of a name that is called, if it stands in a function; else NONE. */
static int local_declaration(Source *source, int callee)
{
    const int declaration =
        token_in(source, callee - 1, ":: . -> template") ? NONE : syntax_declaration(source, callee);

    return syntax_function(source, declaration) == NONE ? NONE : declaration;
}

static Parameter parameter_of_call(Corpus *corpus, Source *source, int callee, guint position)
{
    const int local = local_declaration(source, callee);

    if (local == NONE)
        return search_parameter(corpus, &(Occurrence){source, token_at(source, callee)->span, callee, NONE}, position);
    return lambda_parameters(source, local) == NONE
               ? (Parameter){0}
               : parameter_at(source, local, lambda_parameters(source, local), position);
}

DefaultArgument tolerance_default_argument(Corpus *corpus, Source *source, int callee, guint position)
{
    const Parameter found = parameter_of_call(corpus, source, callee, position);

    if (!found.source)
        return (DefaultArgument){0};

    g_autofree char *type = tokens_text(found.source, found.type.first, found.type.last);
    g_autofree char *value = tokens_text(found.source, found.value.first, found.value.last);
    return (DefaultArgument){intern(type), intern(value)};
}

/* The parameter that an argument is given to, if it could be left out; else NULL. */
static const Parameter *parameter_of(const ChangeBuilder *builder, Source *source, Range argument)
{
    const int callee = source == builder->site->source ? tolerance_last_argument_of(source, argument) : NONE;

    if (callee == NONE)
        return NULL;

    g_autoptr(GArray) arguments = syntax_arguments(source, token_at(source, argument.first)->parent);
    const int local = local_declaration(source, callee);
    const guint position = arguments->len - 1;
    const char *key = interned("parameter %s %u %s", source->path, position,
                               local == NONE ? lookup_of(source, callee) : interned("%d", local));

    if (!g_hash_table_contains(builder->memo, key)) {
        const Parameter found = parameter_of_call(builder->corpus, source, callee, position);

        g_hash_table_insert(builder->memo, (gpointer)key, g_memdup2(&found, sizeof found));
    }

    const Parameter *parameter = g_hash_table_lookup(builder->memo, key);
    return parameter->source ? parameter : NULL;
}

/* Whether the value is made of constants alone, so that it is the same at start-up as at any call. */
static gboolean is_constant(const Parameter *parameter, const Pattern *constructor)
{
    const Pattern *constant = PATTERN("\\A(?:k[A-Z_]|[A-Z])");
    const Source *source = parameter->source;
    const Range heading = {syntax_statement_first(source, parameter->function), parameter->function};

    for (int i = parameter->type.first; i <= parameter->value.last; i++) {
        const Span word = token_at(source, i)->span;
        g_autofree char *text = token_text(source, i);

        if (token_at(source, i)->kind != TOKEN_NAME)
            continue;
        if (token_is(source, heading.first, "template") && flow_mentions(source, heading, text))
            return FALSE;
        if (i < parameter->value.first || token_is(source, i + 1, "::"))
            continue;
        /* A number in a constructor is a finding of its own, which the same cleanup may change. */
        if (token_in(source, i + 1, "( {")
                ? !span_matches(source, word, constructor, NULL) || token_at(source, i + 2)->kind == TOKEN_NUMBER
                : !span_matches(source, word, constant, NULL))
            return FALSE;
    }
    return flow_class_of(source, parameter->function) == NONE && syntax_function(source, parameter->function) == NONE &&
           token_at(source, heading.first)->branch == token_at(source, parameter->function)->branch;
}

static const char *ask_program(const ChangeBuilder *builder, const Parameter *parameter)
{
    Source *source = parameter->source;
    const char *number = tolerance_number_type(builder->finding);
    const char *name = text_digest(interned("%s %d %s", source->path, parameter->value.first, number));
    Probe *probe = probes_take(builder->probes, builder->change, source, name);
    g_autofree char *type = tokens_text(source, parameter->type.first, parameter->type.last);
    g_autofree char *value = tokens_text(source, parameter->value.first, parameter->value.last);

    if (probe)
        probe_insert(probe, LAYER_STATEMENT,
                     token_at(source, syntax_statement_first(source, parameter->function))->span.start,
                     "static const int unskip_default_%s = " PROBE
                     "report_default_of<%s, ::std::decay<%s>::type>(\"" LABEL_DEFAULT "%s\", %s); ",
                     name, number, type, name, value);
    return interned(LABEL_DEFAULT "%s", name);
}

static void take_helper_default(const ChangeBuilder *builder, const Parameter *parameter)
{
    const Source *source = parameter->source;
    const Rule *rule = builder->finding->rule;
    const Pattern *constructor = rule->matcher == MATCHER_CONSTRUCTOR ? rule->name : NULL;
    const Range value = parameter->value;
    const int open = token_at(source, value.last)->match;
    g_autofree char *text = tokens_text(source, value.first, value.last);
    Defaults *defaults = &builder->change->method.defaults;

    if (!isnan(literal_value(text)))
        defaults->helper = literal_value(text);
    else if (open == value.last - 1 && open == value.first)
        defaults->helper_label =
            span_matches(source, tokens_span(source, parameter->type.first, parameter->type.last), constructor, NULL)
                ? defaults->empty_label
                : NULL;
    else if (open == value.last - 1 && syntax_qualified_start(source, syntax_callee(source, open)) == value.first)
        defaults->helper_label =
            span_matches(source, token_at(source, syntax_callee(source, open))->span, constructor, NULL)
                ? defaults->empty_label
                : NULL;
    else if (is_constant(parameter, constructor))
        defaults->helper_label = ask_program(builder, parameter);
}

/* A function of the constructor's name has a default of its own, which its type's empty constructor does not show. */
static gboolean names_a_type(const ChangeBuilder *builder)
{
    const Site *site = builder->site;
    g_autofree char *constructor = tolerance_constructor(site);
    const char *key = interned("type %s %s", site->source->path, constructor);
    Match match;

    if (!g_hash_table_contains(builder->memo, key) &&
        pattern_find(builder->finding->rule->name, constructor, strlen(constructor), 0, &match)) {
        g_autofree char *name =
            g_strndup(constructor + match.groups[0].start, match.groups[0].end - match.groups[0].start);
        g_autoptr(GArray) mentions = visible_mentions(builder->corpus, site->source, name);
        gboolean is_type = TRUE;

        EACH_IN (const Occurrence, mention, mentions)
            is_type &= !defines_macro(mention) && !(mention->token != NONE && declares_function(mention) &&
                                                    !token_is(mention->source, mention->token - 1, "::") &&
                                                    flow_class_of(mention->source, mention->token) == NONE);
        g_hash_table_insert(builder->memo, (gpointer)key, g_memdup2(&is_type, sizeof is_type));
    }

    const gboolean *is_type = g_hash_table_lookup(builder->memo, key);
    return is_type && *is_type;
}

static gboolean are_same(const Parameter *a, const Parameter *b)
{
    return a && b && a->source == b->source && a->value.first == b->value.first;
}

void tolerance_find_defaults(const ChangeBuilder *builder, const GArray *reads)
{
    const Site *site = builder->site;
    const Rule *rule = builder->finding->rule;
    Defaults *defaults = &builder->change->method.defaults;
    const Parameter *parameter = site->shape == SHAPE_VALUE ? parameter_of(builder, site->source, site->range) : NULL;

    if (!rule->default_value)
        return;
    if (rule->matcher != MATCHER_CONSTRUCTOR)
        defaults->written = rule_default(rule);
    else if (names_a_type(builder))
        defaults->empty_label = interned(LABEL_DEFAULT "%s", builder->finding->id);

    /* A variable has twins and other uses, which keep the value that is written. */
    defaults->helper_must_agree = site->shape == SHAPE_VARIABLE;
    EACH_IN (const Occurrence, read, reads) {
        const Parameter *own =
            read->token == NONE ? NULL : parameter_of(builder, read->source, (Range){read->token, read->token});

        parameter = read_index == 0 || are_same(own, parameter) ? own : NULL;
    }
    if (parameter)
        take_helper_default(builder, parameter);
}
