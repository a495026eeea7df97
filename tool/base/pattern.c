#include "tool/base/pattern.h"

#include "tool/base/error.h"
#include "tool/base/limits.h"
#include "tool/base/text.h"
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

enum { JIT_STACK_START = 32 * 1024, JIT_STACK_MOST = 8 * 1024 * 1024 };

typedef enum { ENGINE_COMPILED = 1, ENGINE_INTERPRETED } Engine;

struct Pattern {
    char *text;
    pcre2_code *code;
    gsize engine;  /* an Engine, once it has been used */
    Pattern *next; /* the next alternative, or NULL */
};

typedef struct {
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    const Pattern *overrun;
} Scratch;

static void scratch_free(gpointer data)
{
    Scratch *scratch = data;

    pcre2_match_data_free(scratch->data);
    pcre2_match_context_free(scratch->context);
    pcre2_jit_stack_free(scratch->stack);
    g_free(scratch);
}

static Scratch *thread_scratch(void)
{
    static GPrivate key = G_PRIVATE_INIT(scratch_free);
    static _Thread_local Scratch *scratch; /* quicker to read than the key, which frees it */

    if (!scratch) {
        scratch = g_new0(Scratch, 1);
        scratch->data = pcre2_match_data_create(MATCH_GROUPS, NULL);
        scratch->context = pcre2_match_context_create(NULL);
        scratch->stack = pcre2_jit_stack_create(JIT_STACK_START, JIT_STACK_MOST, NULL);
        pcre2_jit_stack_assign(scratch->context, NULL, scratch->stack);
        pcre2_set_match_limit(scratch->context, LIMIT_PATTERN_STEPS);
        g_private_set(&key, scratch);
    }
    return scratch;
}

static Pattern *compile(const char *expression, guint32 options, GError **error)
{
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);

    pcre2_set_newline(context, options & PCRE2_MULTILINE ? PCRE2_NEWLINE_ANYCRLF : PCRE2_NEWLINE_LF);

    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED,
                                         PCRE2_DUPNAMES | PCRE2_NEVER_UTF | options, &code, &offset, context);
    pcre2_compile_context_free(context);
    if (!compiled) {
        PCRE2_UCHAR message[256];

        pcre2_get_error_message(code, message, sizeof message);
        fail(error, STATUS_BAD_INPUT, "not a valid pattern: %s at offset %zu", (const char *)message, offset);
        return NULL;
    }
    Pattern *pattern = g_new0(Pattern, 1);
    pattern->text = g_strdup(expression);
    pattern->code = compiled;
    return pattern;
}

Pattern *pattern_new(const char *expression, GError **error)
{
    return compile(expression, 0, error);
}

Pattern *pattern_new_anchored(const char *expression, GError **error)
{
    return compile(expression, PCRE2_ANCHORED | PCRE2_NO_START_OPTIMIZE, error);
}

Pattern *pattern_new_multiline(const char *expression, GError **error)
{
    return compile(expression, PCRE2_MULTILINE, error);
}

char *pattern_escape(const char *text)
{
    return text_escape(text, "\\|()[]{}^$*+?.");
}

void pattern_add_word(Pattern **pattern, const char *word)
{
    g_autofree char *escaped = pattern_escape(word);
    g_autoptr(Pattern) alternative = pattern_new(escaped, NULL);

    pattern_add_alternative(pattern, alternative);
}

void pattern_add_alternative(Pattern **pattern, const Pattern *alternative)
{
    if (!alternative)
        return;
    while (*pattern)
        pattern = &(*pattern)->next;
    *pattern = g_new0(Pattern, 1);
    (*pattern)->text = g_strdup(alternative->text);
    (*pattern)->code = pcre2_code_copy(alternative->code);
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    pattern_free(pattern->next);
    pcre2_code_free(pattern->code);
    g_free(pattern->text);
    g_free(pattern);
}

const Pattern *pattern_constant(Pattern **slot, const char *expression)
{
    if (g_once_init_enter(slot))
        g_once_init_leave(slot, pattern_new(expression, NULL));
    return *slot;
}

const char *pattern_text(const Pattern *pattern)
{
    return pattern->text;
}

