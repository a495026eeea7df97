/* Ids are stored in ledgers, commit trailers and pull requests, so what goes into them must not change. */
#include "tool/scan/identity.h"

#include "tool/frameworks/gtest.h"
#include "tool/kinds/kind.h"
#include "tool/syntax/syntax.h"

enum { ID_DIGITS = 12, MOST_CONTEXT_TOKENS = 400 };

static char *digest(const char *text, gssize length)
{
    g_autofree char *whole = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, length);

    return g_strndup(whole, ID_DIGITS);
}

static char *content_of(const Finding *finding, GHashTable *values)
{
    const Source *source = finding->site->source;
    const Range context = kind_of(finding)->context(finding->site);
    g_autoptr(GString) text = g_string_new(context.first == NONE ? finding->name : "");

    for (int i = MAX(context.first, 0); i <= context.last && i < context.first + MOST_CONTEXT_TOKENS; i++) {
        const Span span = token_at(source, i)->span;

        if (!g_hash_table_contains(values, GINT_TO_POINTER(i)))
            g_string_append_len(text, source->text + span.start, span.end - span.start);
        g_string_append_c(text, ' ');
    }
    return digest(text->str, (gssize)text->len);
}

/* Whether a parenthesis is nearer to a brace than the word that could make it a class's. */
static gboolean has_parenthesis_in_head(const Source *source, int brace)
{
    int i = brace - 1;

    while (i > 0 && !token_in(source, i, ") ; { } = ( ] namespace extern class struct union enum"))
        i--;
    return token_is(source, i, ")");
}

/* In the id of a finding that is named for its function, the name before the first `(` of the declaration around it.
 * That is another where the function stands in a scope of nothing but functions, or in a `Class<void(int)>`. */
static int name_in_id(const Finding *finding)
{
    const Source *source = finding->site->source;
    const int anchor = finding->site->anchor;
    int outer = finding->site->test || anchor == NONE ? NONE : syntax_function(source, anchor);
    const int name = syntax_function_name(source, outer);

    if (name == NONE || !token_is(source, name, finding->name))
        return NONE;
    for (int open = outer; open != NONE; open = token_at(source, open)->parent)
        if (token_at(source, open)->block && !token_at(source, open)->bare && has_parenthesis_in_head(source, open))
            outer = open;
    for (int i = syntax_statement_in_id(source, outer).first; i < outer; i++)
        if (token_is(source, i, "("))
            return syntax_callee(source, i);
    return NONE;
}

static char *key_of(const Finding *finding)
{
    const Site *site = finding->site;
    g_autofree char *providers = strings_join(finding->providers, ",");
    g_autofree char *variable = token_text(site->source, site->variable);
    const int named = name_in_id(finding);
    g_autofree char *other_name = named == NONE ? NULL : token_text(site->source, named);
    g_autoptr(GString) name = g_string_new(other_name ? other_name : finding->name);

    /* A tolerance in a test that only a project's macro declares goes by that macro. */
    if (finding->value && site->test && site->test->macros->by_line) {
        g_autofree char *macro = token_text(site->source, site->test->macro);

        g_string_assign(name, macro);
    }
    /* A test keeps its name in the id whether or not it is disabled. */
    if (finding->rule->prefix)
        g_string_replace(name, finding->rule->prefix, "", 0);

    g_autofree char *enabled = finding->rule->prefix ? g_strdup(name->str) : gtest_enabled_name(name->str);
    return g_strjoin("\n", kind_names[finding->kind], enabled, providers, variable,
                     finding->value ? finding->content : "", NULL);
}

static void assign(Finding *finding, GHashTable *counts, GHashTable *values)
{
    finding->content = content_of(finding, values);

    char *key = key_of(finding);
    const guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
    g_autofree char *numbered = g_strdup_printf("%s\n%u", key, ordinal);
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(ordinal + 1));
    finding->fingerprint = digest(numbered, -1);

    g_autofree char *placed = g_strconcat(finding->file, "\n", finding->fingerprint, NULL);
    finding->id = text_digest(placed);
}

/* Findings of a later round have no say in the ids of earlier ones. */
static int round_of(const Finding *finding)
{
    return finding->rule->needs_excuse ? 2 : finding->site->numbered_last;
}

void identity_assign(const GPtrArray *findings)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    for (int round = 0; round <= 2; round++) {
        EACH (const Finding, finding, findings)
            if (finding->value && round_of(finding) == round)
                g_hash_table_add(values, GINT_TO_POINTER(finding->site->anchor));
        EACH (Finding, finding, findings)
            if (round_of(finding) == round)
                assign(finding, counts, values);
    }
}

gboolean identity_test_in(const Finding *finding, const char *text, gsize length)
{
    const Site *site = finding->site;

    if (!site->test || !length)
        return FALSE;

    g_autofree char *name = token_text(site->source, site->test->name);
    return gtest_is_declared_in(name, text, length);
}
