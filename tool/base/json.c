#include "tool/base/json.h"

#include "tool/base/text.h"

json_t *json_text(const char *bytes)
{
    json_t *valid = bytes ? json_string(bytes) : json_null();
    g_autofree char *mended = valid ? NULL : g_utf8_make_valid(bytes, -1);

    return valid ? valid : json_string(mended);
}

json_t *json_texts(const GPtrArray *strings)
{
    json_t *array = json_array();

    EACH (const char, text, strings)
        json_array_append_new(array, json_text(text));
    return array;
}

static int append(const char *bytes, size_t length, void *out)
{
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

void json_write(GString *out, const json_t *value)
{
    json_dump_callback(value, append, out, JSON_ENCODE_ANY | JSON_INDENT(2) | JSON_REAL_PRECISION(9));
}

const char *json_interned(const json_t *value)
{
    return intern(json_string_value(value));
}

void json_add_interned(const json_t *array, GPtrArray *strings)
{
    for (gsize i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            interned_append(strings, json_interned(json_array_get(array, i)));
}

guint json_choice(const json_t *value, const char *const *names)
{
    guint index = 0;

    while (names[index + 1] && g_strcmp0(names[index], json_string_value(value)) != 0)
        index++;
    return index;
}
