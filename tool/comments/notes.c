/* The note above a workaround that `quarantine` has added:
 *
 *     // unskip: fails since QNN SDK 2.41.0 on phone, board; needs 0.0052, raised from 0.004f to 0.0055f; see AB-12:
 *     // "off by 0.52% of the output range"
 *
 * It has a fixed grammar, and ends with its closing quote, so it is read the same however a formatter breaks its lines.
 */
#include "tool/comments/comments.h"
#include "tool/comments/safe_text.h"
#include "tool/comments/sentences.h"
#include <string.h>

enum { WIDTH = 116, LONGEST_FAILURE = 108, FAILURE_HEAD = 45, MOST_LINES = 12 };

#define GRAMMAR                                                                                                        \
    "\\A" NOTE_OPENING "(?: (?:with|since) [^;:\"]*?(?<version>\\d+(?:\\.\\d+)*))?(?: on (?<targets>[^;:\"]+))?"       \
    "(?<flaky>; in \\d+ of \\d+ runs)?(?<skipped>; skipped)?"                                                          \
    "(?:; (?:needs \\S+, )?raised from (?<from>[\\w.'+-]+) to (?<to>[\\w.'+-]+)"                                       \
    "(?: \\(occurrence (?<occurrence>\\d{1,4})\\))?"                                                                   \
    "(?:; (?<written>\\d+) default arguments? written out)?)?(?:; see [^\"]*?)?: \"[^\"]*\"\\z"

guint note_occurrence(const Source *source, int token, double value)
{
    guint occurrence = 1;

    for (int i = syntax_statement_first(source, token); i < token; i++) {
        g_autofree char *text = tokens_text(source, i, i);

        occurrence += literal_value(text) == value;
    }
    return occurrence;
}

/* Writing. */

/* One line, without the characters that would end its part of the note. */
static const char *part_of(const Source *source, const char *text, const char *endings, glong limit)
{
    g_autofree char *line = text_line(text, limit);
    g_autofree char *safe = safe_text_for(source, line);

    return intern(g_strdelimit(g_strdelimit(safe, "\"", '\''), endings, '-'));
}

static char *heading_of(const Source *source, const Note *note)
{
    GString *text = g_string_new(NOTE_OPENING);

    if (note->sdk)
        g_string_append_printf(text, " %s %s", note->since ? "since" : "with", part_of(source, note->sdk, ";:", WIDTH));
    if (note->targets)
        g_string_append_printf(text, " on %s", part_of(source, note->targets, ";:", G_MAXINT));
    if (note->runs)
        g_string_append_printf(text, "; in %u of %u runs", note->failures, note->runs);
    if (note->skipped)
        g_string_append(text, "; skipped");
    if (note->raised_from)
        g_string_append_printf(text, "; %sraised from %s to %s", note->need ? interned("needs %s, ", note->need) : "",
                               note->raised_from, note->raised_to);
    if (note->occurrence > 1)
        g_string_append_printf(text, " (occurrence %u)", note->occurrence);
    if (note->written_out)
        g_string_append_printf(text, "; %u default argument%s written out", note->written_out,
                               plural(note->written_out));
    if (note->ticket)
        g_string_append_printf(text, "; see %s", part_of(source, note->ticket, "", G_MAXINT));
    return g_string_free(g_string_append_c(text, ':'), FALSE);
}

/* A backend's message says what failed first, and why last. */
static const char *both_ends_of(const char *failure)
{
    g_autofree char *line = text_line(failure, G_MAXINT);
    const glong length = g_utf8_strlen(line, -1);
    const glong tail = LONGEST_FAILURE - FAILURE_HEAD - (glong)strlen("...");

    return length <= LONGEST_FAILURE ? failure
                                     : interned("%.*s...%s", (int)(g_utf8_offset_to_pointer(line, FAILURE_HEAD) - line),
                                                line, g_utf8_offset_to_pointer(line, length - tail));
}

const char *note_lines(const Source *source, const Note *note, const char *indent)
{
    g_autofree char *heading = heading_of(source, note);
    g_auto(GStrv) words = g_strsplit(heading, " ", -1);
    g_autoptr(GString) lines = g_string_new(interned("%s//", indent));
    gsize line_start = 0;

    for (char **word = words; *word; word++) {
        if (word - words > 1 && lines->len - line_start + strlen(*word) >= WIDTH) {
            line_start = lines->len + 1;
            g_string_append_printf(lines, "\n%s//", indent);
        }
        g_string_append_printf(lines, " %s", *word);
    }

    /* Nothing in it may be taken for a mark, or steer another tool. */
    g_autofree char *failure =
        pattern_replace(PATTERN("(?i)\\b(unskip|clang|NO|LCOV|cppcheck)(:|-format|LINT|SONAR|_EXCL|-suppress)"),
                        part_of(source, both_ends_of(note->failure), "", LONGEST_FAILURE), "${1}~${2}");
    return interned("%s\n%s// \"%s\"\n", lines->str, indent, failure ? failure : "");
}

/* Reading. */

typedef struct {
    Comment comment; /* none if there is no note */
    const char *text;
    Match match;
} FoundNote;

