/* Switches a test off by its framework's tag or decorator. */
#include "tool/kinds/addition.h"
#include "tool/sites/site.h"

/* The marker as the file spells it already, such as utf::disabled(), or else in full. */
static const char *spelling_in(const Subject *subject, const OffMarker *marker)
{
    g_autoptr(Pattern) same = pattern_new(marker->spellings, NULL);

    EACH (const Finding, finding, subject->findings) {
        g_autofree char *text = span_text(subject->source, finding->site->span);
        g_autofree char *spelled = finding->site->shape == SHAPE_MARKER ? pattern_capture(same, text) : NULL;

        if (spelled)
            return intern(spelled);
    }
    return marker->text;
}

static Splice after(const Source *source, int token, const char *text)
{
    const guint end = token_at(source, token)->span.end;

    return (Splice){{end, end}, text};
}

static Splice tag_for(const Source *source, const Test *test, const char *tag)
{
    const int tags = test->name + 2;
    const guint end = token_at(source, tags)->span.end - 1;

    if (test->name + 1 == test->close)
        return after(source, test->name, interned(", \"%s\"", tag));
    return token_at(source, tags)->kind == TOKEN_STRING && token_in(source, tags + 1, ", )") ? (Splice){{end, end}, tag}
                                                                                             : (Splice){0};
}

static Splice decorator_for(const Source *source, const Test *test, const OffMarker *marker, const char *decorator)
{
    g_autoptr(GArray) arguments = syntax_arguments(source, test->macro + 1);
    const Range last = g_array_index(arguments, Range, arguments->len - 1);
    const guint start = token_at(source, test->macro)->span.start;

    EACH_IN (const Range, argument, arguments)
        if (marker->form == MARKER_AFTER_TITLE && argument->first == test->name)
            return after(source, argument->last, interned(" * %s", decorator));
    if (marker->form != MARKER_AS_ARGUMENT)
        return (Splice){0};
    if (!token_in(source, test->macro, marker->takes_argument))
        return (Splice){{start, start},
                        interned("%s(*%s)\n%s", marker->macro, decorator, addition_indent(source, start))};
    return after(source, last.last, interned(token_is(source, last.first, "*") ? " * %s" : ", *%s", decorator));
}

gboolean marker_add(const Subject *subject, const Framework *framework, const Note *note, Addition *addition)
{
    const OffMarker *marker = &framework->marker;
    const Source *source = subject->source;
    const Test *test = subject->test;

    if (!marker->text || test->close == test->macro + 2)
        return FALSE;

    const char *text = spelling_in(subject, marker);
    const Splice edit =
        marker->form == MARKER_TAG ? tag_for(source, test, text) : decorator_for(source, test, marker, text);

    *addition = addition_in_lines(source, tokens_span(source, test->macro, test->close), note, edit);
    return edit.text != NULL;
}
