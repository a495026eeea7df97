#include "tool/kinds/addition.h"

#include "tool/comments/comments.h"
#include <string.h>

const char *addition_indent(const Source *source, guint offset)
{
    const guint start = source_line_start(source, offset);
    guint end = start;

    while (end < source->length && (source->text[end] == ' ' || source->text[end] == '\t'))
        end++;
    return interned("%.*s", (int)(end - start), source->text + start);
}

Addition addition_in_lines(const Source *source, Span reach, const Note *note, Splice edit)
{
    const char *indent = addition_indent(source, reach.start);
    const guint code = source_line_start(source, reach.start) + (guint)strlen(indent);
    const guint start = source_line_start(source, marks_above_directives(source, code));

    return (Addition){
        {start, source_next_line(source, reach.end)}, {{{start, start}, note_lines(source, note, indent)}, edit}, NULL};
}

Addition addition_of_line(const Source *source, guint offset, guint model, const Note *note, const char *code)
{
    const char *indent = addition_indent(source, model);
    const Span at = {source_line_start(source, offset), source_line_start(source, offset)};

    return (Addition){.lines = at,
                      .splices = {{at, interned("%s%s%s\n", note_lines(source, note, indent), indent, code)}}};
}
