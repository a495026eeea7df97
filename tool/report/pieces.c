/* A file is rewritten for all of its findings at once and then formatted, so the diff does not say which finding
 * caused a line. A removed line belongs to the nearest changed findings, and an added line goes with the removed one
 * that it resembles most. */
#include "tool/report/pieces.h"

#include "tool/git/repo.h"
#include "tool/model/decision.h"
#include "tool/sites/site.h"
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_patch, git_patch_free)

/* Added to the distance of a line that lies outside the finding's test, so that no test takes its neighbour's lines. */
enum { OUTSIDE_ITS_TEST = 1 << 24 };
enum { LINE_SIGN, LINE_NUMBER, LINE_TEXT, LINE_IDS };

static guint distance_to_span(const Source *source, Span span, guint line)
{
    const guint first = source_line(source, span.start);
    const guint last = source_line(source, MAX(span.end, span.start + 1) - 1);

    return line < first ? first - line : line - MIN(line, last);
}

/* In lines, to the workaround or one of its comments. */
static guint distance_to_finding(const Finding *finding, guint line)
{
    const Site *site = finding->site;
    const Source *source = site->source;
    const Test *test = site->test;

    if (source->view)
        return MAX(line, finding->line) - MIN(line, finding->line);

    guint distance = MIN(distance_to_span(source, site->extent, line), distance_to_span(source, site->span, line));

    EACH_IN (const Comment, comment, site->comments)
        for (int i = 0; i < comment->count; i++)
            distance = MIN(distance, distance_to_span(source, comment_at(source, comment->first + i), line));

    const gboolean in_test =
        test && test->end != NONE && !distance_to_span(source, tokens_span(source, test->macro, test->end), line);
    return distance && !in_test ? distance + OUTSIDE_ITS_TEST : distance;
}

/* What stays can only have been annotated, which removes nothing but a line of its own comment. */
static json_t *nearest_ids(const GPtrArray *decisions, guint line, gboolean added)
{
    json_t *ids = json_array();
    guint best = G_MAXUINT;

    EACH (const Decision, decision, decisions) {
        const gboolean changed = !decision->verdict || decision_cleans(decision);
        const guint distance = distance_to_finding(decision->finding, line);
        const guint rank = 2 * distance + !changed;

        if (rank > best || (!changed && (decision->verdict != VERDICT_NEEDED || (distance && !added))))
            continue;
        if (rank < best)
            json_array_clear(ids);
        best = rank;
        json_array_append_new(ids, json_string(decision->finding->id));
    }
    return ids;
}

/* How many bytes two texts share at their beginnings and ends. */
static gsize likeness(const char *a, const char *b)
{
    const gsize a_length = strlen(a);
    const gsize b_length = strlen(b);
    const gsize shorter = MIN(a_length, b_length);
    gsize head = 0;
    gsize tail = 0;

    while (head < shorter && a[head] == b[head])
        head++;
    while (head + tail < shorter && a[a_length - tail - 1] == b[b_length - tail - 1])
        tail++;
    return head + tail;
}

/* The ids of the line among `removed` that is most like `text`; NULL if nothing was removed. */
static json_t *replaced_ids(const GPtrArray *removed, const char *text)
{
    json_t *ids = NULL;
    gsize best = 0;

    EACH (const json_t, line, removed) {
        const gsize score = likeness(json_string_value(json_array_get(line, LINE_TEXT)), text);

        if (!ids || score > best) {
            ids = json_array_get(line, LINE_IDS);
            best = score;
        }
    }
    return json_incref(ids);
}

static void add_hunk(json_t *lines, git_patch *patch, size_t hunk, const GPtrArray *decisions)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new(); /* since the last unchanged line */
    const git_diff_line *line = NULL;
    guint number = 0;

    for (size_t i = 0; git_patch_get_line_in_hunk(&line, patch, hunk, i) == 0; i++) {
        if (!strchr(" +-", line->origin))
            continue;

        g_autofree char *bytes = g_strchomp(g_strndup(line->content, line->content_len));
        g_autofree char *text = text_printable(bytes);
        json_t *ids = line->origin == GIT_DIFF_LINE_ADDITION ? replaced_ids(removed, text) : NULL;

        number = line->old_lineno > 0 ? (guint)line->old_lineno : number;
        if (line->origin == GIT_DIFF_LINE_CONTEXT)
            ids = json_array();
        else if (line->origin == GIT_DIFF_LINE_DELETION)
            ids = nearest_ids(decisions, number, FALSE);
        else if (!ids)
            ids = nearest_ids(decisions, number + 1, TRUE);

        json_t *item = json_pack("[s#, i, o, o]", &line->origin, 1, (int)number, json_text(text), ids);
        json_array_append_new(lines, item);
        if (line->origin == GIT_DIFF_LINE_DELETION)
            g_ptr_array_add(removed, item);
        else if (line->origin == GIT_DIFF_LINE_CONTEXT)
            g_ptr_array_set_size(removed, 0);
    }
}

json_t *pieces_of_diff(const char *diff, const GPtrArray *decisions)
{
    g_autoptr(GHashTable) by_file = lists_new();
    g_autoptr(git_diff) parsed = NULL;
    json_t *files = json_array();

    repo_start();
    if (!diff || !*diff || git_diff_from_buffer(&parsed, diff, strlen(diff)) != 0)
        return files;
    EACH (const Decision, decision, decisions)
        lists_add(by_file, intern(decision->finding->file), decision);
    for (size_t i = 0; i < git_diff_num_deltas(parsed); i++) {
        const char *path = intern(git_diff_get_delta(parsed, i)->new_file.path);
        g_autoptr(git_patch) patch = NULL;
        json_t *lines = json_array();

        git_patch_from_diff(&patch, parsed, i);
        for (size_t hunk = 0; patch && hunk < git_patch_num_hunks(patch); hunk++)
            add_hunk(lines, patch, hunk, lists_get(by_file, path));
        json_array_append_new(files, json_pack("{s:o, s:o}", "file", json_text(path), "lines", lines));
    }
    return files;
}
