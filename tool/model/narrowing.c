#include "tool/model/narrowing.h"

#include "tool/base/text.h"

static const char *const keys[] = {"if", "skip", "on", "places", "value"};

const char *narrowing_to_text(const Narrowing *narrowing)
{
    const char *const values[] = {narrowing->condition, narrowing->skips, narrowing->targets, narrowing->places,
                                  narrowing->value};
    g_autoptr(GString) text = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!values[i] || !*values[i])
            continue;
        g_string_append_printf(text, "%s%s=", text->len ? "&" : "", keys[i]);
        g_string_append_uri_escaped(text, values[i], "()!<>|,+", FALSE);
    }
    return intern(text->str);
}

Narrowing narrowing_from_text(const char *text)
{
    g_autoptr(GHashTable) pairs = text ? g_uri_parse_params(text, -1, "&", G_URI_PARAMS_NONE, NULL) : NULL;
    const char *values[G_N_ELEMENTS(keys)] = {0};

    for (gsize i = 0; pairs && i < G_N_ELEMENTS(keys); i++)
        values[i] = intern(g_hash_table_lookup(pairs, keys[i]));
    return (Narrowing){values[0], values[1], values[2] ? values[2] : "", values[3] ? values[3] : "", values[4]};
}

const char *narrowing_spelling(const Narrowing *narrowing)
{
    g_autofree char *skips = narrowing->skips ? g_strdelimit(g_strdup(narrowing->skips), "\n", ' ') : NULL;

    return narrowing->condition ? narrowing->condition : intern(skips);
}
