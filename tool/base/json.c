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

static void break_line(const JsonWriter *writer)
{
    const gsize start = g_string_append_c(writer->out, '\n')->len;
    const gsize width = 2 * writer->depth;

    memset(g_string_set_size(writer->out, start + width)->str + start, ' ', width);
}

static void begin_value(JsonWriter *writer, const char *key)
{
    if (writer->has_members)
        g_string_append_c(writer->out, ',');
    if (writer->depth)
        break_line(writer);
    if (key) {
        write_string(writer->out, key);
        g_string_append_c(g_string_append_c(writer->out, ':'), ' ');
    }
    writer->has_members = TRUE;
}

void json_open(JsonWriter *writer, const char *key, char bracket)
{
    begin_value(writer, key);
    g_string_append_c(writer->out, bracket);
    writer->depth++;
    writer->has_members = FALSE;
}

void json_close(JsonWriter *writer, char bracket)
{
    writer->depth--;
    if (writer->has_members)
        break_line(writer);
    g_string_append_c(writer->out, bracket);
    writer->has_members = TRUE;
}

static void write_value(JsonWriter *writer, const char *key, const json_t *value);

static void write_container(JsonWriter *writer, const char *key, json_t *container)
{
    json_open(writer, key, json_is_array(container) ? '[' : '{');
    for (gsize i = 0; i < json_array_size(container); i++)
        write_value(writer, NULL, json_array_get(container, i));
    for (void *member = json_object_iter(container); member; member = json_object_iter_next(container, member))
        write_value(writer, json_object_iter_key(member), json_object_iter_value(member));
    json_close(writer, json_is_array(container) ? ']' : '}');
}

static void write_value(JsonWriter *writer, const char *key, const json_t *value)
{
    char scalar[G_ASCII_DTOSTR_BUF_SIZE];

    if (json_is_array(value) || json_is_object(value)) {
        write_container(writer, key, (json_t *)value);
        return;
    }
    begin_value(writer, key);
    if (json_is_string(value))
        write_string(writer->out, json_string_value(value));
    else if (json_is_null(value))
        g_string_append(writer->out, "null");
    else
        g_string_append_len(writer->out, scalar,
                            (gssize)json_dumpb(value, scalar, sizeof scalar, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9)));
}

void json_put(JsonWriter *writer, const char *key, json_t *value)
{
    write_value(writer, key, value);
    json_decref(value);
}

void json_write(GString *out, const json_t *value)
{
    write_value(&(JsonWriter){.out = out}, NULL, value);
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
