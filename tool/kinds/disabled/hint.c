/* Warns of a name that looks like a disabled test's, and that no known macro declares. */
#include "tool/kinds/disabled/disabled.h"
#include "tool/syntax/flow.h"
#include <string.h>

/* A constant such as DISABLED_BY_POLICY is no test. */
static gboolean looks_like_a_test(const Source *source, int token, const char *prefix)
{
    g_autofree char *text = token_text(source, token);
    const char *name = text + (token_at(source, token)->kind == TOKEN_STRING);

    if (!g_str_has_prefix(name, prefix))
        return FALSE;
    if (name != text)
        return !strpbrk(name, "* ") && (name[strlen(prefix)] == '"' || strpbrk(name, G_CSET_a_2_z));
    return strpbrk(name, G_CSET_a_2_z) ||
           (syntax_function(source, token) == NONE && token_is(source, token_at(source, token)->parent, "("));
}

/* Whether the word is that of a known test, here or where it is mentioned again. */
static gboolean is_accounted_for(Source *source, int token)
{
    if (gtest_macro_names_a_test(source, token_at(source, token)->parent - 1) ||
        token_in(source, token - 1, "class struct using public") || token_is(source, token + 1, "::"))
        return TRUE;
    EACH_IN (const Test, test, source->tests)
        if (tokens_equal(source, token, test->name) || tokens_equal(source, token, test->suite))
            return TRUE;
    return FALSE;
}

static const char *advice(const Source *source, int token)
{
    const int open = token_at(source, token)->parent;
    g_autofree char *macro = token_text(source, open - 1);
    g_autoptr(GArray) arguments = syntax_arguments(source, token_is(source, open, "(") ? open : NONE);

    EACH_IN (const Range, argument, arguments)
        if (argument->first == token && argument->last == token && token_at(source, token)->kind == TOKEN_NAME &&
            flow_is_macro_name(source, open - 1))
            return interned("%s may declare a disabled test; name it under `tests` in a rule pack, as in "
                            "`tests: [{macros: [%s], %sname: %u, by_line: true}]`",
                            macro, macro, arguments->len > 1 ? "suite: 1, " : "",
                            MAX(argument_index + 1, MIN(arguments->len, 2)));
    return "this may name a disabled test that no rule finds; if a macro declares it, name that under `tests` in a "
           "rule pack";
}

void disabled_hint(const Matching *matching, const Rule *rule)
{
    Source *source = matching->source;
    g_autoptr(GPtrArray) given = g_ptr_array_new();
    Match match;

    if (rule->matcher != MATCHER_TEST_NAME)
        return;
    for (guint at = 0; source_find_trigger(source, rule, at, &match); at = match_next(&match)) {
        const int token = source_token_after(source, match.groups[0].start);
        const guint start = token_at(source, token)->span.start;

        if (start > match.groups[0].start || g_hash_table_contains(matching->taken, GUINT_TO_POINTER(start)) ||
            !looks_like_a_test(source, token, rule->prefix) || is_accounted_for(source, token) ||
            interned_in(given, advice(source, token)))
            continue;
        interned_append(given, advice(source, token));
        g_ptr_array_add(matching->hints, g_strdup_printf("%s:%u: warning: %s", source->path, source_line(source, start),
                                                         advice(source, token)));
    }
}
