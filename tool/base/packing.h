/* Numbers and texts as bytes, for files that only this very program reads again. */
#pragma once
#include <glib.h>

void pack_bytes(GString *out, gconstpointer bytes, gsize length);
void pack_number(GString *out, guint number);
void pack_text(GString *out, const char *text); /* may be NULL */
void pack_texts(GString *out, const GPtrArray *texts);

/* What is asked for past the end is 0 or NULL, and sets `failed`. What is returned lies within the bytes. */
typedef struct {
    const char *at, *end;
    gboolean failed;
} Unpacking;

const char *unpack_bytes(Unpacking *in, gsize length);
void unpack_into(Unpacking *in, gpointer value, gsize length);
guint unpack_number(Unpacking *in);
const char *unpack_text(Unpacking *in);
/* Adds copies to `texts`. */
void unpack_texts(Unpacking *in, GPtrArray *texts);

/* Tells accidental changes, several times faster than GLib's checksums. It goes on from `seed`, and is never 0. */
guint64 bytes_hash(guint64 seed, gconstpointer bytes, gsize length);

/* For a table whose keys are long, such as paths: g_str_hash takes a byte at a time. */
guint text_hash(gconstpointer text);
