#include "hw/results/encoding.h"

#include "tool/base/error.h"
#include "tool/base/pattern.h"

/* Without a mark, the NULs around the first character tell. */
static const char *wide_encoding(const char *bytes, gsize length)
{
    if (pattern_find(PATTERN("\\A(?:\\xFF\\xFE|[<{]\\0)\\0\\0"), bytes, length, 0, NULL))
        return "UTF-32LE";
    if (pattern_find(PATTERN("\\A\\0\\0(?:\\xFE\\xFF|\\0[<{])"), bytes, length, 0, NULL))
        return "UTF-32BE";
    if (pattern_find(PATTERN("\\A(?:\\xFF\\xFE|[<{]\\0)"), bytes, length, 0, NULL))
        return "UTF-16LE";
    return pattern_find(PATTERN("\\A(?:\\xFE\\xFF|\\0[<{])"), bytes, length, 0, NULL) ? "UTF-16BE" : NULL;
}

/* A declaration that can be read byte by byte is wrong if it says UTF-16, as it does once a file has been saved anew.
 */
static char *encoding_of(const char *bytes, gsize length)
{
    const char *wide = wide_encoding(bytes, length);
    Match match;

    if (!wide && pattern_find(PATTERN("(?i)\\A<\\?xml[^>]*?encoding=[\"'](?!utf|(?:us-)?ascii)(?<name>[\\w.:-]+)"),
                              bytes, length, 0, &match))
        return match_text(&match, "name");
    return g_strdup(wide);
}

/* The writers copy a test's output as it is, so one file may mix UTF-8 with a legacy code page. */
static char *mend(const char *bytes, gsize length)
{
    GString *text = g_string_sized_new(length);
    char *characters[G_MAXUINT8 + 1] = {[0] = g_strdup(" ")};
    const char *end = bytes + length;

    for (const char *stray = NULL; !g_utf8_validate_len(bytes, (gsize)(end - bytes), &stray); bytes = stray + 1) {
        char **character = &characters[(guint8)*stray];

        if (!*character)
            *character = g_convert(stray, 1, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
        if (!*character)
            *character = g_strdup("\uFFFD");
        g_string_append(g_string_append_len(text, bytes, stray - bytes), *character);
    }
    g_string_append_len(text, bytes, end - bytes);
    for (gsize i = 0; i < G_N_ELEMENTS(characters); i++)
        g_free(characters[i]);
    if (g_str_has_prefix(text->str, "\uFEFF"))
        g_string_erase(text, 0, sizeof "\uFEFF" - 1);
    return g_string_free(text, FALSE);
}

char *hw_results_decode(const char *bytes, gsize length, GError **error)
{
    g_autofree char *encoding = encoding_of(bytes, length);
    g_autoptr(GError) fault = NULL;
    gsize read = 0;
    gsize written = 0;

    if (!encoding)
        return mend(bytes, length);

    g_autofree char *converted = g_convert(bytes, (gssize)length, "UTF-8", encoding, &read, &written, &fault);
    if (converted)
        return mend(converted, written);
    if (fault->code == G_CONVERT_ERROR_NO_CONVERSION)
        fail(error, STATUS_BAD_INPUT, "its encoding, %s, is unknown; save it as UTF-8", encoding);
    else
        fail(error, STATUS_BAD_INPUT, "it is said to be in %s, but byte %" G_GSIZE_FORMAT " is not", encoding,
             read + 1);
    return NULL;
}
