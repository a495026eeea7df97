#include "tool/scan/surroundings.h"

#include "tool/scan/headings.h"
#include <string.h>

enum { MOST_BRANCHES = 64, LONGEST_BASE_LIST = 64 };

/* What a test's comments in one #if branch say. */
typedef struct {
    int branch;
    Trouble trouble;
} Part;

/* What has been read of one source. */
struct Surroundings {
    Source *source;
    const Rules *rules;
    Headings *headings;
    GHashTable *reasons;  /* a reason string -> its Trouble */
    GHashTable *own;      /* a comment's index and count -> its Trouble */
    GHashTable *above;    /* an offset -> the Trouble in the comments before it */
    GHashTable *branches; /* an #if branch -> the Trouble in the comments that lead it */
    GHashTable *classes;  /* a name -> the Trouble above that class and its bases */
    GHashTable *tests;    /* Test -> GArray of Part */
};

static void trouble_free(gpointer trouble)
{
    trouble_clear(trouble);
    g_free(trouble);
}

static Span line_of(const Source *source, guint offset)
{
    return (Span){offset, source_line_end(source, offset)};
}

static const Trouble *read_reason(const Surroundings *around, const char *reason)
{
    Trouble *trouble = g_hash_table_lookup(around->reasons, reason);

    if (!trouble) {
        trouble = g_new0(Trouble, 1);
        trouble_read_reason(trouble, around->rules, reason);
        g_hash_table_insert(around->reasons, g_strdup(reason), trouble);
    }
    return trouble;
}

static const Trouble *read_own(const Surroundings *around, Comment comment)
{
    g_autofree char *key = g_strdup_printf("%d+%d", comment.first, comment.count);
    Trouble *trouble = g_hash_table_lookup(around->own, key);

    if (!trouble) {
        trouble = g_new0(Trouble, 1);
        trouble_read_own(trouble, around->source, around->rules, comment);
        g_hash_table_insert(around->own, g_steal_pointer(&key), trouble);
    }
    return trouble;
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
    static Pattern *code;

    pattern_constant(&code, "\\A//\\s*+(?:\\}|TEST\\w*\\(.*\\}|[\\w:]+(?:[(<]| \\w+ =).*;)\\s*\\z");
    for (int count = comments.count; count > 0; count--) {
        const Span span = comment_at(source, comments.first + count - 1);

        if (span_matches(source, span, code, NULL) && source_ends_line(source, source_next_line(source, span.end)))
            return count;
    }
    return 0;
}

/* The comments between the previous code or directive and `offset`, across empty lines. */
static const Trouble *read_above(const Surroundings *around, guint offset)
{
    const Source *source = around->source;
    Trouble *trouble = g_hash_table_lookup(around->above, GUINT_TO_POINTER(offset));

    if (trouble)
        return trouble;

    const int directive = source_directive_after(source, offset) - 1;
    const guint previous = MAX(token_at(source, source_token_after(source, offset) - 1)->span.end,
                               directive == NONE ? 0 : directive_at(source, directive)->span.end);
    Comment comments = comment_within(source, (Span){previous, offset}, BOND_NEARBY);
    const int closing = previous && comments.count ? MIN(comments_closing(source, previous).count, comments.count) : 0;
    const int others = MAX(closing, count_dead_code(source, comments));

    comments.first += others;
    comments.count -= others;
    trouble = g_new0(Trouble, 1);
    trouble_read_nearby(trouble, source, around->rules, comments);
    g_hash_table_insert(around->above, GUINT_TO_POINTER(offset), trouble);
    return trouble;
}

static const Trouble *read_above_statement(const Surroundings *around, int token)
{
    return read_above(around, token_at(around->source, syntax_statement_first(around->source, token))->span.start);
}

/* The comments above a branch's #if and on its own directive, and the same for the branches around it. */
static const Trouble *read_branch(const Surroundings *around, int index)
{
    const Source *source = around->source;
    Trouble *trouble = g_hash_table_lookup(around->branches, GINT_TO_POINTER(index));

    if (trouble || index == NONE)
        return trouble;

    const Branch *branch = branch_at(source, index);
    trouble = g_new0(Trouble, 1);
    trouble_add(trouble, read_branch(around, branch->parent));
    trouble_add(trouble, read_above(around, directive_at(source, branch_at(source, branch->head)->open)->span.start));
    trouble_read_nearby(trouble, source, around->rules,
                        comment_trailing(source, directive_at(source, branch->open)->span.end, BOND_NEARBY));
    g_hash_table_insert(around->branches, GINT_TO_POINTER(index), trouble);
    return trouble;
}

static void read_class(const Surroundings *around, int name)
{
    const Source *source = around->source;
    g_autofree char *key = token_text(source, name);
    Trouble *trouble = g_new0(Trouble, 1);
    int last = name;

    trouble_add(trouble, read_above_statement(around, name));
    for (; last < name + LONGEST_BASE_LIST && !token_in(source, last, "{ ;"); last++) {
        g_autofree char *base = token_text(source, last);

        trouble_add(trouble, g_hash_table_lookup(around->classes, base));
    }
    trouble_read_nearby(trouble, source, around->rules,
                        comment_within(source, line_of(source, token_at(source, last)->span.end), BOND_NEARBY));
    g_hash_table_insert(around->classes, g_steal_pointer(&key), trouble);
}

