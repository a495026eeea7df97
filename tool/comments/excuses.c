/* Comments during a cleanup: the excuse goes, the description stays, and a doubt is left for the reviewer. */
#include "tool/comments/sentences.h"
#include "tool/model/narrowing.h"
#include "tool/syntax/conditions.h"
#include <math.h>
#include <string.h>

enum { LONGEST_QUOTE = 200 };

static gboolean is_label(const char *text)
{
    return pattern_in(PATTERN("(?i)\\A\\S+(?: \\S+)?\\z|toleran|abs_err"), text);
}

static gboolean is_retry_mark(const char *text)
{
    return pattern_in(PATTERN("\\A" RETRY_MARK), text);
}

/* Whether a sentence gives the tolerance that is being replaced, as a value or in percent. */
static gboolean states_figure(const char *text, double value)
{
    const Pattern *pattern = PATTERN("(?<![\\w.])(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?(?<percent> ?%)?");
    Match match;

    for (guint at = 0; pattern_find(pattern, text, strlen(text), at, &match); at = match_next(&match)) {
        const gboolean percent = match_span(&match, "percent").end > 0;
        const double figure = g_ascii_strtod(text + match.groups[0].start, NULL) / (percent ? 100 : 1);

        if (fabs(figure - value) <= 0.1 * value)
            return TRUE;
    }
    return FALSE;
}

static gboolean goes_when_removed(const Finding *finding, Comment comment, const Sentence *sentence)
{
    const Pattern *for_one_line = PATTERN("\\A" LINE_DIRECTIVE);
    const Source *source = finding->site->source;
    const Bond bond = comment.bond;
    /* After a value on a line of its own, it would come to stand by another one. */
    const gboolean trails = bond == BOND_LABEL && !source_starts_line(source, comment_at(source, comment.first).start);

    switch (sentence->role) {
    case ROLE_EXCUSE:
    case ROLE_LOG:
    case ROLE_ANNOTATION:
        return TRUE;
    case ROLE_CODE: /* a directive for one line goes with that line */
        return bond != BOND_NEARBY && !finding->value && pattern_in(for_one_line, sentence->text);
    default:
        return bond == BOND_WHOLE || (bond == BOND_LABEL && is_label(sentence->text)) ||
               (sentence->role != ROLE_DESCRIPTION &&
                (trails || (is_label(sentence->text) && states_figure(sentence->text, finding->number))));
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
    gboolean banner = FALSE; /* it opens with an empty line, so it closes with one */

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
            banner |= i == comment.first;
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
    for (int empty = pending + (banner && text_before); cut && pending != NONE && empty < comment.first + comment.count;
         empty++)
        rewrite_drop_comment(rewrite, empty);
}

#define KEPT_NOTE "check this comment, which was kept"

static void add_note(const SiteEdit *edit, const char *what, const char *text)
{
    g_autofree char *line = text_line(text, LONGEST_QUOTE);
    g_autofree char *note = g_strdup_printf("%s: \"%s\"", what, line);

    strings_add(edit->notes, note);
}

static gboolean is_doubtful(const Rules *rules, Comment comment, const Sentence *sentence)
{
    const Pattern *task = PATTERN("\\b(?:TODO|FIXME)\\b");

    return sentence->role == ROLE_DOUBT ||
           (sentence->role == ROLE_OTHER &&
            (comment.bond == BOND_LABEL || wording_states_failure(rules, sentence->text) ||
             pattern_in(task, sentence->text)));
}

/* A directive at either end of a line is a sentence of its own. One among the words cannot be parted from them. */
static gboolean holds_directive(const Sentence *sentence)
{
    return sentence->role != ROLE_CODE && sentence->role != ROLE_ANNOTATION &&
           pattern_in(PATTERN("\\b" LINE_DIRECTIVE "|\\b" RANGE_DIRECTIVE), sentence->text);
}

/* "Too slow on Windows", over a test that an #ifndef _WIN32 encloses, explains that line, and the line stays. */
static gboolean explains_guard(const Rules *rules, const Site *site, const Sentence *sentence)
{
    if (sentence->role != ROLE_EXCUSE || site->branch == NONE || !site->test || site->test->end == NONE ||
        token_at(site->source, site->test->end)->branch != site->branch)
        return FALSE;

    g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));
    g_autoptr(GPtrArray) excluded = strings_new();
    g_autoptr(GPtrArray) places = strings_new();

    conditions_split(site->source, site->branch, disjuncts, names);
    EACH_IN (const ConditionName, name, names) {
        g_autofree char *macro = g_strdup(name->name);

        if (name->negated && rules_say(rules, WORDS_PLATFORM_MACRO, macro))
            wording_add_platforms(rules, g_strdelimit(macro, "_", ' '), excluded);
    }
    wording_add_places(rules, sentence->text, TRUE, places);
    EACH (const char, place, places)
        if (strings_contain(excluded, place))
            return TRUE;
    return FALSE;
}