static FoundNote note_at(const Source *source, int first)
{
    FoundNote note = {.comment = {.first = first, .bond = BOND_WHOLE}};

    if ((guint)first >= source->comments->len ||
        !span_matches(source, comment_at(source, first), PATTERN("\\A// *" NOTE_OPENING), NULL))
        return note;

    const Comment block = comment_block(source, first, (int)MIN(source->comments->len, (guint)first + MOST_LINES));
    for (note.comment.count = 1; note.comment.count <= block.count; note.comment.count++) {
        g_autofree char *lines = comment_text(source, note.comment);

        note.text = intern(g_strdelimit(lines, "\n", ' '));
        if (pattern_find(PATTERN(GRAMMAR), note.text, strlen(note.text), 0, &note.match))
            return note;
    }
    note.comment.count = 0;
    return note;
}

static gboolean says(const FoundNote *note, const char *group)
{
    return match_span(&note->match, group).end > 0;
}

static int token_below(const Source *source, const FoundNote *note)
{
    return source_token_after(source, comment_at(source, note->comment.first + note->comment.count - 1).end);
}

static guint line_of(const Source *source, int token)
{
    return source_line(source, token_at(source, token)->span.start);
}

/* Where a test stands on one line, the note is above all of it. */
static Range skip_below(const Source *source, const FoundNote *note)
{
    const int next = token_below(source, note);
    const Test *test = outline_test_of(source, next);
    const int first = test && next <= test->body ? test->body + 1 : next;

    if (!test || test->body == NONE || token_at(source, first)->parent != test->body ||
        line_of(source, first) != line_of(source, next))
        return (Range){NONE, NONE};

    const Range statement = {first, syntax_statement_last(source, first)};
    for (int i = statement.first; i <= statement.last; i++)
        if (span_matches(source, token_at(source, i)->span, PATTERN("\\Areturn\\z|\\A\\w*(?i:skip)\\w*\\z"), NULL))
            return statement;
    return (Range){NONE, NONE};
}

Range note_skip_at(const Source *source, guint offset)
{
    const FoundNote note = note_at(source, source_comment_after(source, offset));

    return note.comment.count && says(&note, "skipped") ? skip_below(source, &note) : (Range){NONE, NONE};
}

/* Of several tolerances in the statement below, it is the one with the note's value. */
static Finding *owner_of(const Source *source, const FoundNote *note, const GPtrArray *findings)
{
    const int next = says(note, "skipped") ? skip_below(source, note).first : token_below(source, note);
    g_autofree char *value = match_text(&note->match, "to");
    g_autofree char *occurrence = match_text(&note->match, "occurrence");
    Finding *owner = NULL;

    EACH (Finding, finding, findings) {
        const Site *site = finding->site;

        if (finding->noted || !value != !finding->value || next == NONE)
            continue;
        if (!value && site->range.first <= next && next <= site->range.last)
            return finding;
        if (!value || line_of(source, syntax_statement_first(source, site->anchor)) != line_of(source, next))
            continue;
        if (finding->number == literal_value(value) &&
            (!occurrence || note_occurrence(source, site->anchor, finding->number) >= literal_value(occurrence)))
            return finding;
        owner = owner ? owner : finding;
    }
    return owner;
}

static void give(Finding *finding, const FoundNote *note)
{
    g_autofree char *targets = match_text(&note->match, "targets");
    g_autofree char *written = match_text(&note->match, "written");
    g_auto(GStrv) names = g_strsplit(targets ? targets : "", ", ", -1);

    finding->site->note = note->comment;
    finding->noted = finding->excused = TRUE;
    finding->is_design = FALSE;
    finding->says_flaky |= says(note, "flaky");
    finding->sdk_version = match_text(&note->match, "version");
    finding->raised_from = match_text(&note->match, "from");
    finding->written_out = written ? (guint)g_ascii_strtoull(written, NULL, 10) : 0;
    g_free(finding->hold);
    finding->hold = g_strdup(finding->rule->hold);
    for (char **name = names; *name; name++)
        strings_add(finding->platforms, *name);
}

static void cut_out(GArray *comments, Comment note)
{
    for (guint i = comments->len; i-- > 0;) {
        const Comment whole = g_array_index(comments, Comment, i);
        const int end = whole.first + whole.count;
        const int after = note.first + note.count;

        if (whole.first >= after || end <= note.first)
            continue;
        g_array_remove_index(comments, i);
        if (end > after)
            g_array_insert_vals(comments, i, &(Comment){after, end - after, whole.bond, whole.inherited}, 1);
        if (whole.first < note.first)
            g_array_insert_vals(comments, i,
                                &(Comment){whole.first, note.first - whole.first, whole.bond, whole.inherited}, 1);
    }
}

void notes_attach(const Source *source, const GPtrArray *findings)
{
    if (!findings->len || !memmem(source->text, source->length, NOTE_OPENING, strlen(NOTE_OPENING)))
        return;
    for (int i = 0; i < (int)source->comments->len; i++) {
        const FoundNote note = note_at(source, i);
        Finding *owner = note.comment.count ? owner_of(source, &note, findings) : NULL;

        if (owner)
            give(owner, &note);
        EACH (const Finding, finding, findings)
            if (note.comment.count)
                cut_out(finding->site->comments, note.comment);
    }
}
