#include "tool/base/packing.h"

#include "tool/base/each.h"
#include <string.h>

void pack_bytes(GString *out, gconstpointer bytes, gsize length)
{
    g_string_append_len(out, bytes, (gssize)length);
}

void pack_number(GString *out, guint number)
{
    pack_bytes(out, &number, sizeof number);
}

void pack_text(GString *out, const char *text)
{
    const gsize length = text ? strlen(text) + 1 : 0;

    pack_number(out, (guint)length);
    pack_bytes(out, text, length);
}

void pack_texts(GString *out, const GPtrArray *texts)
{
    pack_number(out, texts->len);
    EACH (const char, text, texts)
        pack_text(out, text);
}

const char *unpack_bytes(Unpacking *in, gsize length)
{
    in->failed |= length > (gsize)(in->end - in->at);
    if (in->failed)
        return NULL;
    in->at += length;
    return in->at - length;
}

void unpack_into(Unpacking *in, gpointer value, gsize length)
{
    const char *bytes = unpack_bytes(in, length);

    if (bytes)
        memcpy(value, bytes, length);
    else
        memset(value, 0, length);
}

guint unpack_number(Unpacking *in)
{
    guint number = 0;

    unpack_into(in, &number, sizeof number);
    return number;
}

const char *unpack_text(Unpacking *in)
{
    const guint length = unpack_number(in);
    const char *text = length ? unpack_bytes(in, length) : NULL;

    in->failed |= text && text[length - 1];
    return in->failed ? NULL : text;
}

void unpack_texts(Unpacking *in, GPtrArray *texts)
{
    for (guint left = unpack_number(in); left && !in->failed; left--)
        g_ptr_array_add(texts, g_strdup(unpack_text(in)));
}

/* Each step can be undone, so a change within one word always shows. */
static guint64 mix(guint64 hash, guint64 word)
{
    hash = (hash ^ word) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

guint64 bytes_hash(guint64 seed, gconstpointer bytes, gsize length)
{
    guint64 hash = mix(seed, length);
    guint64 word = 0;
    gsize at = 0;

    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; at < length; at++)
        word = word << CHAR_BIT | ((const guchar *)bytes)[at];
    hash = mix(mix(hash, word), 0);
    return hash ? hash : 1;
}

guint text_hash(gconstpointer text)
{
    return (guint)bytes_hash(0, text, strlen(text));
}