/* "When this is fixed, enable Other.Test too" */
static gboolean asks_for_more(const char *text)
{
    return pattern_in(PATTERN("\\b(?i:enable) (?:also )?[A-Z][\\w/]*\\.[A-Z]|\\b(?i:also (?:re-?)?enable)\\b"), text);
}

gboolean excuses_refuted(const Rules *rules, const SiteEdit *edit, const char *sentence)
{
    g_auto(GStrv) true_places = g_strsplit(narrowing_from_text(edit->detail).places, ",", -1);
    g_autoptr(GPtrArray) places = strings_new();

    wording_add_places(rules, sentence, TRUE, places);
    EACH (const char, place, places)
        if (!g_strv_contains((const char *const *)true_places, place) &&
            strings_contain(edit->finding->platforms, place))
            return TRUE;
    return FALSE;
}

typedef enum { SHARE_ALL_GO, SHARE_SOME_TIGHTEN, SHARE_NARROWED, SHARE_SOME_STAY } Share;

static void clean_comment(Rewrite *rewrite, const SiteEdit *edit, Comment comment, Share share)
{
    g_autoptr(GPtrArray) sentences = comment_sentences(rewrite->source, rewrite->rules, comment);
    g_autoptr(GHashTable) pieces = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) kept = g_string_new(NULL);
    const Finding *finding = edit->finding;

    EACH (const Sentence, sentence, sentences) {
        gboolean goes = !comment.inherited && (sentence->role == ROLE_ANNOTATION ||
                                               (edit->action == ACTION_REMOVE && marks_fill_text(sentence->text)));

        if (share == SHARE_ALL_GO)
            goes = goes_when_removed(finding, comment, sentence);
        else if (share == SHARE_SOME_TIGHTEN)
            goes = goes_when_tightened(finding, sentence);
        else if (share == SHARE_NARROWED)
            goes |= (sentence->role == ROLE_EXCUSE || sentence->role == ROLE_DOUBT) &&
                    excuses_refuted(rewrite->rules, edit, sentence->text);
        goes |= !comment.inherited && is_retry_mark(sentence->text);
        goes |= share == SHARE_ALL_GO && pattern_in(PATTERN("\\A" ON_MARK), sentence->text);

        const gboolean spared = goes && comment.bond != BOND_WHOLE &&
                                (holds_directive(sentence) || explains_guard(rewrite->rules, finding->site, sentence));
        goes &= !spared;
        for (guint i = 0; goes && i < sentence->pieces->len; i++) {
            const Span piece = g_array_index(sentence->pieces, Span, i);

            g_hash_table_insert(pieces, GUINT_TO_POINTER(piece.start), GUINT_TO_POINTER(piece.end));
        }
        if (share != SHARE_ALL_GO)
            continue;
        if (spared || (!goes && is_doubtful(rewrite->rules, comment, sentence)))
            g_string_append_printf(kept, "%s%s", kept->len ? " " : "", sentence->text);
        if (goes && asks_for_more(sentence->text))
            add_note(edit, "this comment went, and asks for more", sentence->text);
    }
    if (kept->len)
        add_note(edit, KEPT_NOTE, kept->str);
    if (g_hash_table_size(pieces))
        erase(rewrite, comment, pieces);
}

static Share share_of(const SiteEdit *edit)
{
    if (!edit || edit->action == ACTION_ANNOTATE || edit->finding->noted)
        return SHARE_SOME_STAY;
    if (edit->action == ACTION_NARROW)
        return SHARE_NARROWED;
    return edit->action == ACTION_TIGHTEN ? SHARE_SOME_TIGHTEN : SHARE_ALL_GO;
}

static gboolean has_own_excuse(const Rewrite *rewrite, const Finding *finding)
{
    const GArray *comments = finding->site->comments;

    for (guint i = 0; i < comments->len; i++)
        if (comment_has_excuse(rewrite->source, rewrite->rules, g_array_index(comments, Comment, i)))
            return TRUE;
    return FALSE;
}

