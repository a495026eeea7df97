#include "tool/syntax/patch/hunks.h"

#include <string.h>

static guint next_line(const char *text, guint length, guint at)
{
    const char *end = memchr(text + at, '\n', length - at);

    return end ? (guint)(end - text) + 1 : length;
}

static guint number_of(const Match *match, const char *group)
{
    g_autofree char *digits = match_text(match, group);

    return digits ? (guint)g_ascii_strtoull(digits, NULL, 10) : 1;
}

/* Editors and mailers strip the space from an empty line of context. */
static char mark_at(const char *text, guint at)
{
    return text[at] == '\n' || text[at] == '\r' ? ' ' : text[at];
}

/* FALSE if the lines do not add up to the header's counts. */
static gboolean read_body(const char *text, guint length, Hunk *hunk, guint *line)
{
    guint olds = hunk->old_count;
    guint news = hunk->new_count;
    guint at = hunk->body.start;

    for (; at < length && (olds || news || text[at] == '\\'); at = next_line(text, length, at), ++*line) {
        const char mark = mark_at(text, at);

        if (!mark || !strchr(" +-\\", mark) || (!olds && strchr(" -", mark)) || (!news && strchr(" +", mark)))
            return FALSE;
        olds -= mark == ' ' || mark == '-';
        news -= mark == ' ' || mark == '+';
    }
    hunk->body.end = at;
    return !olds && !news;
}

GArray *hunks_read(const char *text, guint length)
{
    const Pattern *header =
        PATTERN("\\G@@ -(?<old>\\d{1,9})(?:,(?<olds>\\d{1,9}))? \\+(?<new>\\d{1,9})(?:,(?<news>\\d{1,9}))? @@"
                "(?<heading>[^\\n]*\\n)");
    const Pattern *opening = PATTERN("\\G(?:(?<first>diff |Index: )|--- [^\\n]*\\n\\+\\+\\+ (?<file>[^\\t\\r\\n]*))");
    GArray *hunks = g_array_new(FALSE, FALSE, sizeof(Hunk));
    Hunk hunk = {0};
    gboolean in_section = FALSE;
    Match match;

    for (guint at = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0, line = 1; at < length;) {
        if (pattern_find(header, text, length, at, &match)) {
            hunk.section = in_section ? (Span){hunk.section.start, at} : (Span){at, at};
            hunk.header = match.groups[0];
            hunk.heading = match_span(&match, "heading");
            hunk.body.start = hunk.header.end;
            hunk.line = line++;
            hunk.old_start = number_of(&match, "old");
            hunk.old_count = number_of(&match, "olds");
            hunk.new_start = number_of(&match, "new");
            hunk.new_count = number_of(&match, "news");
            in_section = FALSE;
            if (!read_body(text, length, &hunk, &line))
                return g_array_set_size(hunks, 0);
            g_array_append_val(hunks, hunk);
            at = hunk.body.end;
            continue;
        }
        if (pattern_find(opening, text, length, at, &match)) {
            const gboolean names_file = match_span(&match, "file").end > 0;

            hunk.section.start =
                in_section && (names_file || text[hunk.section.start] == 'I') ? hunk.section.start : at;
            hunk.file = names_file ? match_span(&match, "file") : hunk.file;
            in_section = TRUE;
        }
        at = next_line(text, length, at);
        line++;
    }
    return hunks;
}

GString *hunk_side(const char *text, const Hunk *hunk, char mark, GArray *lines)
{
    GString *side = g_string_new(NULL);
    gboolean took = FALSE;

    for (guint at = hunk->body.start, line = hunk->line + 1; at < hunk->body.end; line++) {
        const guint end = next_line(text, hunk->body.end, at);
        const guint start = at + (mark_at(text, at) == text[at]);
        const guint marked = text[at] == mark ? line : 0;

        if (text[at] == '\\' && took)
            g_string_truncate(side, side->len - 1);
        took = marked || mark_at(text, at) == ' ';
        if (took)
            g_string_append_len(side, text + start, end - start);
        if (took && lines)
            g_array_append_val(lines, marked);
        at = end;
    }
    return side;
}
