#include "hw/runners/xml.h"

#include "tool/base/error.h"
#include "tool/base/pattern.h"
#include <string.h>

enum { LONGEST_DETAIL = 300 };

static gboolean is_outermost(GMarkupParseContext *context)
{
    return !g_markup_parse_context_get_element_stack(context)->next;
}

/* Both frameworks follow a failed expression with the values that it had. */
static void on_start(GMarkupParseContext *context, const char *name, const char **keys, const char **values,
                     gpointer data, G_GNUC_UNUSED GError **error)
{
    const HwXml *element = data;

    for (; is_outermost(context) && *keys; keys++, values++)
        g_hash_table_insert(element->values, g_strdup(*keys), g_strdup(*values));
    if (g_str_equal(name, "Expanded"))
        g_string_append(g_string_truncate(element->text, strlen(g_strchomp(element->text->str))), ", which is");
}

/* An error is the only way to stop the parser. */
static void on_end(GMarkupParseContext *context, G_GNUC_UNUSED const char *name, gpointer data, GError **error)
{
    HwXml *element = data;

    element->closed = is_outermost(context);
    if (element->closed)
        fail(error, STATUS_DONE, "the element ends");
}

static void on_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                    G_GNUC_UNUSED GError **error)
{
    const HwXml *element = data;

    g_string_append_len(g_string_append_c(element->text, ' '), text, (gssize)length);
    if (!is_outermost(context))
        g_hash_table_insert(element->values, g_strdup(g_markup_parse_context_get_element(context)),
                            g_strstrip(g_strndup(text, length)));
}

/* The parser would refuse bytes that are not UTF-8, and take a tab in a test's name for a space. */
static gboolean parse_line(GMarkupParseContext *context, const char *line, gsize length)
{
    g_autofree char *valid = g_utf8_make_valid(line, (gssize)length);
    g_autoptr(GString) mended = g_string_new(valid);

    g_string_replace(mended, "\t", "&#9;", 0);
    return g_markup_parse_context_parse(context, mended->str, (gssize)mended->len, NULL);
}

HwXml hw_xml_read(const char *text)
{
    static const GMarkupParser parser = {.start_element = on_start, .end_element = on_end, .text = on_text};
    HwXml element = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_string_new(NULL), FALSE};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &element, NULL);

    for (gsize length = 0; *text; text += length) {
        length = strcspn(text + 1, "\n") + 1;
        if (!parse_line(context, text, length))
            return element;
    }
    /* A line break in a value, such as a test's description, ends a kept line inside its tag. */
    if (!g_hash_table_size(element.values))
        parse_line(context, "\">", 2);
    return element;
}

void hw_xml_clear(HwXml *element)
{
    g_hash_table_unref(element->values);
    g_string_free(element->text, TRUE);
}

const char *hw_xml_value(const HwXml *element, const char *name)
{
    const char *value = g_hash_table_lookup(element->values, name);

    return value ? value : "";
}

char *hw_xml_detail(const HwJob *job, const char *after, const char *line)
{
    const char *test = strstr(job->output, after ? after : "");
    const char *start = test ? strstr(test, line) : NULL;
    g_auto(HwXml) element = hw_xml_read(start ? start : "");
    g_autofree char *words = pattern_replace(PATTERN("\\s+"), g_strstrip(element.text->str), " ");

    return g_strndup(element.closed && words && *words ? words : "failed", LONGEST_DETAIL);
}
