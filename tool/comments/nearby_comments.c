#include "tool/comments/nearby_comments.h"

#include "tool/comments/headings.h"

enum { MOST_BRANCHES = 64, LONGEST_BASE_LIST = 64 };

/* What a test's comments in one #if branch say. */
typedef struct {
    int branch;
    FailureHints hints;
} Part;

/* What has been read of one source. */
struct NearbyComments {
    Source *source;
    const Rules *rules;
    Headings *headings;
    GHashTable *reasons;  /* a reason string -> its FailureHints */
    GHashTable *own;      /* a comment's index and count -> its FailureHints */
    GHashTable *above;    /* an offset -> the FailureHints in the comments before it */
    GHashTable *branches; /* an #if branch -> the FailureHints in the comments that lead it */
    GHashTable *classes;  /* a name -> the FailureHints above that class and its bases */
    GHashTable *tests;    /* Test -> GArray of Part */
};

static void failure_hints_free(gpointer hints)
{
    failure_hints_clear(hints);
    g_free(hints);
}

static Span line_of(const Source *source, guint offset)
{
    return (Span){offset, source_line_end(source, offset)};
}

static const FailureHints *read_reason(const NearbyComments *nearby, const char *reason)
{
    FailureHints *hints = g_hash_table_lookup(nearby->reasons, reason);

    if (!hints) {
        hints = g_new0(FailureHints, 1);
        failure_hints_read_reason(hints, nearby->rules, reason);
        g_hash_table_insert(nearby->reasons, g_strdup(reason), hints);
    }
    return hints;
}

static const FailureHints *read_own(const NearbyComments *nearby, Comment comment)
{
    g_autofree char *key = g_strdup_printf("%d+%d", comment.first, comment.count);
    FailureHints *hints = g_hash_table_lookup(nearby->own, key);

    if (!hints) {
        hints = g_new0(FailureHints, 1);
        failure_hints_read_own(hints, nearby->source, nearby->rules, comment);
        g_hash_table_insert(nearby->own, g_steal_pointer(&key), hints);
    }
    return hints;
}

/* The comments that close the code before `end`: on its line, or right below a `}` with an empty line after them. */
static Comment comments_closing(const Source *source, guint end)
{
    const Comment trailing = comment_trailing(source, end, BOND_NEARBY);
    const int first = source_comment_after(source, end);
    const guint next = source_next_line(source, end);

    if (trailing.count || (guint)first == source->comments->len || source->text[end - 1] != '}')
        return trailing;

    const Comment block = comment_block(source, first, (int)source->comments->len);
    const guint start = comment_at(source, first).start;
    const guint after = source_next_line(source, comment_at(source, first + block.count - 1).end);
    return source_line_start(source, start) == next && source_starts_line(source, start) &&
                   source_ends_line(source, after)
               ? block
               : trailing;
}

/* How many of the comments belong to code that is commented out, and is followed by an empty line. */
static int count_dead_code(const Source *source, Comment comments)
{
    const Pattern *code = PATTERN("\\A//\\s*+(?:\\}|" TEST_OPENING ".*\\}|[\\w:]+(?:[(<]| \\w+ =).*;)\\s*\\z");

    for (int count = comments.count; count > 0; count--) {
        const Span span = comment_at(source, comments.first + count - 1);

        if (span_matches(source, span, code, NULL) && source_ends_line(source, source_next_line(source, span.end)))
            return count;
    }
    return 0;
}

/* The comments between the previous code or directive and `offset`, across empty lines. */
static const FailureHints *read_above(const NearbyComments *nearby, guint offset)
{
    const Source *source = nearby->source;
    FailureHints *hints = g_hash_table_lookup(nearby->above, GUINT_TO_POINTER(offset));

    if (hints)
        return hints;

    const int directive = source_directive_after(source, offset) - 1;
    const guint previous = MAX(token_at(source, source_token_after(source, offset) - 1)->span.end,
                               directive == NONE ? 0 : directive_at(source, directive)->span.end);
    Comment comments = comment_within(source, (Span){previous, offset}, BOND_NEARBY);
    const int closing = previous && comments.count ? MIN(comments_closing(source, previous).count, comments.count) : 0;
    const int others = MAX(closing, count_dead_code(source, comments));

    comments.first += others;
    comments.count -= others;
    hints = g_new0(FailureHints, 1);
    failure_hints_read_nearby(hints, source, nearby->rules, comments);
    g_hash_table_insert(nearby->above, GUINT_TO_POINTER(offset), hints);
    return hints;
}