/* A heading goes with the last workaround under it that has no excuse of its own, if it says that tests are off and
 * nothing more. Any other that states a failure is pointed out. `first` and `end` index the findings under it. */
static void clean_heading(Rewrite *rewrite, Comment heading, guint first, guint end)
{
    const Pattern *switched_off = PATTERN("(?i)\\b(?:disabl(?:ed?|ing)|skip(?:ped|ping)|re-?enable)\\b");
    const Pattern *more_than_that = PATTERN("(?im)\\b(?:if|unless|file|some)\\b|[{};]$|\\b" TEST_OPENING);
    g_autofree char *text = comment_text(rewrite->source, heading);
    const SiteEdit *removal = NULL;
    gboolean relied_on = FALSE;

    if (!comment_has_excuse(rewrite->source, rewrite->rules, heading))
        return;
    for (guint i = first; i < end; i++) {
        const Finding *finding = rewrite->findings->pdata[i];
        const gboolean relies = !finding->value && !has_own_excuse(rewrite, finding);

        if (finding->noted)
            continue;

        if (relies && !rewrite_removes(rewrite, finding))
            return;
        if (!removal && !finding->value && rewrite_removes(rewrite, finding))
            removal = g_hash_table_lookup(rewrite->site_edits, finding);
        relied_on |= relies;
    }

    const Test *test = removal ? removal->finding->site->test : NULL;
    const int next = source_token_after(rewrite->source, comment_at(rewrite->source, heading.first).start);
    if (!test || (test->macro != next && !wording_group_size(text)))
        return;
    if (relied_on && pattern_in(switched_off, text) && !pattern_in(more_than_that, text))
        clean_comment(rewrite, removal, heading, SHARE_ALL_GO);
    else
        add_note(removal, KEPT_NOTE, text);
}

static void clean_headings(Rewrite *rewrite)
{
    const Source *source = rewrite->source;
    const GPtrArray *findings = rewrite->findings;
    Comment heading = comment_next_apart(source, 0);

    for (guint end = 0; heading.count;) {
        const Comment next = comment_next_apart(source, heading.first + heading.count);
        guint first = end;

        for (; end < findings->len; end++) {
            const guint offset = ((const Finding *)findings->pdata[end])->site->span.start;

            if (next.count && offset > comment_at(source, next.first).start)
                break;
            first += offset < comment_at(source, heading.first).start;
        }
        if (first < end)
            clean_heading(rewrite, heading, first, end);
        heading = next;
    }
}

/* All other comments were there before the note, but for the lines that unskip has added since. */
static void clean_note(Rewrite *rewrite, const SiteEdit *edit)
{
    const Finding *finding = edit->finding;

    if (edit->action != ACTION_REMOVE && !(edit->action == ACTION_TIGHTEN && finding->raised_from &&
                                           literal_value(edit->text) <= literal_value(finding->raised_from)))
        return;
    for (int i = 0; i < finding->site->note.count; i++)
        rewrite_drop_comment(rewrite, finding->site->note.first + i);
    EACH_IN (const Comment, comment, finding->site->comments)
        clean_comment(rewrite, edit, *comment, SHARE_SOME_STAY);
}

void excuses_rewrite(Rewrite *rewrite)
{
    g_autoptr(GByteArray) shares = g_byte_array_new(); /* by a comment's first index */

    g_byte_array_set_size(shares, rewrite->source->comments->len + 1);
    memset(shares->data, SHARE_ALL_GO, shares->len);
    EACH (const Finding, finding, rewrite->findings) {
        for (guint i = 0; i < finding->site->comments->len; i++) {
            guint8 *share = &shares->data[g_array_index(finding->site->comments, Comment, i).first];

            *share = MAX(*share, (guint8)share_of(g_hash_table_lookup(rewrite->site_edits, finding)));
        }
    }
    EACH (const Finding, finding, rewrite->findings) {
        const SiteEdit *edit = g_hash_table_lookup(rewrite->site_edits, finding);

        if (edit && finding->noted)
            clean_note(rewrite, edit);
        for (guint i = 0; share_of(edit) != SHARE_SOME_STAY && i < finding->site->comments->len; i++) {
            const Comment comment = g_array_index(finding->site->comments, Comment, i);

            clean_comment(rewrite, edit, comment, (Share)shares->data[comment.first]);
        }
    }
    clean_headings(rewrite);
}
