/* Tightens a tolerance, or takes it out so that the default applies. */
#include "tool/kinds/tolerance/tolerance.h"
#include <math.h>

static gboolean tighten(Rewrite *rewrite, SiteEdit *edit)
{
    const Finding *finding = edit->finding;
    const double value = literal_value(edit->text);

    if (isnan(value))
        return rewrite_refuse(edit, "'%s' is not a C++ number such as 0.0041f", edit->text);
    if (value > finding->number)
        return rewrite_refuse(edit, "%s is looser than %s, and a tolerance is never loosened", edit->text,
                              finding->value);
    if (finding->site->integer && value != floor(value))
        return rewrite_refuse(edit, "its type, %s, takes whole numbers only", finding->site->type);
    rewrite_replace(rewrite, (Range){finding->site->anchor, finding->site->anchor}, edit->text);
    return TRUE;
}

char *tolerance_default_text(const Finding *finding)
{
    const Site *site = finding->site;
    const int open = token_at(site->source, site->range.last)->match;

    if (finding->rule->matcher != MATCHER_CONSTRUCTOR)
        return g_strdup(finding->rule->default_value);
    if (open == site->range.first)
        return g_strdup(""); /* `Type name(0.1f);` becomes `Type name;` */

    g_autofree char *opening = tokens_text(site->source, site->range.first, open);
    return g_strconcat(opening, token_is(site->source, open, "(") ? ")" : "}", NULL);
}

static gboolean spells_default(const Source *source, const Rule *rule, Range value)
{
    g_autofree char *first = token_text(source, value.first);

    if (value.first == value.last)
        return literal_value(first) == rule_default(rule);
    return rule->matcher == MATCHER_CONSTRUCTOR && token_at(source, value.last)->match == value.last - 1 &&
           span_matches(source, token_at(source, syntax_callee(source, value.last - 1))->span, rule->name, NULL);
}

typedef enum { HELPER_UNSEEN, HELPER_HAS_DEFAULT, HELPER_DIFFERS } Helper;

/* What this file says about the parameter at `position` of the function `callee`. */
static Helper look_up_helper(Source *source, const Rule *rule, int callee, guint position)
{
    Helper helper = HELPER_UNSEEN;
    int first = callee;

    /* A helper is declared before its uses, so only the first mentions need a look. */
    while (syntax_same_before(source, first) != NONE)
        first = syntax_same_before(source, first);
    for (int i = first; i != NONE && i < callee && helper != HELPER_HAS_DEFAULT; i = syntax_same_after(source, i)) {
        if (!token_is(source, i + 1, "(") || !syntax_is_declaration(source, i))
            continue;

        g_autoptr(GArray) parameters = syntax_arguments(source, i + 1);
        if (position >= parameters->len)
            continue;

        const Range parameter = g_array_index(parameters, Range, position);
        helper = HELPER_DIFFERS;
        for (int at = parameter.first; at < parameter.last; at++)
            if (token_is(source, at, "=") && spells_default(source, rule, (Range){at + 1, parameter.last}))
                helper = HELPER_HAS_DEFAULT;
    }
    return helper;
}

/* With nothing tried, a helper that this file does not declare is taken to have the rule's default. A bare number's
 * variable may also go to any other function, such as printf. */
static gboolean seems_omissible(Source *source, const Finding *finding, int callee, Range argument)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, token_at(source, argument.first)->parent);
    const Rule *rule = finding->rule;
    const Helper helper = look_up_helper(source, rule, callee, arguments->len - 1);
    const gboolean takes_tolerance = !finding->site->carried || rule->matcher == MATCHER_CONSTRUCTOR ||
                                     span_matches(source, token_at(source, callee)->span, rule->name, NULL);

    return helper == HELPER_HAS_DEFAULT || (helper == HELPER_UNSEEN && arguments->len > 1 && takes_tolerance);
}

static void use_default(Rewrite *rewrite, const SiteEdit *edit, Range expression, const char *text)
{
    const int callee = tolerance_last_argument_of(rewrite->source, expression);

    if (callee == NONE || edit->fallback == FALLBACK_WRITTEN ||
        (edit->fallback == FALLBACK_GUESSED && !seems_omissible(rewrite->source, edit->finding, callee, expression)))
        rewrite_replace(rewrite, expression, text);
    else if (token_is(rewrite->source, expression.first - 1, ","))
        rewrite_drop_tail(rewrite, expression.first - 1, expression.last);
    else
        rewrite_drop(rewrite, expression);
}

static Range statement_around(const Source *source, int token)
{
    return (Range){syntax_statement_first(source, token), syntax_statement_last(source, token)};
}

