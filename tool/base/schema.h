/* Reads YAML into structs, as a table of fields describes them.
 *
 * It uses libyaml's nodes rather than libcyaml because it has to remember the line of every key: a mistake that only
 * shows after loading, such as a target naming an unknown build, is still reported as `file:line: key: cause`.
 * A Document owns everything it has loaded. */
#pragma once
#include "tool/base/pattern.h"
#include <glib.h>
#include <stddef.h>

typedef struct Document Document;

typedef enum {
    FIELD_TEXT,       /* char *, NULL if absent */
    FIELD_TEXTS,      /* char **, never NULL */
    FIELD_MORE_TEXTS, /* the same, but adds to what a preset gave; "!GLOB" takes some of that away */
    FIELD_WORD_SETS,  /* char **, never NULL: a list of lists, each joined by spaces */
    FIELD_COUNT,      /* guint, at least 1 */
    FIELD_REAL,       /* double, not negative */
    FIELD_FLAG,       /* gboolean */
    FIELD_PATTERN,    /* Pattern *, searched for */
    FIELD_NAME,       /* Pattern *, which has to match a whole name */
    FIELD_SECTION,    /* a mapping whose fields go into the same struct */
    FIELD_LIST,       /* GPtrArray * of structs, never NULL */
    FIELD_PRESET,     /* names a built-in file in `directory` that is read first */
} FieldType;

typedef struct Field {
    const char *key; /* NULL ends a table */
    FieldType type;
    gboolean required;
    gsize offset;
    const struct Field *fields; /* of a section or of a list's items */
    gsize item_size;
    const char *directory;
} Field;

#define FIELD(key_, type_, owner, member) .key = (key_), .type = (type_), .offset = offsetof(owner, member)

Document *document_new(void);
void document_free(Document *document);

/* Zeroed memory that lives as long as the document. */
gpointer document_allocate(Document *document, gsize size);

/* Copies that live as long as the document. NULL gives NULL, and the list is ended by NULL. */
char *document_text(Document *document, const char *text);
char **document_texts(Document *document, const GPtrArray *texts);

/* A struct as an item without keys would load. It has no place, so document_fail cannot take it. */
gpointer document_new_item(Document *document, const Field *fields, gsize size);

/* Whether the key's value was read from a file whose path begins so, such as a preset. */
gboolean document_came_from(const Document *document, gconstpointer object, const char *key, const char *beginning);

/* Fills `object` from YAML text. Members whose key is absent keep their value. */
gboolean document_load(Document *document, const char *file, const char *text, gsize length, const Field *fields,
                       gpointer object, GError **error);
gboolean document_load_file(Document *document, const char *file, const Field *fields, gpointer object, GError **error);

/* Of all the text that was loaded. */
guint64 document_hash(const Document *document);

/* Reports a mistake at `key` of a loaded object (`sdk.pin` for a section's key), and returns FALSE. */
gboolean document_fail(const Document *document, gconstpointer object, const char *key, GError **error,
                       const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Appends `before`, and the text as a quoted YAML string. */
void yaml_append_quoted(GString *out, const char *before, const char *text);
