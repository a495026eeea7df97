/* Ends a test by the first statement of its body. */
#include "tool/kinds/addition.h"

gboolean skip_add(const Subject *subject, const char *statement, const Note *note, Addition *addition)
{
    const Source *source = subject->source;
    const Test *test = subject->test;

    if (test->body == NONE || token_at(source, test->body)->branch != token_at(source, test->end)->branch)
        return FALSE;

    const guint brace = token_at(source, test->body)->span.end;
    const guint first = token_at(source, test->body + 1)->span.start;

    if (first > source_line_end(source, brace))
        *addition = addition_of_line(source, source_next_line(source, brace), first, note, statement);
    else
        *addition =
            addition_in_lines(source, (Span){brace, brace}, note, (Splice){{first, first}, interned("%s ", statement)});
    return TRUE;
}
