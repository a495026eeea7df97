#include "tool/syntax/source.h"

#include <string.h>

static void index_lines(Source *source)
{
    const char *text = source->text;
    guint start = source->length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const gboolean has_return = memchr(text, '\r', source->length) != NULL;

    g_array_append_val(source->lines, start);
    for (guint at = start; at < source->length; at++) {
        if (!has_return) {
            const char *next = memchr(text + at, '\n', source->length - at);

            if (!next)
                break;
            at = (guint)(next - text);
        }
        if (text[at] == '\n' || (text[at] == '\r' && (at + 1 == source->length || text[at + 1] != '\n'))) {
            start = at + 1;
            g_array_append_val(source->lines, start);
        }
    }
}

static void test_clear(gpointer test)
{
    g_free(((Test *)test)->key);
}

Source *source_new(const char *path, GBytes *bytes)
{
    Source *source = g_atomic_rc_box_new0(Source);

    source->path = g_strdup(path);
    source->bytes = g_bytes_ref(bytes);
    source->length = (guint)g_bytes_get_size(bytes);
    source->text = source->length ? g_bytes_get_data(bytes, NULL) : "";
    source->lines = g_array_new(FALSE, FALSE, sizeof(guint));
    source->tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    source->comments = g_array_new(FALSE, FALSE, sizeof(Span));
    source->directives = g_array_new(FALSE, FALSE, sizeof(Directive));
    source->directive_tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    source->branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    source->tests = g_array_new(FALSE, FALSE, sizeof(Test));
    source->suites = g_array_new(FALSE, FALSE, sizeof(Test));
    source->aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_array_set_clear_func(source->tests, test_clear);
    g_array_set_clear_func(source->suites, test_clear);
    index_lines(source);
    return source;
}

Source *source_ref(Source *source)
{
    return g_atomic_rc_box_acquire(source);
}

static void source_clear(gpointer data)
{
    Source *source = data;
    GArray *const arrays[] = {source->lines,    source->tokens, source->comments, source->directives,
                              source->branches, source->tests,  source->suites,   source->directive_tokens};

    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_clear_pointer(&source->commands, g_array_unref);
    g_hash_table_unref(source->aliases);
    g_bytes_unref(source->bytes);
    g_clear_pointer(&source->taught, learned_rules_free);
    g_clear_pointer(&source->view, g_bytes_unref);
    g_clear_pointer(&source->patch_lines, g_array_unref);
    g_free(source->path);
    g_free(source->flaw);
    g_free(source->sifting);
    g_free(source->same_before);
    g_free(source->same_after);
}

void source_unref(Source *source)
{
    g_atomic_rc_box_release_full(source, source_clear);
}

gboolean source_is_unit(const char *path)
{
    return pattern_in(PATTERN("(?i)\\.(?:c|cc|cpp|cxx|c\\+\\+|cu|mm|cppm|cxxm|ixx)\\z"), path);
}

void source_note_flaw(Source *source, guint offset, const char *what)
{
    if (!source->flaw)
        source->flaw = g_strdup_printf("%u:%u: %s", source_line(source, offset),
                                       offset - source_line_start(source, offset) + 1, what);
}

/* The first element whose guint at byte `member` is greater than `offset`. Its steps have no branch to mispredict. */
static int first_above(const GArray *array, gsize size, gsize member, guint offset)
{
    guint low = 0;

    if (!array->len)
        return 0;
    for (guint count = array->len; count > 1; count -= count / 2)
        low = G_STRUCT_MEMBER(guint, array->data, (low + count / 2) * size + member) > offset ? low : low + count / 2;
    return (int)low + (G_STRUCT_MEMBER(guint, array->data, low * size + member) <= offset);
}

/* Most questions are about the line of the last one, or the next. */
guint source_line(const Source *source, guint offset)
{
    static _Thread_local guint last = 1;
    const guint *starts = (const guint *)(gconstpointer)source->lines->data;

    for (guint line = last; line <= last + 1 && line < source->lines->len; line++)
        if (starts[line - 1] <= offset && offset < starts[line])
            return last = line;

    const int line = first_above(source->lines, sizeof(guint), 0, offset);
    return last = line ? (guint)line : 1;
}

guint source_line_start(const Source *source, guint offset)
{
    return g_array_index(source->lines, guint, source_line(source, offset) - 1);
}

guint source_next_line(const Source *source, guint offset)
{
    const guint line = source_line(source, offset);

    return line < source->lines->len ? g_array_index(source->lines, guint, line) : source->length;
}

guint source_line_end(const Source *source, guint offset)
{
    const guint line = source_line(source, offset);
    const guint start = g_array_index(source->lines, guint, line - 1);
    guint end = line < source->lines->len ? g_array_index(source->lines, guint, line) : source->length;

    while (end > start && (source->text[end - 1] == '\n' || source->text[end - 1] == '\r'))
        end--;
    return end;
}

