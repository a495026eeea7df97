/* The marks that unskip reads and writes in comments, and those that steer other tools. */
#include "tool/comments/sentences.h"

gboolean marks_fill_text(const char *text)
{
    return pattern_in(
        PATTERN("\\A(?:(?:" KEEP_MARK "|" RETRY_MARK "|" ON_MARK "|" ANNOTATION_OPENING ")[^\\n]*+\\n?)++\\z"), text);
}

guint marks_above_directives(const Source *source, guint offset)
{
    const Comment above = comment_above(source, offset, BOND_NEARBY);

    for (int i = above.first + above.count - 1;
         i >= above.first &&
         span_matches(source, comment_at(source, i), PATTERN("\\b(?:NOLINTNEXTLINE|cppcheck-suppress)\\b"), NULL);
         i--)
        offset = comment_at(source, i).start;
    return offset;
}

char *marks_retry_line(const char *text)
{
    return pattern_capture(PATTERN("(" RETRY_MARK ".*)"), text);
}

gboolean marks_note_narrowing(const char *text)
{
    return pattern_in(PATTERN(NARROWING_NOTE), text);
}

gboolean marks_note_narrowing_above(const Source *source, guint offset)
{
    g_autofree char *text = comment_text(source, comment_above(source, offset, BOND_NEARBY));

    return marks_note_narrowing(text);
}
