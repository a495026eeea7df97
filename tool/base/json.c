#include "tool/base/json.h"

#include "tool/base/text.h"
#include <string.h>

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

static void write_string(GString *out, const char *text)
{
    static const char escaped[] = "\"\\\b\f\n\r\t";

    for (g_string_append_c(out, '"');; text++) {
        const char *plain = text;

        while ((guchar)*text >= ' ' && *text != '"' && *text != '\\')
            text++;
        g_string_append_len(out, plain, text - plain);
        if (!*text)
            break;
        if (strchr(escaped, *text))
            g_string_append_c(g_string_append_c(out, '\\'), "\"\\bfnrt"[strchr(escaped, *text) - escaped]);
        else
            g_string_append_printf(out, "\\u%04X", (guint)*text);
    }
    g_string_append_c(out, '"');
}

static void break_line(GString *out, guint depth)
{
    g_string_append_c(out, '\n');
    for (guint i = 0; i < 2 * depth; i++)
        g_string_append_c(out, ' ');
}

static void write_value(GString *out, const json_t *value, const JsonList *list, guint depth);

static void write_item(GString *out, const JsonList *list, gsize index, guint depth)
{
    g_autoptr(json_t) item = list->make(list->items->pdata[index]);

    write_value(out, item, NULL, depth);
}

static void write_members(GString *out, json_t *container, const JsonList *list, guint depth)
{
    const gboolean is_array = json_is_array(container);
    const gboolean is_list = list && list->array == container;
    const gsize count = is_list    ? list->items->len
                        : is_array ? json_array_size(container)
                                   : json_object_size(container);
    void *member = json_object_iter(container);

    g_string_append_c(out, is_array ? '[' : '{');
    for (gsize i = 0; i < count; i++, member = json_object_iter_next(container, member)) {
        if (i)
            g_string_append_c(out, ',');
        break_line(out, depth + 1);
        if (!is_array) {
            write_string(out, json_object_iter_key(member));
            g_string_append_c(g_string_append_c(out, ':'), ' ');
        }
        if (is_list)
            write_item(out, list, i, depth + 1);
        else
            write_value(out, is_array ? json_array_get(container, i) : json_object_iter_value(member), list, depth + 1);
    }
    if (count)
        break_line(out, depth);
    g_string_append_c(out, is_array ? ']' : '}');
}

static void write_value(GString *out, const json_t *value, const JsonList *list, guint depth)
{
    char scalar[G_ASCII_DTOSTR_BUF_SIZE];

    if (json_is_string(value))
        write_string(out, json_string_value(value));
    else if (json_is_array(value) || json_is_object(value))
        write_members(out, (json_t *)value, list, depth);
    else if (json_is_null(value))
        g_string_append(out, "null");
    else
        g_string_append_len(out, scalar,
                            (gssize)json_dumpb(value, scalar, sizeof scalar, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9)));
}

void json_write(GString *out, const json_t *value)
{
    write_value(out, value, NULL, 0);
}

void json_write_with_list(GString *out, const json_t *value, const JsonList *list)
{
    write_value(out, value, list, 0);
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
