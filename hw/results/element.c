#include "hw/results/element.h"

#include "tool/base/each.h"
#include "tool/base/error.h"
#include "tool/base/limits.h"
#include "tool/base/pattern.h"

static HwElement *element_new(const char *name, const char **keys, const char **values)
{
    HwElement *element = g_new(HwElement, 1);

    *element = (HwElement){g_strdup(name), g_strdupv((char **)keys), g_strdupv((char **)values), g_string_new(NULL),
                           g_ptr_array_new_with_free_func((GDestroyNotify)hw_element_free)};
    return element;
}

void hw_element_free(HwElement *element)
{
    g_free(element->name);
    g_strfreev(element->keys);
    g_strfreev(element->values);
    g_string_free(element->text, TRUE);
    g_ptr_array_unref(element->children);
    g_free(element);
}

/* The parser's data is a queue of the open elements. */
static void on_start(G_GNUC_UNUSED GMarkupParseContext *context, const char *name, const char **keys,
                     const char **values, gpointer open, GError **error)
{
    const HwElement *parent = g_queue_peek_tail(open);

    if (g_queue_get_length(open) > LIMIT_NESTING) {
        fail(error, STATUS_BAD_INPUT, "over %d elements are open at once", LIMIT_NESTING);
        return;
    }
    g_queue_push_tail(open, element_new(name, keys, values));
    g_ptr_array_add(parent->children, g_queue_peek_tail(open));
}

static void on_end(G_GNUC_UNUSED GMarkupParseContext *context, G_GNUC_UNUSED const char *name, gpointer open,
                   G_GNUC_UNUSED GError **error)
{
    g_queue_pop_tail(open);
}

static void on_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length, gpointer open,
                    G_GNUC_UNUSED GError **error)
{
    g_string_append_len(((HwElement *)g_queue_peek_tail(open))->text, text, (gssize)length);
}

HwElement *hw_element_parse(const char *origin, const char *text, GError **error)
{
    static const GMarkupParser parser = {.start_element = on_start, .end_element = on_end, .text = on_text};
    g_autoptr(HwElement) document = element_new("", (const char *[]){NULL}, (const char *[]){NULL});
    g_autoptr(GQueue) open = g_queue_new();
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, open, NULL);
    g_autoptr(GError) fault = NULL;
    int line = 0;

    g_queue_push_tail(open, document);
    if (g_markup_parse_context_parse(context, text, -1, &fault) && g_markup_parse_context_end_parse(context, NULL))
        return g_steal_pointer(&document);
    g_markup_parse_context_get_position(context, &line, NULL);

    g_autofree char *cause = fault ? pattern_replace(PATTERN("\\AError on line [^:]*: "), fault->message, "") : NULL;
    if (fault)
        fail(error, STATUS_BAD_INPUT, "%s:%d: the XML is damaged: %s", origin, line, cause ? cause : fault->message);
    else
        fail(error, STATUS_BAD_INPUT, "%s:%d: the file is cut short", origin, line);
    return NULL;
}

gboolean hw_element_has(const HwElement *element, const char *key)
{
    return g_strv_contains((const char *const *)element->keys, key);
}

const char *hw_element_value(const HwElement *element, const char *key)
{
    for (gsize i = 0; element->keys[i]; i++)
        if (g_str_equal(element->keys[i], key))
            return element->values[i];
    return "";
}

const HwElement *hw_element_child(const HwElement *element, const char *name)
{
    EACH (const HwElement, child, element->children)
        if (g_str_equal(child->name, name))
            return child;
    return NULL;
}

const char *hw_element_text(const HwElement *element, const char *name)
{
    const HwElement *child = hw_element_child(element, name);

    return child ? child->text->str : "";
}
