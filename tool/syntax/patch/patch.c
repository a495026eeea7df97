#include "tool/syntax/patch/patch.h"

#include "tool/syntax/patch/hunks.h"
#include <string.h>

/* What a hunk closes without having opened it, and leaves open. */
typedef struct {
    GString *before, *after;
} Balance;

gboolean patch_is_named(const char *path)
{
    return g_str_has_suffix(path, ".patch") || g_str_has_suffix(path, ".diff");
}

/* The first word in a text that names a list, or NULL. */
static char *list_in(const Rules *rules, const char *text, gsize length)
{
    Match match;

    EACH (const Rule, rule, rules->rules)
        if (rule->matcher == MATCHER_LIST && pattern_find(rule->name, text, length, 0, &match))
            return g_strndup(text + match.groups[0].start, match.groups[0].end - match.groups[0].start);
    return NULL;
}

/* Whether a hunk begins among the elements of an array or initializer list. */
static gboolean begins_in_list(const GString *side)
{
    const Pattern *pattern = PATTERN("\\A(?:\\s|//[^\\n]*+|#[^\\n]*+)*+(?:\\w+\\(|\\{)?\\s*L?\"[^\\n;]*[,}]");

    return pattern_find(pattern, side->str, side->len, 0, NULL);
}

/* `list` opens the innermost bracket around the hunk's beginning, unless it is NULL. Of twin branches, the first
 * counts. */
static void balance_brackets(const GString *side, const char *list, const Balance *ends)
{
    static const char pairs[] = "()[]{}";
    const Pattern *pattern =
        PATTERN("(?:(?m:^[ \\t]*#[ \\t]*el(?s:.*?)^[ \\t]*#[ "
                "\\t]*endif)|//[^\\n]*+|/\\*(?s:.*?)\\*/|R\"(\\w*)\\((?s:.*?)\\)\\1\"|\"(?:[^\"\\\\\\n]|\\\\.)*+\"|"
                "'(?:[^'\\\\\\n]|\\\\.)')(*SKIP)(*F)|[][(){}]");
    g_autoptr(GString) open = g_string_new(list ? "{" : "");
    Match match;

    g_string_append(ends->before, list ? list : "");
    for (guint at = 0; pattern_find(pattern, side->str, side->len, at, &match); at = match_next(&match)) {
        const char *sign = strchr(pairs, side->str[match.groups[0].start]);

        if ((sign - pairs) % 2 == 0)
            g_string_append_c(open, *sign);
        else if (open->len)
            g_string_truncate(open, open->len - 1);
        else
            g_string_prepend(ends->before, interned("%c%s\n", sign[-1], *sign == '}' ? ";" : ""));
    }
    for (gsize i = open->len; i-- > 0;)
        g_string_append_printf(ends->after, "%c\n", strchr(pairs, open->str[i])[1]);
}

static void balance_conditionals(const GString *side, const Balance *ends)
{
    const Pattern *pattern = PATTERN("(?m)^[ \\t]*#[ \\t]*(?:(?<if>if)|el|(?<end>endif))");
    guint depth = 0;
    Match match;

    for (guint at = 0; pattern_find(pattern, side->str, side->len, at, &match); at = match_next(&match)) {
        const gboolean opens = match_span(&match, "if").end > 0;

        if (!opens && !depth)
            g_string_append(ends->before, "#if OUTSIDE_THE_HUNK\n");
        depth += opens || !depth;
        depth -= match_span(&match, "end").end > 0;
    }
    for (; depth; depth--)
        g_string_prepend(ends->after, "#endif\n");
}

static void add_unnumbered(GString *view, GArray *lines, const char *text)
{
    g_string_append(view, text);
    for (; *text; text++)
        if (*text == '\n')
            g_array_append_vals(lines, &(guint){0}, 1);
}

static gboolean adds_to_cxx(const char *text, const Hunk *hunk)
{
    const Pattern *file = PATTERN("(?i)\\.(?:cc?|cpp|cxx|h|hpp|inc)\"?\\z");
    const Pattern *string = PATTERN("\\n\\+[^\\n\"]*\"");

    return pattern_find(file, text, hunk->file.end, hunk->file.start, NULL) &&
           pattern_find(string, text, hunk->body.end, hunk->body.start - 1, NULL);
}

/* A list whose declaration is not in the hunk has the name in its heading, or else any that a rule takes for one. */
static void add_hunk(const Rules *rules, const char *text, const Hunk *hunk, guint index, GString *view, GArray *lines)
{
    g_autoptr(GArray) own_lines = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GString) side = hunk_side(text, hunk, '+', own_lines);
    g_autofree char *heading = list_in(rules, text + hunk->heading.start, hunk->heading.end - hunk->heading.start);
    g_autofree char *inside = list_in(rules, side->str, side->len);
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);

    if (!heading && !inside)
        return;
    balance_brackets(side, begins_in_list(side) ? interned("List %s = {\n", heading ? heading : "broken_tests") : NULL,
                     &(Balance){before, after});
    balance_conditionals(side, &(Balance){before, after});
    add_unnumbered(view, lines, interned(";\n%s" VIEW_HUNK_START "%u\n", before->str, index));
    g_string_append_len(view, side->str, (gssize)side->len);
    g_array_append_vals(lines, own_lines->data, own_lines->len);
    if (view->str[view->len - 1] != '\n')
        g_string_append(view, " \n");
    add_unnumbered(view, lines, interned(VIEW_HUNK_END "%s", after->str));
}

gboolean patch_is_unified(const char *text, gsize length)
{
    g_autoptr(GArray) hunks = hunks_read(text, (guint)length);

    return hunks->len > 0;
}

Source *patch_view(const char *path, GBytes *bytes, const Rules *rules)
{
    const char *text = g_bytes_get_data(bytes, NULL);
    g_autoptr(GArray) hunks = hunks_read(text, (guint)g_bytes_get_size(bytes));
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint));
    GString *view = g_string_new(NULL);

    EACH_IN (const Hunk, hunk, hunks)
        if (adds_to_cxx(text, hunk))
            add_hunk(rules, text, hunk, hunk_index, view, lines);

    g_autoptr(GBytes) view_bytes = g_string_free_to_bytes(view);
    if (!lines->len)
        return NULL;

    Source *source = source_new(path, view_bytes);
    source->view = source->bytes;
    source->bytes = g_bytes_ref(bytes);
    source->patch_lines = g_steal_pointer(&lines);
    return source;
}

guint patch_added_line(const Source *source, guint line)
{
    return line <= source->patch_lines->len ? g_array_index(source->patch_lines, guint, line - 1) : 0;
}

gboolean patch_removes(const Source *source, const char *text)
{
    g_autofree char *escaped = pattern_escape(text);
    g_autofree char *expression = g_strconcat("\\n-[^\\n]*", escaped, NULL);
    g_autoptr(Pattern) removal = pattern_new(expression, NULL);

    return pattern_find(removal, g_bytes_get_data(source->bytes, NULL), g_bytes_get_size(source->bytes), 0, NULL);
}
