/* One pass over the comments outside tests, which goes only as far as it is asked to. */
#include "tool/comments/headings.h"

#include "tool/syntax/outline.h"
#include "tool/syntax/syntax.h"
#include <string.h>

/* A heading ends the one before it in the same scope only. */
typedef enum {
    SCOPE_FILE,    /* "All tests in this file" */
    SCOPE_SECTION, /* until the next heading */
    SCOPE_COUNTED, /* "These next 3" */
    SCOPE_LIST,    /* within a function or an initializer, until the next heading or its end */
    SCOPE_COUNT,
} Scope;

typedef struct {
    FailureHints hints;
    int token; /* the first that it speaks for */
    guint end; /* the offset at which it lapses */
} Heading;

struct Headings {
    const Source *source;
    const Rules *rules;
    int next; /* the first comment not yet read */
    Heading in_force[SCOPE_COUNT];
};

Headings *headings_new(const Source *source, const Rules *rules)
{
    Headings *headings = g_new0(Headings, 1);

    headings->source = source;
    headings->rules = rules;
    return headings;
}

void headings_free(Headings *headings)
{
    for (Scope scope = 0; scope < SCOPE_COUNT; scope++)
        failure_hints_clear(&headings->in_force[scope].hints);
    g_free(headings);
}

/* The part of a block that is a banner, without the next test's own comment below it; empty if it is no banner. */
static Comment banner_of(const Source *source, Comment block)
{
    const Pattern *opening =
        PATTERN("\\A(?://[ \\t]*+\\R|/[/*][ \\t]*+(?:[-=*#~_/]{3}|[-=#]{2} )|"
                "\\N*?(?:[-=*#~]{3}[ */]*+(?:\\R|\\z)|\\R[ \\t/*]*[-=*#~]{4,}+[ */]*+(?:\\R|\\z)))");
    const Pattern *rule = PATTERN("\\A//\\s*+\\z|[-=*#~_/]{3}\\s*+\\z");
    const Span whole = {comment_at(source, block.first).start, comment_at(source, block.first + block.count - 1).end};

    /* It opens with a rule or an empty line, or its first line ends in a rule or is underlined. */
    if (!span_matches(source, (Span){whole.start, MIN(whole.end, whole.start + 400)}, opening, NULL))
        return (Comment){0};
    for (int i = 0; i < block.count; i++) {
        const Comment part = {.first = block.first, .count = i + 1};
        g_autofree char *text =
            span_matches(source, comment_at(source, block.first + i), rule, NULL) ? comment_text(source, part) : NULL;

        if (text && strpbrk(text, "aeiouAEIOU"))
            return part;
    }
    return block;
}

/* Where the last of `count` tests from `token` on ends. Twin headers count once. */
static guint end_of_tests(const Source *source, int token, guint count)
{
    guint low = 0;

    for (guint high = source->tests->len; low < high;) {
        const guint middle = low + (high - low) / 2;

        if (test_at(source, middle)->macro >= token)
            high = middle;
        else
            low = middle + 1;
    }
    for (guint i = low; i + 1 < source->tests->len; i++) {
        const Test *test = test_at(source, i);

        if ((test->end == NONE || test->end != test[1].end) && --count == 0)
            return token_at(source, MAX(test->close, test->end))->span.end;
    }
    return source->length;
}

static void open_heading(Headings *headings, Scope scope, Comment comment, int token, guint end)
{
    Heading *heading = &headings->in_force[scope];
    const guint start = comment_at(headings->source, comment.first).start;
    const gboolean adds = scope == SCOPE_FILE || scope == SCOPE_COUNTED || heading->token == token;

    if (!adds || heading->end <= start) {
        failure_hints_clear(&heading->hints);
        heading->end = 0;
    }
    heading->token = token;
    heading->end = MAX(heading->end, end);
    failure_hints_read_nearby(&heading->hints, headings->source, headings->rules, comment);
}

/* Whether its words make a comment a heading. A title such as "Pool tests" has to stand apart from the code. */
static gboolean is_worded_as_heading(const Headings *headings, const char *text, int token, gboolean stands_apart)
{
    const Pattern *onward = PATTERN("(?i)\\b(?:below|follow\\w*|next|from here|file)\\b");
    const Pattern *title = PATTERN("(?i)^(?:\\S+ ){0,3}tests\\b|\\b(?:tests|cases)\\W*$|^(?:all|everything|these)\\b");

    /* Over a fixture, "these tests" are that fixture's. */
    if (token_in(headings->source, token, "class struct template using") && !pattern_in(onward, text))
        return FALSE;
    return wording_group_size(text) == G_MAXUINT || rules_say(headings->rules, WORDS_HEADING, text) ||
           (stands_apart && pattern_in(title, text));
}

static gboolean is_among_declarations(const Source *source, int token)
{
    const int parent = token_at(source, token)->parent;

    return parent == NONE || outline_test_of(source, token) ||
           (token_at(source, parent)->block && syntax_function(source, token) == NONE);
}

/* `token` is the first after the block. */
static void read_block(Headings *headings, Comment block, int token)
{
    const Pattern *whole_file = PATTERN("(?i)\\bthis (?:whole |entire )?file\\b");
    const Source *source = headings->source;
    g_autofree char *text = g_strdelimit(comment_text(source, block), "\n", ' ');
    const guint next_line = source_next_line(source, comment_at(source, block.first + block.count - 1).end);
    const gboolean stands_apart = source_ends_line(source, next_line);
    const gboolean worded = is_worded_as_heading(headings, text, token, stands_apart);
    const Comment heading = worded ? block : banner_of(source, block);
    const guint size = wording_group_size(text);

    if ((worded || stands_apart) && pattern_in(whole_file, text))
        open_heading(headings, SCOPE_FILE, block, token, source->length);
    else if (size && size != G_MAXUINT && is_among_declarations(source, token))
        open_heading(headings, SCOPE_COUNTED, block, token, end_of_tests(source, token, size));
    else if (heading.count && is_among_declarations(source, token))
        open_heading(headings, SCOPE_SECTION, heading, token, source->length);
    else if (heading.count && (!size || size == G_MAXUINT))
        open_heading(headings, SCOPE_LIST, heading, token,
                     token_at(source, token_at(source, token_at(source, token)->parent)->match)->span.end);
}

void headings_read(Headings *headings, guint offset, FailureHints *hints)
{
    const Source *source = headings->source;
    const int end = source_comment_after(source, offset);

    while (headings->next < end) {
        const Comment block = comment_block(source, headings->next, end);
        const guint start = comment_at(source, block.first).start;
        const int token = source_token_after(source, start);
        const Test *test = outline_test_of(source, token);

        headings->next += block.count;
        if ((!test || test->macro == token) && source_starts_line(source, start))
            read_block(headings, block, token);
    }
    for (Scope scope = 0; scope < SCOPE_COUNT; scope++)
        if (offset < headings->in_force[scope].end)
            failure_hints_add(hints, &headings->in_force[scope].hints);
}
