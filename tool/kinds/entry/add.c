/* Lists a model, in the words of an entry that is there already. */
#include "tool/kinds/addition.h"
#include "tool/sites/site.h"
#include <string.h>

/* The literal with other content, and the same prefix. */
static const char *requoted(const Source *source, int literal, const char *content)
{
    g_autofree char *text = token_text(source, literal);
    g_autofree char *escaped = g_strescape(content, NULL);

    return interned("%.*s\"%s\"", (int)strcspn(text, "R\""), text, escaped);
}

/* The sibling on one line, with the new name and reason, and without any versions. */
static const char *copy_of(const Site *site, const char *name, const char *reason)
{
    const Source *source = site->source;
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean has_reason = FALSE;

    for (int i = site->range.first; i <= site->range.last; i++) {
        g_autofree char *token = token_text(source, i);
        const gboolean is_string = token_at(source, i)->kind == TOKEN_STRING;
        const gboolean spaced =
            i > site->range.first && token_at(source, i - 1)->span.end < token_at(source, i)->span.start;

        if (is_string && has_reason)
            continue;
        if (i > site->anchor && token_is(source, i, ",") && token_is(source, i + 1, "{")) {
            i = token_at(source, i + 1)->match;
            continue;
        }
        g_string_append(text, spaced ? " " : "");
        g_string_append(text, is_string ? requoted(source, i, i == site->anchor ? name : reason) : token);
        has_reason |= is_string && i > site->anchor;
    }
    return intern(text->str);
}

gboolean entry_add(const Finding *sibling, const char *name, const char *reason, const Note *note, Addition *addition)
{
    const Site *site = sibling->site;
    const Source *source = site->source;
    const gboolean is_element = site->shape == SHAPE_ELEMENT;
    const int last = site->range.last + is_element;

    if ((!is_element && site->shape != SHAPE_INSERT) || source_has_directive(source, site->extent) ||
        !source_starts_line(source, site->extent.start) ||
        (!is_element && !token_in(source, site->range.first - 1, "; { }")))
        return FALSE;

    const char *code = interned("%s%s", copy_of(site, name, reason), is_element ? "," : "");
    const guint end = token_at(source, last)->span.end;
    const Comment trailing = comment_trailing(source, end, BOND_NEARBY);
    const Comment above = comment_above(source, site->extent.start, BOND_NEARBY);
    const gboolean has_room_below =
        token_in(source, last, ", ;") && token_at(source, last + 1)->span.start > source_line_end(source, end);
    const guint below =
        source_next_line(source, trailing.count ? comment_at(source, trailing.first + trailing.count - 1).end : end);
    const guint over = above.count ? comment_at(source, above.first).start : site->extent.start;

    *addition = addition_of_line(source, has_room_below ? below : over, site->extent.start, note, code);
    return TRUE;
}
