#include "tool/syntax/comment_blocks.h"

#include "tool/base/limits.h"
#include "tool/syntax/outline.h"
#include <string.h>

static guint column_of(const Source *source, guint offset)
{
    return offset - source_line_start(source, offset);
}

/* Whether comment `index` stands alone on the line after the previous comment, in the same column. */
static gboolean lines_up_with_previous(const Source *source, int index)
{
    const Span previous = comment_at(source, index - 1);
    const Span span = comment_at(source, index);

    return source_starts_line(source, span.start) && source_ends_line(source, span.end) &&
           source_next_line(source, previous.end) == source_line_start(source, span.start) &&
           column_of(source, previous.start) == column_of(source, span.start);
}

Comment comment_above(const Source *source, guint offset, Bond bond)
{
    const int end = source_comment_after(source, offset);
    const guint column = column_of(source, offset);
    int first = end;

    if (!source_starts_line(source, offset))
        return (Comment){0};
    for (; first > 0 && end - first < LIMIT_COMMENT_LINES; first--) {
        const Span span = comment_at(source, first - 1);

        if (source_next_line(source, span.end) != source_line_start(source, offset) ||
            !source_starts_line(source, span.start) || !source_ends_line(source, span.end))
            break;
        offset = span.start;
    }
    /* Lines that continue the previous statement's trailing comment are not ours. */
    while (first > 0 && first < end && column_of(source, comment_at(source, first).start) > column &&
           lines_up_with_previous(source, first))
        first++;
    return (Comment){first, end - first, bond, FALSE};
}

Comment comment_trailing(const Source *source, guint offset, Bond bond)
{
    const int first = source_comment_after(source, offset);
    const int total = (int)source->comments->len;
    int end = first + 1;

    if (first == total)
        return (Comment){0};

    const Span span = comment_at(source, first);
    if (span.start < offset || span.start > source_line_end(source, offset) || !source_ends_line(source, span.end))
        return (Comment){0};
    for (guint at = offset; at < span.start; at++)
        if (!strchr(" \t,;)}]{", source->text[at]))
            return (Comment){0};
    while (end < total && end - first < LIMIT_COMMENT_LINES && lines_up_with_previous(source, end))
        end++;
    return (Comment){first, end - first, bond, FALSE};
}

Comment comment_within(const Source *source, Span span, Bond bond)
{
    const int first = source_comment_after(source, span.start);

    return (Comment){first, source_comment_after(source, span.end) - first, bond, FALSE};
}

Comment comment_block(const Source *source, int first, int end)
{
    int next = first + 1;

    for (; next < end && next - first < LIMIT_COMMENT_LINES; next++) {
        const Span previous = comment_at(source, next - 1);
        const guint start = comment_at(source, next).start;

        if (source_next_line(source, previous.end) != source_line_start(source, start) ||
            !source_is_blank(source, previous.end, start) ||
            (next == first + 1 && !source_starts_line(source, previous.start) && !lines_up_with_previous(source, next)))
            break;
    }
    return (Comment){first, next - first, BOND_NEARBY, FALSE};
}

Comment comment_next_apart(const Source *source, int first)
{
    const int end = source->tokens->len ? (int)source->comments->len : 0;

    while (first < end) {
        const Comment block = comment_block(source, first, end);
        const guint start = comment_at(source, first).start;
        const int token = source_token_after(source, start);
        const Test *test = outline_test_of(source, token);

        first += block.count;
        if (source_starts_line(source, start) && (!test || test->macro == token) &&
            source_ends_line(source, source_next_line(source, comment_at(source, first - 1).end)))
            return block;
    }
    return (Comment){0};
}

static void add_lines(const Source *source, int index, GArray *lines)
{
    const char *text = source->text;
    Span whole = comment_at(source, index);
    const gboolean block = text[whole.start] == '/' && text[whole.start + 1] == '*';

    if (block && whole.end - whole.start >= 4) {
        whole.start += 2;
        whole.end -= 2;
    }
    for (guint at = whole.start; at < whole.end;) {
        const guint end = source_line_end(source, at);
        Span line = {at, MIN(whole.end, MAX(at, end))};

        at = end < whole.end ? source_next_line(source, at) : end;
        while (line.start < line.end && g_ascii_isspace(text[line.start]))
            line.start++;
        while (line.start < line.end && strchr(block ? "*<" : "/#!", text[line.start]))
            line.start++;
        while (line.start < line.end && g_ascii_isspace(text[line.start]))
            line.start++;
        while (line.end > line.start && g_ascii_isspace(text[line.end - 1]))
            line.end--;
        g_array_append_val(lines, line);
    }
}

GArray *comment_lines(const Source *source, int index)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Span));

    add_lines(source, index, lines);
    return lines;
}

GArray *comment_all_lines(const Source *source, Comment comment)
{
    GArray *all = g_array_sized_new(FALSE, FALSE, sizeof(Span), (guint)MIN(comment.count, LIMIT_COMMENT_LINES));

    for (int i = comment.first; i < comment.first + comment.count && all->len < LIMIT_COMMENT_LINES; i++) {
        const guint most = all->len + LIMIT_COMMENT_LINES;

        add_lines(source, i, all);
        g_array_set_size(all, MIN(all->len, most));
    }
    return all;
}

char *comment_text(const Source *source, Comment comment)
{
    g_autoptr(GArray) lines = comment_all_lines(source, comment);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < lines->len; i++) {
        const Span line = g_array_index(lines, Span, i);

        g_string_append_len(g_string_append(text, i ? "\n" : ""), source->text + line.start, line.end - line.start);
    }
    return g_strstrip(text_plain_spaces(text->str, text->len));
}