static const FailureHints *read_above_statement(const NearbyComments *nearby, int token)
{
    return read_above(nearby, token_at(nearby->source, syntax_statement_first(nearby->source, token))->span.start);
}

/* The comments above a branch's #if and on its own directive, and the same for the branches around it. */
static const FailureHints *read_branch(const NearbyComments *nearby, int index)
{
    const Source *source = nearby->source;
    FailureHints *hints = g_hash_table_lookup(nearby->branches, GINT_TO_POINTER(index));

    if (hints || index == NONE)
        return hints;

    const Branch *branch = branch_at(source, index);
    hints = g_new0(FailureHints, 1);
    failure_hints_add(hints, read_branch(nearby, branch->parent));
    failure_hints_add(hints,
                      read_above(nearby, directive_at(source, branch_at(source, branch->head)->open)->span.start));
    failure_hints_read_nearby(hints, source, nearby->rules,
                              comment_trailing(source, directive_at(source, branch->open)->span.end, BOND_NEARBY));
    g_hash_table_insert(nearby->branches, GINT_TO_POINTER(index), hints);
    return hints;
}

static void read_class(const NearbyComments *nearby, int name)
{
    const Source *source = nearby->source;
    g_autofree char *key = token_text(source, name);
    FailureHints *hints = g_new0(FailureHints, 1);
    int last = name;

    failure_hints_add(hints, read_above_statement(nearby, name));
    for (; last < name + LONGEST_BASE_LIST && !token_in(source, last, "{ ;"); last++) {
        g_autofree char *base = token_text(source, last);

        failure_hints_add(hints, g_hash_table_lookup(nearby->classes, base));
    }
    failure_hints_read_nearby(hints, source, nearby->rules,
                              comment_within(source, line_of(source, token_at(source, last)->span.end), BOND_NEARBY));
    g_hash_table_insert(nearby->classes, g_steal_pointer(&key), hints);
}

/* Whether it stands in a function that ends before test `next`, which so cannot see it. */
static gboolean is_local(const Source *source, int token, guint next)
{
    const int end = token_at(source, syntax_function(source, token))->match;

    return end != NONE && (next == source->tests->len || test_at(source, next)->macro > end);
}

static void read_classes(const NearbyComments *nearby)
{
    const Source *source = nearby->source;
    guint test = 0;

    for (int i = 0; i < (int)source->tokens->len; i++) {
        if (test < source->tests->len && test_at(source, test)->macro <= i) {
            i = MAX(i, test_at(source, test)->end);
            test++;
        } else if (token_at(source, i)->kind == TOKEN_KEYWORD && token_in(source, i, "class struct using") &&
                   token_in(source, i + 2, "{ : = final") && !token_in(source, i - 1, "< ,") &&
                   !is_local(source, i, test)) {
            read_class(nearby, i + 1);
        }
    }
}

/* The #if branch that a comment stands in. One on a directive's line counts as after it. */
static int branch_of_comment(const Source *source, int index)
{
    const guint start = comment_at(source, index).start;
    const int token = source_token_after(source, start);
    const int directive = source_directive_after(source, start);

    if ((guint)directive < source->directives->len &&
        directive_at(source, directive)->span.start < token_at(source, token)->span.start)
        return directive_at(source, directive)->branch;
    return token_at(source, token)->branch;
}

static void part_clear(gpointer part)
{
    failure_hints_clear(&((Part *)part)->hints);
}

/* The first part holds for every branch, and takes what is beyond the limit. */
static void add_part(GArray *parts, int branch, const FailureHints *hints)
{
    guint index = 0;

    while (index < parts->len && g_array_index(parts, Part, index).branch != branch)
        index++;
    if (index == MOST_BRANCHES)
        index = 0;
    else if (index == parts->len)
        g_array_append_vals(parts, &(Part){.branch = branch}, 1);
    failure_hints_add(&g_array_index(parts, Part, index).hints, hints);
}

