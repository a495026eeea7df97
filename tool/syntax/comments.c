#include "tool/syntax/comments.h"

#include "tool/base/limits.h"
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

GArray *comment_lines(const Source *source, int index)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Span));
    const char *text = source->text;
    Span whole = comment_at(source, index);
    const gboolean block = text[whole.start] == '/' && text[whole.start + 1] == '*';

    if (block && whole.end - whole.start >= 4) {
        whole.start += 2;
        whole.end -= 2;
    }
    for (guint at = whole.start; at < whole.end; at = source_next_line(source, at)) {
        Span line = {at, MIN(whole.end, MAX(at, source_line_end(source, at)))};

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
    return lines;
}

static GArray *all_lines(const Source *source, Comment comment)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Span));

    for (int i = comment.first; i < comment.first + comment.count && all->len < LIMIT_COMMENT_LINES; i++) {
        g_autoptr(GArray) lines = comment_lines(source, i);

        g_array_append_vals(all, lines->data, MIN(lines->len, LIMIT_COMMENT_LINES));
    }
    return all;
}

char *comment_text(const Source *source, Comment comment)
{
    g_autoptr(GArray) lines = all_lines(source, comment);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < lines->len; i++) {
        const Span line = g_array_index(lines, Span, i);

        g_string_append_len(g_string_append(text, i ? "\n" : ""), source->text + line.start, line.end - line.start);
    }
    return g_strstrip(text_plain_spaces(text->str, text->len));
}

static void sentence_free(gpointer data)
{
    Sentence *sentence = data;

    g_free(sentence->text);
    g_array_unref(sentence->pieces);
    g_free(sentence);
}

static Sentence *extend(GPtrArray *sentences, Sentence *sentence, const Source *source, Span piece)
{
    g_autofree char *words = text_plain_spaces(source->text + piece.start, piece.end - piece.start);

    if (!sentence) {
        sentence = g_new0(Sentence, 1);
        sentence->role = ROLE_OTHER;
        sentence->pieces = g_array_new(FALSE, FALSE, sizeof(Span));
        g_ptr_array_add(sentences, sentence);
    }

    g_autofree char *before = sentence->text;
    sentence->text = g_strconcat(before ? before : "", before ? " " : "", words, NULL);
    g_array_append_val(sentence->pieces, piece);
    return sentence;
}

/* Comments often leave out the full stop, so a line goes on only if it or the one before it shows that it does. */
static gboolean continues(const Rules *rules, const Sentence *open, const char *line)
{
    static Pattern *dangling;
    static Pattern *ended;
    Match excuse;

    if (pattern_in(pattern_constant(&dangling, "(?i)(?:[,(]|\\b(?:the|an?|of|with|on|in|to|and|or|because|since|when|"
                                               "for|from|by|is|are|that|after|but|than|under))$"),
                   open->text))
        return TRUE;
    if (pattern_in(pattern_constant(&ended, "[.!?:]$"), open->text) || g_ascii_isupper(*line))
        return FALSE;
    /* "Test the bias" and then "fails on v2.17" are two thoughts. */
    return !pattern_find(rules->words[WORDS_EXCUSE], line, strlen(line), 0, &excuse) || excuse.groups[0].start > 0 ||
           !rules_say(rules, WORDS_DESCRIPTION, open->text);
}

/* Takes a directive off the front or the end of a line, as a sentence of its own. */
static gboolean split_directive(GPtrArray *sentences, const Source *source, Span *line)
{
    static Pattern *slot;
    Match match;

    pattern_constant(&slot,
                     "\\A(?:" RANGE_DIRECTIVE "|" LINE_DIRECTIVE ")|(?:" RANGE_DIRECTIVE "|" LINE_DIRECTIVE ")\\z");
    if (!span_matches(source, *line, slot, &match))
        return FALSE;

    const Span directive = {line->start + match.groups[0].start, line->start + match.groups[0].end};
    extend(sentences, NULL, source, directive)->role = ROLE_CODE;
    *line = directive.start == line->start ? (Span){directive.end, line->end} : (Span){line->start, directive.start};
    while (line->start < line->end && source->text[line->start] == ' ')
        line->start++;
    while (line->start < line->end && source->text[line->end - 1] == ' ')
        line->end--;
    return TRUE;
}

