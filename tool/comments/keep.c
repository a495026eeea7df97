#include "tool/comments/keep.h"

#include "tool/comments/sentences.h"
#include <string.h>

/* Where a finding stands, or where its variable is used. */
typedef struct {
    guint offset;
    Finding *finding;
} Place;

typedef struct {
    Source *source;
    GArray *places;   /* sorted */
    GHashTable *tied; /* a comment's index -> the Site of a finding that has it as its own */
} Marks;

/* The mark's reason, which may be empty, or NULL if the text has no mark. */
static char *reason_in(const char *text)
{
    const Pattern *mark = PATTERN(KEEP_MARK "[ \\t:,-]*(?<why>.*)");
    Match match;

    if (!text || !pattern_find(mark, text, strlen(text), 0, &match))
        return NULL;

    char *why = match_text(&match, "why");
    return why ? why : g_strdup("");
}

static void hold(Finding *finding, const char *why)
{
    if (!why || (finding->kept && !*why))
        return;
    g_free(finding->hold);
    finding->hold = g_strdup_printf("marked `unskip: keep`%s%s", *why ? ": " : "", why);
    finding->kept = TRUE;
    finding->excused |= *why != '\0';
}

static void read_own_marks(Finding *finding)
{
    const Site *site = finding->site;
    g_autofree char *stated =
        finding->stated_reason ? text_plain_spaces(finding->stated_reason, strlen(finding->stated_reason)) : NULL;
    g_autofree char *stated_why = reason_in(stated);

    hold(finding, stated_why);
    for (guint i = 0; i < site->comments->len; i++) {
        const Comment comment = g_array_index(site->comments, Comment, i);
        g_autofree char *text = comment.inherited ? NULL : comment_text(site->source, comment);
        g_autofree char *why = reason_in(text);

        hold(finding, why);
    }
}

static void index_finding(const Marks *marks, Finding *finding)
{
    Site *site = finding->site;

    g_array_append_vals(marks->places, &(Place){site->span.start, finding}, 1);
    for (guint i = 0; i < site->comments->len; i++) {
        const Comment comment = g_array_index(site->comments, Comment, i);

        for (int n = 0; !comment.inherited && n < comment.count; n++)
            g_hash_table_insert(marks->tied, GINT_TO_POINTER(comment.first + n), site);
    }

    const int declaration = site->carried ? syntax_declaration(marks->source, site->variable) : NONE;
    if (declaration == NONE)
        return;

    g_autoptr(GArray) mentions = syntax_mentions(marks->source, declaration);
    for (guint i = 0; i < mentions->len; i++)
        g_array_append_vals(marks->places,
                            &(Place){token_at(marks->source, g_array_index(mentions, int, i))->span.start, finding}, 1);
}

static int by_offset(gconstpointer a, gconstpointer b)
{
    return (int)((const Place *)a)->offset - (int)((const Place *)b)->offset;
}

static const Place *place_at(const Marks *marks, guint index)
{
    return &g_array_index(marks->places, Place, index);
}

static guint first_place_from(const Marks *marks, guint offset)
{
    guint low = 0;

    for (guint high = marks->places->len; low < high;) {
        const guint middle = low + (high - low) / 2;

        if (place_at(marks, middle)->offset >= offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Returns whether the span has any finding. */
static gboolean hold_within(const Marks *marks, Span span, const char *why)
{
    const guint first = first_place_from(marks, span.start);
    const guint end = first_place_from(marks, span.end);

    for (guint i = first; i < end; i++)
        if (!place_at(marks, i)->finding->kept)
            hold(place_at(marks, i)->finding, why);
    return first < end;
}

/* Outside C++, a mark covers the list that it stands in or after on the same line, or else the next one. */
static gboolean cover_text_list(const Marks *marks, Span mark, const char *why)
{
    guint index = first_place_from(marks, mark.start);

    if (index && place_at(marks, index - 1)->finding->site->list.end >= source_line_start(marks->source, mark.start))
        index--;
    return index < marks->places->len && hold_within(marks, place_at(marks, index)->finding->site->list, why);
}

/* A mark covers the statement that it follows on the same line, or else the next one. It covers a whole test if it is
 * on the test's header, or in the test with no finding in its statement. */
static gboolean cover_code(const Marks *marks, Span mark, const Site *tied, const char *why)
{
    const Source *source = marks->source;
    const int next = source_token_after(source, mark.end);
    const gboolean trails = next > 0 && token_at(source, next - 1)->span.end > source_line_start(source, mark.start);
    const int token = trails ? next - 1 : next;
    const Test *test = outline_test_of(source, token);
    const gboolean on_header = test && token <= MAX(test->close, test->body);

    if ((guint)token == source->tokens->len || (tied && !(on_header && tied->test && tied->test->end == test->end)))
        return FALSE;

    const int first = syntax_statement_first(source, token);
    if (!on_header && hold_within(marks, tokens_span(source, first, syntax_statement_last(source, first)), why))
        return TRUE;
    return test && hold_within(marks, tokens_span(source, test->macro, MAX(test->close, test->end)), why);
}

void keep_apply(Source *source, const GPtrArray *findings, GPtrArray *hints)
{
    if (!pattern_find(PATTERN("(?i)unskip:"), source->text, source->length, 0, NULL))
        return;

    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    g_autoptr(GHashTable) tied = g_hash_table_new(NULL, NULL);
    const Marks marks = {source, places, tied};
    EACH (Finding, finding, findings) {
        read_own_marks(finding);
        index_finding(&marks, finding);
    }
    g_array_sort(places, by_offset);

    for (int i = 0; i < (int)source->comments->len; i++) {
        g_autofree char *text = comment_text(source, (Comment){.first = i, .count = 1});
        g_autofree char *why = reason_in(text);
        const Site *site = g_hash_table_lookup(tied, GINT_TO_POINTER(i));

        if (!why)
            continue;

        const Span mark = comment_at(source, i);
        const gboolean covers =
            source->tokens->len ? cover_code(&marks, mark, site, why) : !site && cover_text_list(&marks, mark, why);
        if (!covers && !site)
            g_ptr_array_add(hints, g_strdup_printf("%s:%u: warning: this `unskip: keep` covers no workaround; move it "
                                                   "right above the one it is for, or delete it",
                                                   source->path, source_line(source, mark.start)));
    }
}
