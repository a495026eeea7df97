#include "tool/syntax/edits.h"

#include "tool/syntax/patch/patch.h"
#include <string.h>

typedef struct {
    Span span;
    const char *text; /* NULL for a deletion */
} Edit;

struct Edits {
    const Source *source;
    GArray *list;
    GPtrArray *texts;
};

Edits *edits_new(const Source *source)
{
    Edits *edits = g_new0(Edits, 1);

    edits->source = source;
    edits->list = g_array_new(FALSE, FALSE, sizeof(Edit));
    edits->texts = strings_new();
    return edits;
}

void edits_free(Edits *edits)
{
    g_array_unref(edits->list);
    g_ptr_array_unref(edits->texts);
    g_free(edits);
}

static void add(Edits *edits, Span span, char *text)
{
    const Edit edit = {span, text};

    g_ptr_array_add(edits->texts, text);
    g_array_append_val(edits->list, edit);
}

void edits_replace(Edits *edits, Span span, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(edits, span, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void edits_insert(Edits *edits, guint offset, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(edits, (Span){offset, offset}, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void edits_delete(Edits *edits, Span span)
{
    if (span.end > span.start)
        add(edits, span, NULL);
}

/* By start; then insertions, then the longest, then deletions. */
static int compare(gconstpointer left, gconstpointer right)
{
    const Edit *a = left;
    const Edit *b = right;
    const gboolean a_inserts = a->span.start == a->span.end;
    const gboolean b_inserts = b->span.start == b->span.end;

    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a_inserts || b_inserts)
        return b_inserts - a_inserts;
    if (a->span.end != b->span.end)
        return a->span.end > b->span.end ? -1 : 1;
    return !b->text - !a->text;
}

static gboolean is_space(char c)
{
    return c == ' ' || c == '\t';
}

static guint skip_spaces(const Source *source, guint at)
{
    while (at < source->length && is_space(source->text[at]))
        at++;
    return at;
}

/* Leaves the edits in order and apart; `gaps` joins deletions that only spaces separate. */
static gboolean merge(Edits *edits, gboolean gaps)
{
    Edit *list = (Edit *)(gpointer)edits->list->data;
    guint kept = 0;

    g_array_sort(edits->list, compare);
    for (guint i = 0; i < edits->list->len; i++) {
        Edit *last = kept ? &list[kept - 1] : NULL;
        const Edit edit = list[i];

        if (last && !last->text && !edit.text &&
            edit.span.start <= (gaps ? skip_spaces(edits->source, last->span.end) : last->span.end))
            last->span.end = MAX(last->span.end, edit.span.end);
        else if (!last || edit.span.start >= last->span.end)
            list[kept++] = edit;
        else if (edit.span.end > last->span.end || (last->text && edit.text && strcmp(last->text, edit.text) != 0))
            return FALSE;
    }
    g_array_set_size(edits->list, kept);
    return TRUE;
}

static void widen_deletions(Edits *edits)
{
    const Source *source = edits->source;
    Edit *list = (Edit *)(gpointer)edits->list->data;

    for (guint i = 0; i < edits->list->len; i++) {
        Span *span = &list[i].span;
        const guint floor = i && list[i - 1].text ? list[i - 1].span.end : 0;
        const guint ceiling = i + 1 < edits->list->len && list[i + 1].text ? list[i + 1].span.start : source->length;
        const guint line = source_line_start(source, span->start);

        if (list[i].text)
            continue;
        if (!source_ends_line(source, span->end)) {
            if (span->start == line || strchr(" \t{([", source->text[span->start - 1]))
                span->end = MIN(ceiling, skip_spaces(source, span->end));
        } else if (source_starts_line(source, span->start) && line >= floor &&
                   source_next_line(source, span->end) <= ceiling) {
            *span = (Span){line, source_next_line(source, span->end)};
        } else {
            while (span->start > MAX(line, floor) && is_space(source->text[span->start - 1]))
                span->start--;
        }
    }
}

/* After whole lines were deleted, drops a blank line that no longer separates anything; returns where to go on. */
static guint drop_spare_blank(const Source *source, GString *out, guint at, guint ceiling)
{
    gsize content_end = out->len;
    guint breaks = 0;

    for (; content_end && g_ascii_isspace(out->str[content_end - 1]); content_end--)
        breaks += out->str[content_end - 1] == *source_newline(source, at);

    const guint next = skip_spaces(source, at);
    const gboolean after_blank = breaks > 1;
    if (at < source->length && source_ends_line(source, at) && source_next_line(source, at) <= ceiling &&
        (after_blank || !content_end || out->str[content_end - 1] == '{'))
        return source_next_line(source, at);
    if (after_blank && (next == source->length || (source->text[next] == '}' && next < ceiling))) {
        g_string_truncate(out, out->len - 1);
        if (out->str[out->len - 1] == '\r' && strlen(source_newline(source, at)) == 2)
            g_string_truncate(out, out->len - 1);
        while (is_space(out->str[out->len - 1]))
            g_string_truncate(out, out->len - 1);
    }
    return at;
}

GBytes *edits_apply(Edits *edits)
{
    const Source *source = edits->source;
    guint at = 0;

    if (!merge(edits, TRUE))
        return NULL;
    widen_deletions(edits);
    if (!merge(edits, FALSE))
        return NULL;

    GString *out = g_string_sized_new(source->length);
    for (guint i = 0; i < edits->list->len; i++) {
        const Edit *edit = &g_array_index(edits->list, Edit, i);

        g_string_append_len(out, source->text + at, edit->span.start - at);
        at = edit->span.end;
        if (edit->text)
            g_string_append(out, edit->text);
        else if (source_line_start(source, edit->span.start) == edit->span.start && source_line_start(source, at) == at)
            at = drop_spare_blank(source, out, at, i + 1 < edits->list->len ? edit[1].span.start : source->length);
    }
    g_string_append_len(out, source->text + at, source->length - at);

    g_autoptr(GBytes) edited = g_string_free_to_bytes(out);
    return source->view ? patch_carry_back(source, edited) : g_steal_pointer(&edited);
}
