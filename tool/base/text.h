/* Users' text on its way out, and small helpers for lists of strings. */
#pragma once
#include "tool/base/each.h"
#include <glib.h>

/* Valid UTF-8 in which no control character but tab and newline is left. */
char *text_printable(const char *bytes);

/* Printable text on one line, with white space folded, cut to `limit` characters. */
char *text_line(const char *bytes, glong limit);

/* The same, with a space put into anything that a forge would take for a mention or a reference to an issue. */
char *text_inert(const char *bytes, glong limit);

/* A copy with a backslash before each of the `special` characters. */
char *text_escape(const char *text, const char *special);

/* Whether `path` matches one of the globs, in which `*` crosses `/`. */
gboolean text_matches_glob(char *const *globs, const char *path);

/* A copy with spaces for no-break spaces, which come with text pasted from a web page. */
char *text_plain_spaces(const char *text, gsize length);

/* What follows the last slash, within `path`. */
const char *text_base_name(const char *path);

/* Whether `path` is one of `paths` or lies under one; "" is the root. */
gboolean text_is_under(const GPtrArray *paths, const char *path);

/* FALSE for NULL bytes. */
gboolean text_is_in(GBytes *bytes, const char *text);

/* Compares dotted versions on the components that `limit` has, so 2.31.4 is not later than 2.31. */
int version_compare(const char *version, const char *limit);

GPtrArray *strings_new(void);
gboolean strings_contain(const GPtrArray *strings, const char *text);
/* Adds a copy of `text` unless it is there already. */
void strings_add(GPtrArray *strings, const char *text);
char *strings_join(const GPtrArray *strings, const char *separator);
/* The first few, and how many more there are. */
char *strings_some_of(const GPtrArray *names);
/* For g_ptr_array_sort. */
int strings_compare(gconstpointer a, gconstpointer b);

/* Interned texts live as long as the process, and equal ones have the same address. */
const char *intern(const char *text); /* NULL for NULL */
const char *interned(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* For lists and sets of them. A NULL list holds nothing. */
void interned_append(GPtrArray *list, const char *text);
void interned_add(GPtrArray *list, const char *text); /* unless it is there already */
gboolean interned_in(const GPtrArray *list, const char *text);

/* Twelve hexadecimal digits that stand for the text, interned. */
const char *text_digest(const char *text);

/* A table from addresses to GPtrArrays, and the way to add to one of those. */
GHashTable *lists_new(void);
void lists_add(GHashTable *lists, gconstpointer key, gconstpointer item);
/* Never NULL. */
const GPtrArray *lists_get(GHashTable *lists, gconstpointer key);

/* The plural ending for a count. */
const char *plural(guint count);
