#include "hw/results/encoding.h"

#include "tool/base/error.h"
#include "tool/base/pattern.h"
#include <string.h>

/* The encoding that the file names, or NULL. A declaration that can be read byte by byte is wrong if it says UTF-16, as
 * it does once a file has been saved anew. */
static char *encoding_of(const char *bytes, gsize length)
{
    Match match;

    if (pattern_find(PATTERN("\\A(?:\\xFF\\xFE|\\xFE\\xFF)"), bytes, length, 0, NULL))
        return g_strdup("UTF-16");
    return pattern_find(PATTERN("(?i)\\A<\\?xml[^>]*?encoding=[\"'](?!utf|(?:us-)?ascii)(?<name>[\\w.:-]+)"), bytes,
                        length, 0, &match)
               ? match_text(&match, "name")
               : NULL;
}

char *hw_results_decode(const char *bytes, gsize length, GError **error)
{
    static const char mark[] = "\uFEFF";
    g_autofree char *encoding = encoding_of(bytes, length);
    g_autoptr(GError) fault = NULL;
    const gsize marked = length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    gsize read = 0;
    gsize written = 0;

    if (!encoding)
        return g_utf8_make_valid(bytes + marked, (gssize)(length - marked));

    g_autofree char *converted = g_convert(bytes, (gssize)length, "UTF-8", encoding, &read, &written, &fault);
    if (converted)
        return g_utf8_make_valid(converted, (gssize)written);
    if (fault->code == G_CONVERT_ERROR_NO_CONVERSION)
        fail(error, STATUS_BAD_INPUT, "its encoding, %s, is unknown; save it as UTF-8", encoding);
    else
        fail(error, STATUS_BAD_INPUT, "it is said to be in %s, but byte %" G_GSIZE_FORMAT " is not", encoding,
             read + 1);
    return NULL;
}
