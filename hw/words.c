#include "hw/words.h"
#include "tool/base/pattern.h"
#include "tool/base/secrets.h"

#include <string.h>

void hw_add_words(GPtrArray *words, ...)
{
    va_list arguments;

    va_start(arguments, words);
    for (const char *word; (word = va_arg(arguments, const char *));)
        g_ptr_array_add(words, g_strdup(word));
    va_end(arguments);
}

void hw_add_all(GPtrArray *words, char *const *more)
{
    for (; more && *more; more++)
        g_ptr_array_add(words, g_strdup(*more));
}

void hw_add_list(GPtrArray *words, const GPtrArray *more)
{
    EACH (const char, word, more)
        g_ptr_array_add(words, g_strdup(word));
}

const char *const *hw_vector(GPtrArray *words)
{
    g_ptr_array_add(words, NULL);
    words->len--;
    return (const char *const *)words->pdata;
}

static _Thread_local gboolean leaves_variables;

void hw_leave_variables(gboolean leaves)
{
    leaves_variables = leaves;
}

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);

    secret_add(name, value, SECRET_NAMED);
    if (leaves_variables && !(value && secret_is_path(value)) && pattern_in(PATTERN("\\A[A-Za-z_]\\w*\\z"), name))
        return interned(HW_VARIABLE_START "%s" HW_VARIABLE_END, name);
    return value;
}

char *hw_expand(const char *text, const char *const *values)
{
    GString *out = g_string_new(NULL);

    for (const char *at = text; *at; at++) {
        const char *close = *at == '{' ? strchr(at, '}') : NULL;
        g_autofree char *key = close ? g_strndup(at + 1, (gsize)(close - at - 1)) : NULL;
        const char *value = g_strcmp0(key, "{") == 0 ? key : NULL;

        if (key && g_str_has_prefix(key, "env:"))
            value = variable(key + strlen("env:"));
        for (const char *const *pair = values; key && *pair; pair += 2)
            if (g_str_equal(*pair, key))
                value = pair[1];
        if (value && close) {
            g_string_append(out, value);
            at = close;
        } else {
            g_string_append_c(out, *at);
        }
    }
    return g_string_free(out, FALSE);
}

void hw_add_expanded(GPtrArray *words, char *const *templates, const char *const *values)
{
    for (; templates && *templates; templates++)
        g_ptr_array_add(words, hw_expand(*templates, values));
}