/* Whether it stands in a function that ends before test `next`, which so cannot see it. */
static gboolean is_local(const Source *source, int token, guint next)
{
    const int end = token_at(source, syntax_function(source, token))->match;

    return end != NONE && (next == source->tests->len || test_at(source, next)->macro > end);
}

static void read_classes(const Surroundings *around)
{
    const Source *source = around->source;
    guint test = 0;

    for (int i = 0; i < (int)source->tokens->len; i++) {
        if (test < source->tests->len && test_at(source, test)->macro <= i) {
            i = MAX(i, test_at(source, test)->end);
            test++;
        } else if (token_at(source, i)->kind == TOKEN_KEYWORD && token_in(source, i, "class struct using") &&
                   token_in(source, i + 2, "{ : = final") && !token_in(source, i - 1, "< ,") &&
                   !is_local(source, i, test)) {
            read_class(around, i + 1);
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
    trouble_clear(&((Part *)part)->trouble);
}

/* The first part holds for every branch, and takes what is beyond the limit. */
static void add_part(GArray *parts, int branch, const Trouble *trouble)
{
    guint index = 0;

    while (index < parts->len && g_array_index(parts, Part, index).branch != branch)
        index++;
    if (index == MOST_BRANCHES)
        index = 0;
    else if (index == parts->len)
        g_array_append_vals(parts, &(Part){.branch = branch}, 1);
    trouble_add(&g_array_index(parts, Part, index).trouble, trouble);
}

static void read_test_head(const Surroundings *around, const Test *test, Trouble *trouble)
{
    const Source *source = around->source;
    g_autofree char *suite = token_text(source, test->suite);

    trouble_add(trouble, g_hash_table_lookup(around->classes, suite));
    trouble_add(trouble, read_above(around, token_at(source, test->macro)->span.start));
    trouble_add(trouble, read_branch(around, token_at(source, test->macro)->branch));
    trouble_read_nearby(trouble, source, around->rules,
                        comments_closing(source, token_at(source, MAX(test->close, test->end))->span.end));
}

static const GArray *read_test(const Surroundings *around, const Test *test)
{
    const Source *source = around->source;
    GArray *parts = g_hash_table_lookup(around->tests, test);

    if (parts)
        return parts;

    Part head = {.branch = NONE};
    read_test_head(around, test, &head.trouble);
    parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, part_clear);
    g_array_append_val(parts, head);

    const Comment inside =
        comment_within(source, tokens_span(source, test->macro, MAX(test->close, test->end)), BOND_NEARBY);
    for (int first = inside.first, end = inside.first + inside.count; first < end;) {
        const Comment block = comment_block(source, first, end);
        g_auto(Trouble) trouble = {0};

        trouble_read_nearby(&trouble, source, around->rules, block);
        if (!trouble_is_empty(&trouble))
            add_part(parts, branch_of_comment(source, first), &trouble);
        first += block.count;
    }
    g_hash_table_insert(around->tests, (gpointer)test, parts);
    return parts;
}

/* Outside a test: the comments above the site, and above each statement or class that it stands in. */
static void read_enclosing(const Surroundings *around, const Site *site, Trouble *trouble)
{
    const Source *source = around->source;

    trouble_add(trouble, read_above(around, site->extent.start));
    for (int token = site->anchor; token != NONE; token = token_at(source, token)->parent) {
        const int parent = token_at(source, token)->parent;

        if (parent == NONE || token_at(source, parent)->block)
            trouble_add(trouble, read_above_statement(around, token));
    }
}

Surroundings *surroundings_new(Source *source, const Rules *rules)
{
    Surroundings *around = g_new0(Surroundings, 1);

    around->source = source_ref(source);
    around->rules = rules;
    around->headings = headings_new(source, rules);
    around->reasons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, trouble_free);
    around->own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, trouble_free);
    around->above = g_hash_table_new_full(NULL, NULL, NULL, trouble_free);
    around->branches = g_hash_table_new_full(NULL, NULL, NULL, trouble_free);
    around->classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, trouble_free);
    around->tests = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    read_classes(around);
    return around;
}

void surroundings_free(Surroundings *around)
{
    g_hash_table_unref(around->tests);
    g_hash_table_unref(around->classes);
    g_hash_table_unref(around->branches);
    g_hash_table_unref(around->above);
    g_hash_table_unref(around->own);
    g_hash_table_unref(around->reasons);
    headings_free(around->headings);
    source_unref(around->source);
    g_free(around);
}

void surroundings_read(const Surroundings *around, const Site *site, const char *reason, Trouble *trouble)
{
    const Source *source = site->source;

    if (reason)
        trouble_add(trouble, read_reason(around, reason));
    for (guint i = 0; i < site->comments->len; i++)
        trouble_add(trouble, read_own(around, g_array_index(site->comments, Comment, i)));
    if (!source->tokens->len)
        return;
    headings_read(around->headings, site->extent.start, trouble);
    trouble_add(trouble, read_branch(around, site->branch));
    if (!site->test) {
        read_enclosing(around, site, trouble);
        return;
    }

    const GArray *parts = read_test(around, site->test);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);

        if (!branches_exclusive(source, part->branch, site->branch))
            trouble_add(trouble, &part->trouble);
    }
}
