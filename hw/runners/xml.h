/* Reads a framework's XML one element at a time, with GMarkup.
 *
 * The report as a whole is no document: it shares the output with the tests' own text, a crash cuts it short, and a
 * long one loses its middle. So a runner finds an element by its mark, and has it parsed from there for as long as it
 * is XML. */
#pragma once
#include "hw/hw.h"

typedef struct {
    GHashTable *values; /* its attributes, and the text of each element inside it, by name */
    GString *text;      /* all that is inside it */
    gboolean closed;
} HwXml;

/* The element with which `text` begins. */
HwXml hw_xml_read(const char *text);
void hw_xml_clear(HwXml *element);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HwXml, hw_xml_clear)

/* One of its `values`, or "". */
const char *hw_xml_value(const HwXml *element, const char *name);

/* The text inside the element that a kept line opens, on one line, if the output still has it; else "failed". The line
 * is looked for behind the line `after`, which may be NULL. */
char *hw_xml_detail(const HwJob *job, const char *after, const char *line);
