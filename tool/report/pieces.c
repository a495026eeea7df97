/* A file is rewritten for all of its findings at once and then formatted, so the diff does not say which finding
 * caused a line. A removed line belongs to the nearest changed findings, and an added line goes with the removed one
 * that it resembles most. What a narrowing or a note adds goes with the code that it stands around. */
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

/* The finding at a line that stays, and so may have been narrowed or annotated; NULL if there is none. */
static json_t *staying_ids(const GPtrArray *decisions, guint line)
{
    const Decision *nearest = NULL;
    guint best = OUTSIDE_ITS_TEST;

    EACH (const Decision, decision, decisions) {
        const gboolean stays = decision->narrowing || decision->verdict == VERDICT_NEEDED;
        const guint distance = stays ? distance_to_finding(decision->finding, line) : G_MAXUINT;

        if (distance < best || (distance == best && nearest && decision->narrowing)) {
            nearest = decision;
            best = distance;
        }
    }
    return nearest ? json_pack("[s]", nearest->finding->id) : NULL;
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

static const char *text_of(const json_t *line)
{
    return json_string_value(json_array_get(line, LINE_TEXT));
}

static guint number_of(const json_t *line)
{
    return (guint)json_integer_value(json_array_get(line, LINE_NUMBER));
}

static char sign_of(const json_t *line)
{
    return *json_string_value(json_array_get(line, LINE_SIGN));
}

/* The line among `removed` that is most like `line`; NULL if nothing was removed. */
static const json_t *replaced_by(const GPtrArray *removed, const json_t *line)
{
    const json_t *replaced = NULL;
    gsize best = 0;

    EACH (const json_t, old, removed) {
        const gsize score = likeness(text_of(old), text_of(line));

        if (!replaced || score > best) {
            replaced = old;
            best = score;
        }
    }
    return replaced;
}

/* Whether it is an added line that belongs with the code after it. */
static gboolean leads(const json_t *line)
{
    return sign_of(line) == '+' &&
           pattern_in(PATTERN("\\A\\s*(?:#(?!\\s*(?:else|elif|endif)\\b)|//|/\\*)"), text_of(line));
}

/* Where the first code from `index` on stood before the cleanup. */
static guint old_place_of_code(const json_t *lines, size_t index, const GPtrArray *removed)
{
    while (index + 1 < json_array_size(lines) && leads(json_array_get(lines, index)))
        index++;

    const json_t *code = json_array_get(lines, index);
    const json_t *old = sign_of(code) == '+' ? replaced_by(removed, code) : code;
    return old ? number_of(old) : number_of(code) + 1;
}

/* Gives the added lines of a file their ids. */
static void assign_added(const json_t *lines, const GPtrArray *decisions)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new(); /* since the last unchanged line */
    g_autoptr(json_t) opener = NULL;                  /* the ids of the added #if that is open */
    gboolean closing = FALSE;                         /* its #else has been passed */

    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);

        if (sign_of(line) == '-')
            g_ptr_array_add(removed, line);
        else if (sign_of(line) == ' ')
            g_ptr_array_set_size(removed, 0);
        if (sign_of(line) != '+')
            continue;

        const json_t *old = replaced_by(removed, line);
        json_t *ids = leads(line) ? staying_ids(decisions, old_place_of_code(lines, i, removed)) : NULL;
        if (ids && pattern_in(PATTERN("\\A\\s*#\\s*if"), text_of(line))) {
            json_decref(opener);
            opener = json_incref(ids);
        }
        closing |= opener && pattern_in(PATTERN("\\A\\s*#\\s*(?:else|endif)"), text_of(line));
        if (!ids && closing)
            ids = json_incref(opener);
        if (!ids)
            ids = old ? json_incref(json_array_get(old, LINE_IDS)) : nearest_ids(decisions, number_of(line) + 1, TRUE);
        json_array_set_new(line, LINE_IDS, ids);
        if (pattern_in(PATTERN("\\A\\s*#\\s*endif"), text_of(line))) {
            g_clear_pointer(&opener, json_decref);
            closing = FALSE;
        }
    }
}

/* An added line has the number of the old line before it. */
static void add_hunk(json_t *lines, git_patch *patch, size_t hunk, const GPtrArray *decisions)
{
    const git_diff_line *line = NULL;
    guint number = 0;

    for (size_t i = 0; git_patch_get_line_in_hunk(&line, patch, hunk, i) == 0; i++) {
        if (!strchr(" +-", line->origin))
            continue;

        g_autofree char *bytes = g_strchomp(g_strndup(line->content, line->content_len));
        g_autofree char *text = text_printable(bytes);

        number = line->old_lineno > 0 ? (guint)line->old_lineno : number;
        json_array_append_new(
            lines,
            json_pack("[s#, i, o, o]", &line->origin, 1, (int)number, json_text(text),
                      line->origin == GIT_DIFF_LINE_DELETION ? nearest_ids(decisions, number, FALSE) : json_array()));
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
        assign_added(lines, lists_get(by_file, path));
        json_array_append_new(files, json_pack("{s:o, s:o}", "file", json_text(path), "lines", lines));
    }
    return files;
}
