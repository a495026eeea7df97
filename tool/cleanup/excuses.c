/* Comments during a cleanup: the excuse goes, the description stays, and a doubt is left for the reviewer. */
#include "tool/cleanup/steps.h"
#include <math.h>
#include <string.h>

enum { LONGEST_ANNOTATION_DETAIL = 70 };

static gboolean is_label(const char *text)
{
    static Pattern *slot;

    return pattern_in(pattern_constant(&slot, "(?i)\\A\\S+(?: \\S+)?\\z|toleran|abs_err"), text);
}

static gboolean is_retry_mark(const char *text)
{
    static Pattern *slot;

    return pattern_in(pattern_constant(&slot, "\\A" RETRY_MARK), text);
}

/* Whether a sentence gives the tolerance that is being replaced, as a value or in percent. */
static gboolean states_figure(const char *text, double value)
{
    static Pattern *slot;
    Match match;

    pattern_constant(&slot, "(?<![\\w.])(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?(?<percent> ?%)?");
    for (guint at = 0; pattern_find(slot, text, strlen(text), at, &match); at = match_next(&match)) {
        const gboolean percent = match_span(&match, "percent").end > 0;
        const double figure = g_ascii_strtod(text + match.groups[0].start, NULL) / (percent ? 100 : 1);

        if (fabs(figure - value) <= 0.1 * value)
            return TRUE;
    }
    return FALSE;
}

static gboolean goes_when_removed(const Finding *finding, Bond bond, const Sentence *sentence)
{
    static Pattern *for_one_line;

    switch (sentence->role) {
    case ROLE_EXCUSE:
    case ROLE_LOG:
    case ROLE_ANNOTATION:
        return TRUE;
    case ROLE_CODE: /* a directive for one line goes with that line */
        return bond != BOND_NEARBY && !finding->value &&
               pattern_in(pattern_constant(&for_one_line, "\\A" LINE_DIRECTIVE), sentence->text);
    default:
        return bond == BOND_WHOLE || (bond == BOND_LABEL && is_label(sentence->text)) ||
               (sentence->role != ROLE_DESCRIPTION && is_label(sentence->text) &&
                states_figure(sentence->text, finding->number));
    }
}

static gboolean goes_when_tightened(const Finding *finding, const Sentence *sentence)
{
    return sentence->role == ROLE_LOG || sentence->role == ROLE_ANNOTATION ||
           (sentence->role != ROLE_DESCRIPTION && sentence->role != ROLE_CODE &&
            states_figure(sentence->text, finding->number));
}

/* Deletes pieces of text from a comment's lines, then lines and comments that have no text left. */
static void erase(Rewrite *rewrite, Comment comment, GHashTable *pieces)
{
    const Source *source = rewrite->source;
    int pending = NONE; /* the first of the empty lines since the last line with text */
    gboolean text_before = FALSE;
    gboolean cut = FALSE;

    for (int i = comment.first; i < comment.first + comment.count; i++) {
        g_autoptr(GArray) lines = comment_lines(source, i);
        gboolean has_text = FALSE;
        gboolean stays = FALSE;

        for (guint n = 0; n < lines->len; n++) {
            const Span line = g_array_index(lines, Span, n);
            gboolean line_stays = FALSE;

            for (guint at = line.start; at < line.end;) {
                const guint end = GPOINTER_TO_UINT(g_hash_table_lookup(pieces, GUINT_TO_POINTER(at)));

                if (end)
                    edits_delete(rewrite->edits, (Span){at, end});
                line_stays |= !end && !g_ascii_isspace(source->text[at]);
                at = end ? end : at + 1;
            }
            if (line.end > line.start && !line_stays && n > 0 &&
                source_line_end(source, line.end) < comment_at(source, i).end)
                edits_delete(rewrite->edits, (Span){source_line_start(source, line.start), line.end});
            has_text |= line.end > line.start;
            stays |= line_stays;
        }
        if (!has_text) {
            pending = pending == NONE ? i : pending;
        } else if (!stays) {
            rewrite_drop_comment(rewrite, i);
            cut = TRUE;
        } else {
            /* One empty line still separates the paragraphs that stay. */
            for (int empty = pending + text_before; cut && pending != NONE && empty < i; empty++)
                rewrite_drop_comment(rewrite, empty);
            pending = NONE;
            cut = FALSE;
            text_before = TRUE;
        }
    }
    for (int empty = pending; cut && empty != NONE && empty < comment.first + comment.count; empty++)
        rewrite_drop_comment(rewrite, empty);
}

typedef enum { SHARE_ALL_GO, SHARE_SOME_TIGHTEN, SHARE_SOME_STAY } Share;