/* Whether a declaration or assignment gives the default, now or once its finding is removed. */
static gboolean ends_up_default(const Rewrite *rewrite, const Rule *rule, int name)
{
    const Source *source = rewrite->source;
    const Range statement = statement_around(source, name);

    if (token_in(source, statement.first, "if else for while") ||
        source_has_directive(source, tokens_span(source, statement.first, statement.last)))
        return FALSE;
    for (int i = statement.first; i < statement.last; i = MAX(i, token_at(source, i)->match) + 1)
        if (token_is(source, i, ","))
            return FALSE;
    for (int i = name; i < statement.last; i++)
        if (rewrite_finding_at(rewrite, i))
            return rewrite_removes(rewrite, rewrite_finding_at(rewrite, i));
    if (name + 1 == statement.last)
        return TRUE;
    return token_is(source, name + 1, "=") && spells_default(source, rule, (Range){name + 2, statement.last - 1});
}

/* The text that stands for the variable where it was used: for a constructor, its type with no argument. */
static char *use_text(const Finding *finding)
{
    g_autofree char *text = tolerance_default_text(finding);

    if (*text)
        return g_steal_pointer(&text);

    g_autofree char *name = tolerance_constructor(finding->site);
    return g_strconcat(name, "()", NULL);
}

/* Whether a file is included within the declaration's reach, and so may name it. */
static gboolean reaches_an_include(const Source *source, int declaration)
{
    const int block = token_at(source, declaration)->parent;
    const guint end = syntax_function(source, declaration) == NONE
                          ? source->length
                          : token_at(source, token_at(source, block)->match)->span.start;

    for (int i = source_directive_after(source, token_at(source, declaration)->span.start);
         (guint)i < source->directives->len && directive_at(source, i)->span.start < end; i++)
        if (span_is(source, directive_word(source, directive_at(source, i), 1), "include"))
            return TRUE;
    return FALSE;
}

/* Takes out the variable with its twins and uses, if it would be the default everywhere and is only passed on. */
static gboolean drop_variable(Rewrite *rewrite, const SiteEdit *edit)
{
    const Finding *finding = edit->finding;
    Source *source = rewrite->source;
    const int declaration = syntax_declaration(source, finding->site->variable);

    if (declaration == NONE || token_is(source, token_at(source, declaration)->parent, "(") ||
        (syntax_function(source, declaration) == NONE && !syntax_is_file_local(source, declaration)) ||
        rewrite_macro_names(source, declaration) || reaches_an_include(source, declaration))
        return FALSE;

    g_autoptr(GArray) mentions = syntax_mentions(source, declaration);
    g_array_prepend_val(mentions, declaration);
    for (guint i = 0; i < mentions->len; i++) {
        const int name = g_array_index(mentions, int, i);

        if (syntax_is_definition(source, name)
                ? !ends_up_default(rewrite, finding->rule, name)
                : !token_is(source, token_at(source, name)->parent, "(") || !token_in(source, name - 1, ", (") ||
                      !token_in(source, name + 1, ", )"))
            return FALSE;
    }
    if (!rewrite_once(rewrite, SHARED_DECLARATION, declaration))
        return TRUE;

    g_autofree char *text = use_text(finding);
    for (guint i = 0; i < mentions->len; i++) {
        const int name = g_array_index(mentions, int, i);

        if (syntax_is_definition(source, name))
            rewrite_drop_statement(rewrite, statement_around(source, name));
        else
            use_default(rewrite, edit, (Range){name, name}, text);
    }
    return TRUE;
}

gboolean tolerance_rewrite(Rewrite *rewrite, SiteEdit *edit)
{
    const Finding *finding = edit->finding;
    const Site *site = finding->site;

    if (edit->action == ACTION_TIGHTEN)
        return tighten(rewrite, edit);
    if (tolerance_written_out(finding).first != NONE && !source_has_directive(rewrite->source, site->extent)) {
        rewrite_replace(rewrite, tolerance_written_out(finding), "");
        return TRUE;
    }
    if (!finding->rule->default_value)
        return rewrite_refuse(edit, "its default is unknown, so it can only be tightened: give =VALUE");
    if (finding->number < rule_default(finding->rule))
        return rewrite_refuse(edit, "it is stricter than the default of %s, so removing it would loosen the test",
                              finding->rule->default_value);
    if (source_has_directive(rewrite->source, site->extent))
        return rewrite_refuse(edit, "the argument is split by a preprocessor directive");

    g_autofree char *text = tolerance_default_text(finding);
    if (site->shape == SHAPE_VALUE)
        use_default(rewrite, edit, site->range, text);
    else if (!drop_variable(rewrite, edit))
        rewrite_replace(rewrite, site->range,
                        !*text && !token_is(site->source, site->range.last + 1, ";") ? "{}" : text);
    return TRUE;
}
