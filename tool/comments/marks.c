/* The marks that unskip reads and writes in comments, and those that steer other tools. */
#include "tool/comments/sentences.h"
#include <string.h>

gboolean marks_fill_text(const char *text)
{
    static Pattern *slot;

    return pattern_in(
        pattern_constant(&slot, "\\A(?:(?:" KEEP_MARK "|" RETRY_MARK "|" ANNOTATION_OPENING ")[^\\n]*+\\n?)++\\z"),
        text);
}

guint marks_above_directives(const Source *source, guint offset)
{
    static Pattern *slot;
    const Comment above = comment_above(source, offset, BOND_NEARBY);

    pattern_constant(&slot, "\\b(?:NOLINTNEXTLINE|cppcheck-suppress)\\b");
    for (int i = above.first + above.count - 1;
         i >= above.first && span_matches(source, comment_at(source, i), slot, NULL); i--)
        offset = comment_at(source, i).start;
    return offset;
}

char *marks_retry_line(const char *text)
{
    static Pattern *slot;
    Match match;

    pattern_constant(&slot, "(?<line>" RETRY_MARK ".*)");
    return text && pattern_find(slot, text, strlen(text), 0, &match) ? match_text(&match, "line") : NULL;
}

gboolean marks_note_narrowing(const char *text)
{
    static Pattern *slot;

    return pattern_in(pattern_constant(&slot, NARROWING_NOTE), text);
}

gboolean marks_note_narrowing_above(const Source *source, guint offset)
{
    g_autofree char *text = comment_text(source, comment_above(source, offset, BOND_NEARBY));

    return marks_note_narrowing(text);
}