static gboolean find_one(const Pattern *pattern, const char *subject, gsize length, gsize from, Match *match)
{
    gsize *engine = &((Pattern *)pattern)->engine;
    if (g_once_init_enter(engine))
        g_once_init_leave(engine, pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0 ? ENGINE_COMPILED
                                                                                            : ENGINE_INTERPRETED);

    /* Most subjects are a word or a sentence, and take less time than pcre2_match's checks of its arguments. */
    Scratch *scratch = thread_scratch();
    int found = *engine == ENGINE_COMPILED ? pcre2_jit_match(pattern->code, (PCRE2_SPTR)subject, length, from, 0,
                                                             scratch->data, scratch->context)
                                           : PCRE2_ERROR_JIT_BADOPTION;
    if (found == PCRE2_ERROR_JIT_BADOPTION)
        found = pcre2_match(pattern->code, (PCRE2_SPTR)subject, length, from, 0, scratch->data, scratch->context);
    if (found < PCRE2_ERROR_NOMATCH)
        scratch->overrun = pattern;
    if (found < 0 || !match)
        return found >= 0;

    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(scratch->data);
    const gsize groups = found ? (gsize)found : MATCH_GROUPS;
    *match = (Match){.pattern = pattern, .subject = subject};
    for (gsize i = 0; i < groups; i++)
        if (offsets[2 * i] != PCRE2_UNSET)
            match->groups[i] = (Span){(guint)offsets[2 * i], (guint)MAX(offsets[2 * i], offsets[2 * i + 1])};
    return TRUE;
}

gboolean pattern_find(const Pattern *pattern, const char *subject, gsize length, gsize from, Match *match)
{
    gboolean found = FALSE;
    Match other;

    for (; pattern && from <= length && (match || !found); pattern = pattern->next) {
        if (!found)
            found = find_one(pattern, subject, length, from, match);
        else if (find_one(pattern, subject, length, from, &other) && other.groups[0].start < match->groups[0].start)
            *match = other;
    }
    return found;
}

Search pattern_search(const Pattern *pattern, const char *subject, gsize length, gsize from)
{
    if (pattern_find(pattern, subject, length, from, NULL))
        return SEARCH_FOUND;
    return thread_scratch()->overrun == pattern ? SEARCH_OVERRUN : SEARCH_NOT_FOUND;
}

gboolean pattern_may_begin(const Pattern *pattern, const char *bytes, gsize length)
{
    const Scratch *scratch = thread_scratch();

    return pcre2_match(pattern->code, (PCRE2_SPTR)bytes, length, 0, PCRE2_ANCHORED | PCRE2_PARTIAL_HARD | PCRE2_NO_JIT,
                       scratch->data, scratch->context) != PCRE2_ERROR_NOMATCH;
}

gboolean pattern_in(const Pattern *pattern, const char *text)
{
    return text && pattern_find(pattern, text, strlen(text), 0, NULL);
}

char *pattern_capture(const Pattern *pattern, const char *text)
{
    Match match;

    if (!text || !pattern_find(pattern, text, strlen(text), 0, &match))
        return NULL;
    return g_strndup(text + match.groups[1].start, match.groups[1].end - match.groups[1].start);
}

guint pattern_number(const Pattern *pattern, const char *text)
{
    g_autofree char *digits = pattern_capture(pattern, text);

    return digits ? (guint)g_ascii_strtoull(digits, NULL, 10) : 0;
}

/* If the result is longer than the text, the first try only tells its size. */
char *pattern_replace(const Pattern *pattern, const char *text, const char *replacement)
{
    const guint32 options = PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
    PCRE2_SIZE size = strlen(text) + 1;
    g_autofree char *result = NULL;
    int count = PCRE2_ERROR_NOMEMORY;

    for (int tries = 0; tries < 2 && count == PCRE2_ERROR_NOMEMORY; tries++) {
        result = g_realloc(result, size);
        count = pcre2_substitute(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, options, NULL,
                                 thread_scratch()->context, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED,
                                 (PCRE2_UCHAR *)result, &size);
    }
    return count < 0 ? NULL : g_steal_pointer(&result);
}

guint match_next(const Match *match)
{
    return MAX(match->groups[0].end, match->groups[0].start + 1);
}

Span match_span(const Match *match, const char *group)
{
    PCRE2_SPTR first = NULL;
    PCRE2_SPTR last = NULL;
    const int size = pcre2_substring_nametable_scan(match->pattern->code, (PCRE2_SPTR)group, &first, &last);

    for (PCRE2_SPTR entry = first; size > 0 && entry <= last; entry += size) {
        const int number = entry[0] << 8 | entry[1];

        if (number < MATCH_GROUPS && match->groups[number].end > match->groups[number].start)
            return match->groups[number];
    }
    return (Span){0, 0};
}

char *match_text(const Match *match, const char *group)
{
    const Span span = match_span(match, group);

    return span.end ? g_strndup(match->subject + span.start, span.end - span.start) : NULL;
}

const Pattern *pattern_take_overrun(void)
{
    return g_steal_pointer(&thread_scratch()->overrun);
}