static void read_test_head(const NearbyComments *nearby, const Test *test, FailureHints *hints)
{
    const Source *source = nearby->source;
    g_autofree char *suite = token_text(source, test->suite);

    failure_hints_add(hints, g_hash_table_lookup(nearby->classes, suite));
    failure_hints_add(hints, read_above(nearby, token_at(source, test->macro)->span.start));
    failure_hints_add(hints, read_branch(nearby, token_at(source, test->macro)->branch));
    failure_hints_read_nearby(hints, source, nearby->rules,
                              comments_closing(source, token_at(source, MAX(test->close, test->end))->span.end));
}

static const GArray *read_test(const NearbyComments *nearby, const Test *test)
{
    const Source *source = nearby->source;
    GArray *parts = g_hash_table_lookup(nearby->tests, test);

    if (parts)
        return parts;

    Part head = {.branch = NONE};
    read_test_head(nearby, test, &head.hints);
    parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, part_clear);
    g_array_append_val(parts, head);

    const Comment inside =
        comment_within(source, tokens_span(source, test->macro, MAX(test->close, test->end)), BOND_NEARBY);
    for (int first = inside.first, end = inside.first + inside.count; first < end;) {
        const Comment block = comment_block(source, first, end);
        g_auto(FailureHints) hints = {0};

        failure_hints_read_nearby(&hints, source, nearby->rules, block);
        hints.purpose = NULL; /* in a body, "manually" and the like describe the code */
        if (!failure_hints_is_empty(&hints))
            add_part(parts, branch_of_comment(source, first), &hints);
        first += block.count;
    }
    g_hash_table_insert(nearby->tests, (gpointer)test, parts);
    return parts;
}

/* Outside a test: the comments above the site, and above each statement or class that it stands in. */
static void read_enclosing(const NearbyComments *nearby, const Site *site, FailureHints *hints)
{
    const Source *source = nearby->source;

    failure_hints_add(hints, read_above(nearby, site->extent.start));
    for (int token = site->anchor; token != NONE; token = token_at(source, token)->parent) {
        const int parent = token_at(source, token)->parent;

        if (parent == NONE || token_at(source, parent)->block)
            failure_hints_add(hints, read_above_statement(nearby, token));
    }
}

NearbyComments *nearby_comments_new(Source *source, const Rules *rules)
{
    NearbyComments *nearby = g_new0(NearbyComments, 1);

    nearby->source = source_ref(source);
    nearby->rules = rules;
    nearby->headings = headings_new(source, rules);
    nearby->reasons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, failure_hints_free);
    nearby->own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, failure_hints_free);
    nearby->above = g_hash_table_new_full(NULL, NULL, NULL, failure_hints_free);
    nearby->branches = g_hash_table_new_full(NULL, NULL, NULL, failure_hints_free);
    nearby->classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, failure_hints_free);
    nearby->tests = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    read_classes(nearby);
    return nearby;
}

void nearby_comments_free(NearbyComments *nearby)
{
    g_hash_table_unref(nearby->tests);
    g_hash_table_unref(nearby->classes);
    g_hash_table_unref(nearby->branches);
    g_hash_table_unref(nearby->above);
    g_hash_table_unref(nearby->own);
    g_hash_table_unref(nearby->reasons);
    headings_free(nearby->headings);
    source_unref(nearby->source);
    g_free(nearby);
}

void nearby_comments_read(const NearbyComments *nearby, const Site *site, const char *reason, FailureHints *hints)
{
    const Source *source = site->source;

    if (reason)
        failure_hints_add(hints, read_reason(nearby, reason));
    for (guint i = 0; i < site->comments->len; i++)
        failure_hints_add(hints, read_own(nearby, g_array_index(site->comments, Comment, i)));
    if (!source->tokens->len)
        return;
    headings_read(nearby->headings, site->extent.start, hints);
    failure_hints_add(hints, read_branch(nearby, site->branch));
    if (!site->test) {
        read_enclosing(nearby, site, hints);
        return;
    }

    const GArray *parts = read_test(nearby, site->test);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);

        if (!branches_exclusive(source, part->branch, site->branch))
            failure_hints_add(hints, &part->hints);
    }
}
