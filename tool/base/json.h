/* Texts and lists of texts, to and from Jansson's values. */
#pragma once
#include "hw/json.h"

/* Text in any encoding as a JSON string; null for NULL. */
json_t *json_text(const char *bytes);
json_t *json_texts(const GPtrArray *strings);

/* Writes what json_dumps does with JSON_INDENT(2) and JSON_REAL_PRECISION(9), in a fifth of the time. */
void json_write(GString *out, const json_t *value);

/* Writes the same piece by piece, which saves building a large value first. In an array, a key is NULL. */
typedef struct {
    GString *out;
    guint depth;
    gboolean has_members; /* in the bracket that is open */
} JsonWriter;

void json_open(JsonWriter *writer, const char *key, char bracket);
/* Takes the value. */
void json_put(JsonWriter *writer, const char *key, json_t *value);
void json_close(JsonWriter *writer, char bracket);

/* A string's text, interned; NULL for any other value. */
const char *json_interned(const json_t *value);
void json_add_interned(const json_t *array, GPtrArray *strings);

/* The index of a string among `names`, which end with NULL; the last one's if it is none of them. */
guint json_choice(const json_t *value, const char *const *names);