static void clean_comment(Rewrite *rewrite, const Change *change, Comment comment, Share share)
{
    g_autoptr(GPtrArray) sentences = comment_sentences(rewrite->source, rewrite->rules, comment);
    g_autoptr(GHashTable) pieces = g_hash_table_new(NULL, NULL);
    const Finding *finding = change->finding;

    EACH (const Sentence, sentence, sentences) {
        gboolean goes =
            !comment.inherited && (sentence->role == ROLE_ANNOTATION ||
                                   (change->action == ACTION_REMOVE && comment_is_personal(sentence->text)));

        if (share == SHARE_ALL_GO)
            goes = goes_when_removed(finding, comment.bond, sentence);
        else if (share == SHARE_SOME_TIGHTEN)
            goes = goes_when_tightened(finding, sentence);
        goes |= !comment.inherited && is_retry_mark(sentence->text);
        for (guint i = 0; goes && i < sentence->pieces->len; i++) {
            const Span piece = g_array_index(sentence->pieces, Span, i);

            g_hash_table_insert(pieces, GUINT_TO_POINTER(piece.start), GUINT_TO_POINTER(piece.end));
        }
        if (!goes && share == SHARE_ALL_GO &&
            (sentence->role == ROLE_DOUBT || (sentence->role == ROLE_OTHER && comment.bond == BOND_LABEL))) {
            g_autofree char *note = g_strdup_printf("check this comment, which was kept: \"%s\"", sentence->text);

            strings_add(change->notes, note);
        }
    }
    if (g_hash_table_size(pieces))
        erase(rewrite, comment, pieces);
}

/* Brings an existing "Still fails on" up to date, and tells whether there was one. */
static gboolean refresh_annotation(Rewrite *rewrite, const Change *change, const char *line)
{
    static Pattern *slot;
    const Source *source = rewrite->source;
    const Site *site = change->finding->site;
    Match match;

    pattern_constant(&slot, "(?<own>\\A(?://|#) *)?" ANNOTATION_OPENING "(?<sdk>(?:[A-Za-z]+ ){0,3}v?\\d+(?:\\.\\d+)+)"
                            "(?<detail>: [^\\r\\n]*)?");
    for (guint n = 0; n < site->comments->len; n++) {
        const Comment comment = g_array_index(site->comments, Comment, n);

        for (int i = comment.first; !comment.inherited && i < comment.first + comment.count; i++) {
            const Span span = comment_at(source, i);

            if (!span_matches(source, span, slot, &match))
                continue;

            const Span sdk = {span.start + match_span(&match, "sdk").start, span.start + match_span(&match, "sdk").end};
            const gboolean whole_line = match_span(&match, "own").end && match.groups[0].end == span.end - span.start;
            if (!span_is(source, sdk, change->text) && rewrite_once(rewrite, TASK_COMMENT, i))
                edits_replace(rewrite->edits, (Span){sdk.start, whole_line ? span.end : sdk.end}, "%s",
                              whole_line ? line : change->text);
            return TRUE;
        }
    }
    return FALSE;
}

/* Nothing may come between a directive for the next line and that line. */
static guint above_directives(const Source *source, guint offset)
{
    static Pattern *slot;
    const Comment above = comment_above(source, offset, BOND_NEARBY);

    pattern_constant(&slot, "\\b(?:NOLINTNEXTLINE|cppcheck-suppress)\\b");
    for (int i = above.first + above.count - 1;
         i >= above.first && span_matches(source, comment_at(source, i), slot, NULL); i--)
        offset = comment_at(source, i).start;
    return offset;
}

static void annotate(Rewrite *rewrite, const Change *change)
{
    const Source *source = rewrite->source;
    const Site *site = change->finding->site;
    g_autofree char *detail = text_line(change->detail ? change->detail : "", LONGEST_ANNOTATION_DETAIL);
    g_autofree char *ascii = g_str_to_ascii(detail, "C");
    /* A backslash, or the trigraph for one, would pull the next line into the comment. */
    g_autofree char *line = g_strconcat(change->text, *ascii ? ": " : "", g_strdelimit(ascii, "\\?", ' '), NULL);
    const KindModule *kind = kind_of(change->finding);
    const guint start = above_directives(source, kind->annotated_at ? kind->annotated_at(site) : site->extent.start);

    if (refresh_annotation(rewrite, change, g_strchomp(line)))
        return;
    if (!source_starts_line(source, start) || !rewrite_once(rewrite, TASK_ANNOTATION, (int)start))
        return;

    g_autofree char *indent = span_text(source, (Span){source_line_start(source, start), start});
    edits_insert(rewrite->edits, source_line_start(source, start), "%s%s " ANNOTATION_OPENING "%s%s", indent,
                 site->comment_mark, line, source_newline(source, start));
}

static Share share_of(const Change *change)
{
    if (!change || change->action == ACTION_ANNOTATE)
        return SHARE_SOME_STAY;
    return change->action == ACTION_TIGHTEN ? SHARE_SOME_TIGHTEN : SHARE_ALL_GO;
}

void excuses_rewrite(Rewrite *rewrite)
{
    g_autoptr(GByteArray) shares = g_byte_array_new(); /* by a comment's first index */

    g_byte_array_set_size(shares, rewrite->source->comments->len + 1);
    memset(shares->data, SHARE_ALL_GO, shares->len);
    EACH (const Finding, finding, rewrite->findings) {
        for (guint i = 0; i < finding->site->comments->len; i++) {
            guint8 *share = &shares->data[g_array_index(finding->site->comments, Comment, i).first];

            *share = MAX(*share, (guint8)share_of(g_hash_table_lookup(rewrite->changes, finding)));
        }
    }
    EACH (const Finding, finding, rewrite->findings) {
        const Change *change = g_hash_table_lookup(rewrite->changes, finding);

        if (change && change->action == ACTION_ANNOTATE)
            annotate(rewrite, change);
        for (guint i = 0; share_of(change) != SHARE_SOME_STAY && i < finding->site->comments->len; i++) {
            const Comment comment = g_array_index(finding->site->comments, Comment, i);

            clean_comment(rewrite, change, comment, (Share)shares->data[comment.first]);
        }
    }
}
