#include "tool/comments/safe_text.h"

/* A backslash, or the trigraph for one, would pull the next line into it, and
 * compilers reject marks that turn the direction of writing. A file in a legacy encoding gets ASCII. */
char *safe_text_for(const Source *source, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);

    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);

        g_string_append_unichar(safe, letter == '\\' || !g_unichar_isprint(letter) ? ' ' : letter);
    }

    g_autofree char *encoded =
        g_utf8_validate_len(source->text, source->length, NULL) ? g_strdup(safe->str) : g_str_to_ascii(safe->str, "C");
    g_string_assign(safe, encoded);
    g_string_replace(safe, "?/", "? ", 0);
    return g_strchomp(g_strdup(safe->str));
}
