/* Ids are stored in ledgers, commit trailers and pull requests, so what goes into them must not change. */
#include "tool/scan/identity.h"

#include "tool/kinds/site.h"

enum { ID_DIGITS = 12, MOST_CONTEXT_TOKENS = 400 };

static char *digest(const char *text, gssize length)
{
    g_autofree char *whole = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, length);

    return g_strndup(whole, ID_DIGITS);
}

/* The tokens that tell a finding from its neighbours: a test's body, or the statement it stands in or for. */
static Range context_of(const Site *site)
{
    const Source *source = site->source;

    switch (site->shape) {
    case SHAPE_TEST:
    case SHAPE_ALIAS:
    case SHAPE_SKIP:
    case SHAPE_COMPILED_OUT:
        return site->test ? (Range){site->test->body, site->test->end} : (Range){NONE, NONE};
    case SHAPE_VALUE:
    case SHAPE_VARIABLE:
    case SHAPE_COMPUTED: {
        int outer = site->range.first;

        /* In a table of values only the finding's own row counts. */
        while (token_at(source, outer)->parent != NONE && !token_at(source, token_at(source, outer)->parent)->block)
            outer = token_at(source, outer)->parent;
        if (token_at(source, outer)->match - outer > MOST_CONTEXT_TOKENS)
            return (Range){MAX(outer, site->range.first - MOST_CONTEXT_TOKENS / 4), site->range.last};
        return (Range){syntax_statement_first(source, outer), syntax_statement_last(source, outer)};
    }
    default:
        return (Range){NONE, NONE};
    }
}

static char *content_of(const Finding *finding, GHashTable *values)
{
    const Source *source = finding->site->source;
    const Range context = context_of(finding->site);
    g_autoptr(GString) text = g_string_new(context.first == NONE ? finding->name : "");

    for (int i = MAX(context.first, 0); i <= context.last && i < context.first + MOST_CONTEXT_TOKENS; i++) {
        const Span span = token_at(source, i)->span;

        if (!g_hash_table_contains(values, GINT_TO_POINTER(i)))
            g_string_append_len(text, source->text + span.start, span.end - span.start);
        g_string_append_c(text, ' ');
    }
    return digest(text->str, (gssize)text->len);
}

static char *key_of(const Finding *finding)
{
    const Site *site = finding->site;
    g_autofree char *providers = strings_join(finding->providers, ",");
    g_autofree char *variable = token_text(site->source, site->variable);
    g_autoptr(GString) name = g_string_new(finding->name);

    /* A test keeps its name in the id whether or not it is disabled. */
    g_string_replace(name, finding->rule->prefix ? finding->rule->prefix : "DISABLED_", "", 0);
    return g_strjoin("\n", kind_names[finding->kind], name->str, providers, variable,
                     finding->kind == KIND_TOLERANCE ? finding->content : "", NULL);
}

void identity_assign(const GPtrArray *findings)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    EACH (const Finding, finding, findings)
        if (finding->kind == KIND_TOLERANCE)
            g_hash_table_add(values, GINT_TO_POINTER(finding->site->anchor));
    EACH (Finding, finding, findings) {
        finding->content = content_of(finding, values);

        char *key = key_of(finding);
        const guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        g_autofree char *numbered = g_strdup_printf("%s\n%u", key, ordinal);
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(ordinal + 1));
        finding->fingerprint = digest(numbered, -1);

        g_autofree char *placed = g_strconcat(finding->file, "\n", finding->fingerprint, NULL);
        finding->id = digest(placed, -1);
    }
}
