#include "tool/probes/scopes.h"

#include "tool/frameworks/gtest.h"
#include "tool/syntax/flow.h"
#include "tool/syntax/outline.h"
#include <string.h>

gboolean scopes_declares(const Occurrence *mention)
{
    const Source *source = mention->source;

    return mention->token != NONE && syntax_function(source, mention->token) == NONE &&
           flow_declared_name(source, mention->token) == mention->token;
}

GArray *scopes_declarations(const GArray *mentions)
{
    GArray *declarations = g_array_new(FALSE, FALSE, sizeof(Occurrence));

    EACH_IN (const Occurrence, mention, mentions) {
        const Source *source = mention->source;

        if (token_is(source, mention->token - 1, "::") && token_in(source, mention->token + 1, "; ,") &&
            token_is(source, syntax_statement_first(source, mention->token), "using"))
            return g_array_set_size(declarations, 0);
        if (scopes_declares(mention) && !token_is(source, syntax_statement_first(source, mention->token), "friend"))
            g_array_append_val(declarations, *mention);
    }
    return declarations;
}

/* Puts a name before the path, and whatever qualifies it before that. */
static void prepend_name(GString *path, const Source *source, int name)
{
    for (; name != NONE; name = token_is(source, name - 1, "::") ? syntax_callee(source, name - 1) : NONE) {
        g_autofree char *text = token_text(source, name);

        g_string_prepend(g_string_prepend(path, text), "::");
    }
}

const char *scopes_path(const Source *source, int token)
{
    g_autoptr(GString) path = g_string_new("::");
    const int function = syntax_function(source, token);
    const int name = flow_declared_name(source, token);

    if (token_is(source, name - 1, "::") && token_at(source, syntax_callee(source, name - 1))->kind == TOKEN_NAME)
        prepend_name(path, source, syntax_callee(source, name - 1));
    for (int open = token_at(source, function == NONE ? token : function)->parent; open != NONE;
         open = token_at(source, open)->parent)
        prepend_name(path, source, flow_scope_name(source, open));
    return intern(path->str);
}

/* The class or namespace that a use is looked up in first: its qualifier, or its test's fixture; or NONE. */
static int first_scope(const Occurrence *use, const Occurrence *rival)
{
    const Test *test = outline_test_of(use->source, use->token);

    if (token_is(use->source, use->token - 1, "::"))
        return syntax_callee(use->source, use->token - 1);
    /* A plain test may have a class's name for its suite. */
    return test && gtest_suite_is_class(use->source, test) && flow_class_of(rival->source, rival->token) != NONE
               ? test->suite
               : NONE;
}

static gboolean hides(const Occurrence *rival, const Occurrence *use, const char *hidden, gboolean is_member)
{
    const Source *source = use->source;
    const char *path = scopes_path(rival->source, rival->token);
    const gboolean on_object = token_in(source, use->token - 1, ". ->");
    g_autofree char *first = token_text(source, first_scope(use, rival));
    g_autofree char *part = g_strconcat("::", first, "::", NULL);

    if (g_str_has_prefix(hidden, path) || (on_object && !token_is(source, use->token - 2, "this")))
        return FALSE;
    if (*first && g_str_has_suffix(path, part))
        return !strstr(hidden, part);
    /* A member may be inherited, or override the rival. */
    return !is_member && !token_is(source, use->token - 1, "::") &&
           g_str_has_prefix(scopes_path(source, use->token), path) &&
           (rival->source != source || rival->token <= use->token || flow_class_of(source, rival->token) != NONE);
}

gboolean scopes_hide(const GArray *declarations, const Occurrence *use, const Source *source, int token)
{
    if (declarations->len < 2)
        return FALSE;

    const char *hidden = scopes_path(source, token);
    const gboolean is_member = flow_class_of(source, token) != NONE;
    EACH_IN (const Occurrence, rival, declarations)
        if ((rival->source == use->source || (rival->source == source && !source_is_unit(source->path))) &&
            hides(rival, use, hidden, is_member))
            return TRUE;
    return FALSE;
}