const char *source_newline(const Source *source, guint offset)
{
    guint end = source_line_end(source, offset);

    if (end == source->length)
        end = source_line_end(source, 0);
    if (end == source->length || source->text[end] == '\n')
        return "\n";
    return end + 1 < source->length && source->text[end + 1] == '\n' ? "\r\n" : "\r";
}

gboolean source_is_blank(const Source *source, guint start, guint end)
{
    for (guint at = start; at < end; at++)
        if (!g_ascii_isspace(source->text[at]))
            return FALSE;
    return TRUE;
}

gboolean source_starts_line(const Source *source, guint offset)
{
    return source_is_blank(source, source_line_start(source, offset), offset);
}

gboolean source_ends_line(const Source *source, guint offset)
{
    return source_is_blank(source, offset, source_line_end(source, offset));
}

char *span_text(const Source *source, Span span)
{
    return g_strndup(source->text + span.start, span.end - span.start);
}

gboolean span_matches(const Source *source, Span span, const Pattern *pattern, Match *match)
{
    return pattern_find(pattern, source->text + span.start, span.end - span.start, 0, match);
}

gboolean token_in(const Source *source, int index, const char *choices)
{
    const Span span = token_at(source, index)->span;
    const char *text = source->text + span.start;
    const guint length = span.end - span.start;

    for (const char *at = choices; length && *text && (at = strchr(at, *text)); at++)
        if ((at == choices || at[-1] == ' ') && strncmp(at, text, length) == 0 && strcspn(at, " ") == length)
            return TRUE;
    return FALSE;
}

gboolean token_has_prefix(const Source *source, int index, const char *prefix)
{
    const Span span = token_at(source, index)->span;

    return span.end - span.start > strlen(prefix) && memcmp(source->text + span.start, prefix, strlen(prefix)) == 0;
}

gboolean tokens_equal(const Source *source, int a, int b)
{
    const Span left = token_at(source, a)->span;
    const Span right = token_at(source, b)->span;

    return left.end - left.start == right.end - right.start &&
           memcmp(source->text + left.start, source->text + right.start, left.end - left.start) == 0;
}

char *token_text(const Source *source, int index)
{
    return span_text(source, token_at(source, index)->span);
}

Span tokens_span(const Source *source, int first, int last)
{
    return (Span){token_at(source, first)->span.start, token_at(source, last)->span.end};
}

char *tokens_text(const Source *source, int first, int last)
{
    GString *text = g_string_new(NULL);

    for (int i = first; i <= last; i++) {
        const Span span = token_at(source, i)->span;

        if (i > first && span.start > token_at(source, i - 1)->span.end)
            g_string_append_c(text, ' ');
        g_string_append_len(text, source->text + span.start, span.end - span.start);
    }
    return g_string_free(text, FALSE);
}

gboolean source_find_trigger(const Source *source, const Rule *rule, guint offset, Match *match)
{
    return pattern_find(rule->trigger, source->text, source->length,
                        offset ? offset : sifting_start(source->sifting, rule->trigger), match);
}

int source_token_after(const Source *source, guint offset)
{
    return first_above(source->tokens, sizeof(Token), offsetof(Token, span.end), offset);
}

int source_comment_after(const Source *source, guint offset)
{
    return first_above(source->comments, sizeof(Span), offsetof(Span, end), offset);
}

int source_directive_after(const Source *source, guint offset)
{
    return first_above(source->directives, sizeof(Directive), offsetof(Directive, span.end), offset);
}

gboolean source_has_directive(const Source *source, Span span)
{
    const int next = source_directive_after(source, span.start);

    return (guint)next < source->directives->len && directive_at(source, next)->span.start < span.end;
}

gboolean source_has_comment(const Source *source, Span span)
{
    const int next = source_comment_after(source, span.start);

    return (guint)next < source->comments->len && comment_at(source, next).start < span.end;
}

Span comment_at(const Source *source, int index)
{
    return g_array_index(source->comments, Span, index);
}

const Directive *directive_at(const Source *source, int index)
{
    return &g_array_index(source->directives, Directive, index);
}

Span directive_word(const Source *source, const Directive *directive, int n)
{
    if (n >= directive->count)
        return (Span){directive->span.end, directive->span.end};
    return g_array_index(source->directive_tokens, Token, directive->first + n).span;
}

const Branch *branch_at(const Source *source, int index)
{
    return &g_array_index(source->branches, Branch, index);
}

gboolean branches_exclusive(const Source *source, int a, int b)
{
    for (; a != NONE; a = branch_at(source, a)->parent)
        for (int other = b; other != NONE; other = branch_at(source, other)->parent)
            if (a != other && branch_at(source, a)->head == branch_at(source, other)->head)
                return TRUE;
    return FALSE;
}
