/* A whole XML document as a tree. Unlike hw/runners/xml.h, it takes nothing that is cut or damaged. */
#pragma once
#include <glib.h>

typedef struct {
    char *name;
    char **keys, **values;
    GString *text; /* what stands directly inside it */
    GPtrArray *children;
} HwElement;

/* An element without a name, around the document's own. An error's message begins with `origin` and the line. */
HwElement *hw_element_parse(const char *origin, const char *text, GError **error);
void hw_element_free(HwElement *element);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HwElement, hw_element_free)

gboolean hw_element_has(const HwElement *element, const char *key);
/* An attribute's value, or "". */
const char *hw_element_value(const HwElement *element, const char *key);
/* Its first child of that name, or NULL. */
const HwElement *hw_element_child(const HwElement *element, const char *name);
/* The text of that child, or "". */
const char *hw_element_text(const HwElement *element, const char *name);