static GPtrArray *split_sentences(const Source *source, const Rules *rules, Comment comment)
{
    static Pattern *stop;
    static Pattern *code;
    g_autoptr(GArray) lines = all_lines(source, comment);
    GPtrArray *sentences = g_ptr_array_new_with_free_func(sentence_free);
    Sentence *open = NULL;

    pattern_constant(&stop, "(?<!e\\.g|i\\.e|vs|\\.)[.!?]\\K +(?=[A-Z])");
    pattern_constant(&code, "^(?:[\\w:<>.-]+ ?\\(.*\\)[;,]|\\{.*\\},?|\".*\",)(?:\\s*(?://|#).*)?$|\\\\$|^" RETRY_MARK);
    for (guint i = 0; i < lines->len; i++) {
        Span rest = g_array_index(lines, Span, i);
        open = split_directive(sentences, source, &rest) ? NULL : open;

        g_autofree char *line = span_text(source, rest);
        const gboolean annotation = g_str_has_prefix(line, ANNOTATION_OPENING);
        Match gap;

        if (annotation || pattern_in(code, line)) {
            extend(sentences, NULL, source, rest)->role = annotation ? ROLE_ANNOTATION : ROLE_CODE;
            *line = '\0';
        }
        if (!*line || (open && !continues(rules, open, line)))
            open = NULL;
        if (!*line)
            continue;
        for (; pattern_find(stop, source->text, rest.end, rest.start, &gap); rest.start = gap.groups[0].end) {
            extend(sentences, open, source, (Span){rest.start, gap.groups[0].start});
            open = NULL;
        }
        open = extend(sentences, open, source, rest);
    }
    return sentences;
}

GPtrArray *comment_sentences(const Source *source, const Rules *rules, Comment comment)
{
    GPtrArray *sentences = split_sentences(source, rules, comment);
    gboolean excused = FALSE;
    gboolean pasting = FALSE; /* after a line such as "Verbose logs:" */

    EACH (Sentence, sentence, sentences) {
        const gboolean versioned = pattern_in(rules->sdk_version, sentence->text);
        const gboolean excusing = rules_say(rules, WORDS_EXCUSE, sentence->text);

        if (sentence->role != ROLE_OTHER) {
            excused |= sentence->role == ROLE_ANNOTATION;
            continue;
        }
        if (rules_say(rules, WORDS_DESCRIPTION, sentence->text))
            sentence->role = versioned ? ROLE_DOUBT : ROLE_DESCRIPTION;
        else if (excusing)
            sentence->role = ROLE_EXCUSE;
        else if (excused && (pasting || rules_say(rules, WORDS_LOG, sentence->text)))
            sentence->role = ROLE_LOG;
        else if (excused || versioned)
            sentence->role = ROLE_DOUBT;

        const gboolean belongs = sentence->role == ROLE_EXCUSE || sentence->role == ROLE_LOG;
        excused = belongs || sentence->role == ROLE_DOUBT;
        pasting = belongs && (pasting || g_str_has_suffix(sentence->text, ":"));
    }
    return sentences;
}

gboolean comment_has_excuse(const Source *source, const Rules *rules, Comment comment)
{
    g_autoptr(GPtrArray) sentences = comment_sentences(source, rules, comment);

    EACH (const Sentence, sentence, sentences)
        if (sentence->role == ROLE_EXCUSE || sentence->role == ROLE_ANNOTATION)
            return TRUE;
    return FALSE;
}

guint comment_group_size(const char *text)
{
    static const char *const numbers[] = {"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"};
    static Pattern *slot;
    Match match;

    pattern_constant(&slot, "(?i)\\b(?:next|following|these) (?<size>\\d{1,3}|two|three|four|five|six|seven|eight|nine|"
                            "ten)\\b(?![.%-])|\\b(?:next|following|these)(?! (?:next|following) \\w+ "
                            "(?:tests|cases|models))(?: \\w+){0,2} (?:tests|cases|models)\\b|"
                            "\\b(?:tests|cases|models) below\\b");
    if (!pattern_find(slot, text, strlen(text), 0, &match))
        return 0;

    g_autofree char *size = match_text(&match, "size");
    for (guint i = 0; size && i < G_N_ELEMENTS(numbers); i++)
        if (g_ascii_strcasecmp(size, numbers[i]) == 0)
            return i + 2;
    return size ? (guint)g_ascii_strtoull(size, NULL, 10) : G_MAXUINT;
}

gboolean comment_is_personal(const char *text)
{
    static Pattern *slot;

    return pattern_in(
        pattern_constant(&slot, "\\A(?:(?:" KEEP_MARK "|" RETRY_MARK "|" ANNOTATION_OPENING ")[^\\n]*+\\n?)++\\z"),
        text);
}
