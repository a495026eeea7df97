/* A body's end is found by passing over its brackets, quotes and comments. Whatever clang might read in another way,
 * such as a raw string or a line splice, leaves the body to clang. So does any directive but a conditional whose
 * branches are each balanced. */
#include "tool/syntax/folds.h"

#include "tool/syntax/outline.h"
#include "tool/syntax/syntax.h"
#include <string.h>

enum { UNSURE = 0, MOST_DEPTH = 32 };

/* The end of the string, character or comment that begins at `at`, or of a lone `/`. */
static guint end_of_text(const char *text, guint length, guint at)
{
    static Pattern *slot;
    Match match;

    /* After a word, `"` may open a raw string, and `'` may separate digits. */
    return pattern_find(pattern_constant(&slot, "\\G(?:(?<!R)\"(?:[^\"\\\\\\r\\n]++|\\\\[!-~])*+\""
                                                "|(?<=[ \\t(,={<])'(?:[^'\\\\\\r\\n]|\\\\[!-~])++'"
                                                "|//[^\\\\\\r\\n]*+(?!\\\\)"
                                                "|/\\*(?:[^*\\\\]++|\\*(?!/))*+\\*/"
                                                "|/(?![/*])|)"),
                        text, length, at, &match) &&
                   match.groups[0].end > at
               ? match.groups[0].end
               : UNSURE;
}

typedef enum { PART_NONE, PART_IF, PART_ELSE, PART_END } Part;

/* What the directive at `at` is to a conditional. */
static Part part_at(const char *text, guint length, guint at)
{
    static Pattern *slot;
    Match match;

    if (!pattern_find(pattern_constant(&slot, "\\G(?:(?<=\\n)#(?:(if(?:n?def)?)|(else|elif)|(endif))\\b)?"), text,
                      length, at, &match))
        return PART_NONE;
    return match.groups[1].end ? PART_IF : match.groups[2].end ? PART_ELSE : match.groups[3].end ? PART_END : PART_NONE;
}

/* The offset of the partner of the brace at `open`. The text ends with a brace. */
static guint closing_brace(const char *text, guint length, guint open)
{
    static const char closer_of[256] = {['('] = ')', ['['] = ']', ['{'] = '}'};
    char awaited[MOST_DEPTH] = {'}'};
    guint depth = 1;

    for (guint at = open + 1; at < length;) {
        at += (guint)strcspn(text + at, "()[]{}\"'/#\\");

        const guchar byte = (guchar)text[at];
        if (closer_of[byte] && depth < MOST_DEPTH) {
            awaited[depth++] = closer_of[byte];
            at++;
        } else if (byte == '#') {
            const Part part = part_at(text, length, at++);

            if (part == PART_IF && depth < MOST_DEPTH)
                awaited[depth++] = '#';
            else if (part >= PART_ELSE && awaited[depth - 1] == '#')
                depth -= part == PART_END;
            else
                break;
        } else if (text[at] == awaited[depth - 1]) {
            if (!--depth)
                return at;
            at++;
        } else if ((at = end_of_text(text, length, at)) == UNSURE) {
            break;
        }
    }
    return UNSURE;
}

static int by_value(gconstpointer a, gconstpointer b)
{
    return (int)*(const guint *)a - (int)*(const guint *)b;
}

/* Only a body outside comments whose closing brace begins a line, and ends a definition, is tried. A fold is made of
 * whole lines, so what stands on the lines of the braces keeps its neighbours. */
void folds_choose(Source *source, const Rules *rules, GArray *offsets)
{
    static Pattern *opening;
    static Pattern *closing;
    const guint end = source->length;
    guint next = 0;
    Match open;
    Match close;

    g_array_sort(offsets, by_value);
    g_array_append_val(offsets, end);
    pattern_constant(&opening, "/\\*(?:[^*]++|\\*(?!/))*+(*SKIP)(*FAIL)|\\)(?: const)?\\s*+\\K\\{[ \\t]*+\\r?\\n");
    pattern_constant(&closing, "\\n\\}(?<goes_on>\\s*[;,()])?");
    for (guint at = 0; pattern_find(opening, source->text, end, at, &open) &&
                       pattern_find(closing, source->text, end, open.groups[0].start, &close);
         at = close.groups[0].end) {
        const Span fold = {open.groups[0].end, close.groups[0].start + 1};

        while (g_array_index(offsets, guint, next) < at)
            next++;
        if (fold.end > fold.start && !close.groups[1].end && g_array_index(offsets, guint, next) > fold.end &&
            closing_brace(source->text, fold.end + 1, open.groups[0].start) == fold.end &&
            !pattern_find(rules->test_words, source->text, fold.end, fold.start, NULL))
            g_array_append_val(source->folds, fold);
    }
}

void folds_check(Source *source)
{
    source->is_misread |= source->folds->len && source->flaw;
    EACH_IN (const Span, fold, source->folds) {
        const int open = source_token_after(source, fold->end) - 1;
        const Test *test = outline_test_of(source, open);

        source->is_misread |= token_at(source, open)->match != open + 1 || !token_at(source, open)->block ||
                              source_next_line(source, token_at(source, open)->span.start) != fold->start ||
                              (test ? test->body != open : syntax_function(source, open) != NONE);
    }
}

void folds_need(Source *source, Span span)
{
    const guint next = (guint)source_fold_after(source, span.start);

    source->is_misread |= next < source->folds->len && g_array_index(source->folds, Span, next).start < span.end;
}

void folds_need_name(Source *source, int name, Span span)
{
    const Span word = token_at(source, name)->span;

    for (guint i = (guint)source_fold_after(source, span.start); i < source->folds->len && !source->is_misread; i++) {
        const Span fold = g_array_index(source->folds, Span, i);

        if (fold.start >= span.end)
            break;
        source->is_misread = memmem(source->text + fold.start, fold.end - fold.start, source->text + word.start,
                                    word.end - word.start) != NULL;
    }
}
