/* Carries the edits to a patch's view back: each hunk that changed is made anew from its old side, so that its counts
 * and its context are what `git apply` and `patch` expect. */
#include "tool/syntax/patch/hunks.h"
#include "tool/syntax/patch/patch.h"
#include <git2.h>
#include <string.h>

typedef struct {
    const char *text;
    GString *out;
    const Hunk *hunk;
    int shift;        /* of the new side's lines, by the changes to this file's earlier hunks */
    gboolean renewed; /* a part of this hunk is written */
} Writer;

static void append_span(const Writer *writer, Span span)
{
    g_string_append_len(writer->out, writer->text + span.start, span.end - span.start);
}

/* An empty side names the line before it. */
static int lines_before(guint start, guint count)
{
    return (int)start - (count > 0);
}

static int write_header(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *part, void *data)
{
    Writer *writer = data;
    const Hunk *hunk = writer->hunk;
    const guint line_break = writer->text[hunk->heading.end - 2] == '\r' ? 2 : 1;

    g_string_append_printf(writer->out, "@@ -%d,%d +%d,%d @@",
                           lines_before(hunk->old_start, hunk->old_count) + part->old_start, part->old_lines,
                           lines_before(hunk->new_start, hunk->new_count) + writer->shift + part->new_start,
                           part->new_lines);
    append_span(writer, writer->renewed ? (Span){hunk->heading.end - line_break, hunk->heading.end} : hunk->heading);
    writer->renewed = TRUE;
    return 0;
}

static int write_line(G_GNUC_UNUSED const git_diff_delta *delta, G_GNUC_UNUSED const git_diff_hunk *part,
                      const git_diff_line *line, void *data)
{
    const Writer *writer = data;
    const Span body = writer->hunk->body;
    /* Editors strip the space of an empty line of context, and both programs take it either way. */
    const gboolean is_bare = line->origin == ' ' && line->content_len == 1 &&
                             memmem(writer->text + body.start - 1, body.end - body.start + 1, "\n\n", 2);

    if (strchr(" +-", line->origin) && !is_bare)
        g_string_append_c(writer->out, line->origin);
    g_string_append_len(writer->out, line->content, (gssize)line->content_len);
    return 0;
}

static int count_lines(const GString *text)
{
    int count = text->len && text->str[text->len - 1] != '\n';

    for (gsize i = 0; i < text->len; i++)
        count += text->str[i] == '\n';
    return count;
}

/* The hunk's new side in the edited view, or NULL if the view does not have it. */
static GString *edited_side(GBytes *edited, guint index, const GString *before)
{
    const char *text = g_bytes_get_data(edited, NULL);
    const char *limit = text + g_bytes_get_size(edited);
    const char *mark = interned(VIEW_HUNK_START "%u\n", index);
    const char *start = memmem(text, (gsize)(limit - text), mark, strlen(mark));
    const char *end = start ? memmem(start, (gsize)(limit - start), VIEW_HUNK_END, strlen(VIEW_HUNK_END)) : NULL;

    if (!end)
        return NULL;

    GString *side = g_string_new_len(start + strlen(mark), end - start - (gssize)strlen(mark));
    if (!g_str_has_suffix(before->str, "\n") && g_str_has_suffix(side->str, " \n"))
        g_string_truncate(side, side->len - 2);
    return side;
}

static void write_hunk(Writer *writer, GBytes *edited, guint index)
{
    const Hunk *hunk = writer->hunk;
    g_autoptr(GString) old = hunk_side(writer->text, hunk, '-', NULL);
    g_autoptr(GString) before = hunk_side(writer->text, hunk, '+', NULL);
    g_autoptr(GString) after = edited_side(edited, index, before);
    git_diff_options options;

    writer->renewed = FALSE;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    if (after && !g_string_equal(after, before)) {
        git_diff_buffers(old->str, old->len, NULL, after->str, after->len, NULL, &options, NULL, NULL, write_header,
                         write_line, writer);
        writer->shift += count_lines(after) - (int)hunk->new_count;
        return;
    }
    if (writer->shift)
        write_header(NULL,
                     &(git_diff_hunk){.old_start = hunk->old_count > 0,
                                      .old_lines = (int)hunk->old_count,
                                      .new_start = hunk->new_count > 0,
                                      .new_lines = (int)hunk->new_count},
                     writer);
    else
        append_span(writer, hunk->header);
    append_span(writer, hunk->body);
    writer->renewed = TRUE;
}

GBytes *patch_carry_back(const Source *source, GBytes *edited)
{
    const guint length = (guint)g_bytes_get_size(source->bytes);
    Writer writer = {.text = g_bytes_get_data(source->bytes, NULL), .out = g_string_new(NULL)};
    g_autoptr(GArray) hunks = hunks_read(writer.text, length);
    gboolean any_left = FALSE;
    Span section = {0};
    guint copied = 0;

    git_libgit2_init();
    EACH_IN (const Hunk, hunk, hunks) {
        append_span(&writer, (Span){copied, hunk->section.start});
        if (hunk->section.end > hunk->section.start) {
            section = hunk->section;
            writer.shift = 0;
        }

        /* The lines that name a file wait for its first hunk that stays. */
        const gsize start = writer.out->len;
        writer.hunk = hunk;
        write_hunk(&writer, edited, hunk_index);
        if (writer.renewed) {
            g_string_insert_len(writer.out, (gssize)start, writer.text + section.start, section.end - section.start);
            section.end = section.start;
        }
        any_left |= writer.renewed;
        copied = hunk->body.end;
    }
    git_libgit2_shutdown();
    append_span(&writer, (Span){copied, length});
    return g_string_free_to_bytes(any_left ? writer.out : g_string_truncate(writer.out, 0));
}
