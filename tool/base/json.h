/* Texts and lists of texts, to and from Jansson's values. */
#pragma once
#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Text in any encoding as a JSON string; null for NULL. */
json_t *json_text(const char *bytes);
json_t *json_texts(const GPtrArray *strings);

/* Appends the value, indented by two spaces a level. */
void json_write(GString *out, const json_t *value);

/* A string's text, interned; NULL for any other value. */
const char *json_interned(const json_t *value);
void json_add_interned(const json_t *array, GPtrArray *strings);

/* The index of a string among `names`, which end with NULL; the last one's if it is none of them. */
guint json_choice(const json_t *value, const char *const *names);
