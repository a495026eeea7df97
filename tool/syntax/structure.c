/* The open brackets form a chain through Token.parent, so one index is the whole state. Each branch of a conditional
 * starts from the state at its #if. After #endif the first live branch's state goes on, and brackets that the other
 * branches left open become twins of the ones it left open. */
#include "tool/syntax/structure.h"

#include "tool/base/limits.h"
#include "tool/syntax/syntax.h"
#include <string.h>

typedef struct {
    int top;
    guint depth;
} Brackets;

typedef struct {
    Brackets before, after;
    gboolean has_after;
} Conditional;

typedef struct {
    int twin, model;
} Twin;

typedef struct {
    Source *source;
    Token *tokens;
    int count; /* code tokens so far */
    Brackets open;
    int branch;
    GArray *conditionals, *twins;
    GArray *braces; /* int: each `{` that may turn out to be a bare block */
} Builder;

static char first_byte(const Builder *builder, const Token *token)
{
    return builder->source->text[token->span.start];
}

static gboolean breaks_line(const char *text, guint start, guint end)
{
    for (guint at = start; at < end; at++) {
        if (text[at] == '\n' || text[at] == '\r')
            return TRUE;
        if (text[at] != '\\')
            continue;
        while (at + 1 < end && (text[at + 1] == ' ' || text[at + 1] == '\t'))
            at++;
        at += at + 2 < end && text[at + 1] == '\r' && text[at + 2] == '\n' ? 2 : 1;
    }
    return FALSE;
}

static gboolean in_dead_branch(const Builder *builder)
{
    const Source *source = builder->source;

    for (int branch = builder->branch; branch != NONE; branch = branch_at(source, branch)->parent) {
        const Directive *open = directive_at(source, branch_at(source, branch)->open);

        if (open->count == 3 && span_is(source, directive_word(source, open, 2), "0"))
            return TRUE;
    }
    return FALSE;
}

static void close_bracket(Builder *builder, Token *token, char opener)
{
    int open = builder->open.top;
    guint depth = builder->open.depth;

    if (open == NONE || first_byte(builder, &builder->tokens[open]) != opener) {
        if (!in_dead_branch(builder))
            source_note_flaw(builder->source, token->span.start, "this bracket has no partner");
        /* A brace closes what was left open inside its block, so the damage stays in that block. */
        for (; opener == '{' && open != NONE && first_byte(builder, &builder->tokens[open]) != '{'; depth--)
            open = builder->tokens[open].parent;
        if (opener != '{' || open == NONE)
            return;
    }
    token->match = open;
    token->parent = builder->tokens[open].parent;
    builder->tokens[open].match = builder->count;
    builder->open = (Brackets){token->parent, depth - 1};
}

/* Whether what stands before the `{` being added makes it a block. Others become one by holding a statement. */
static gboolean opens_block(const Builder *builder)
{
    int before = builder->count - 1;

    if (token_in(builder->source, before, "else do try ;"))
        return TRUE;
    while (token_in(builder->source, before, "const volatile noexcept override final mutable & &&"))
        before--;
    return token_is(builder->source, before, ")");
}

/* Whether the `{` being added stands where a declaration can, and does not open a row of a table. */
static gboolean may_follow_head(const Builder *builder, const Token *token)
{
    return builder->count && (token->parent == NONE || first_byte(builder, &builder->tokens[token->parent]) == '{') &&
           !strchr("={,", first_byte(builder, token - 1));
}

/* The brace around a statement is a block, and so is one that opens with that block. */
static void note_statement(Builder *builder, const Token *token)
{
    for (int open = token->parent; open != NONE && first_byte(builder, &builder->tokens[open]) == '{';
         open = builder->tokens[open].parent == open - 1 ? open - 1 : NONE)
        builder->tokens[open].block = TRUE;
}

static void add_code(Builder *builder, const Token *read)
{
    static const char openers[] = "([{";
    static const char closers[] = ")]}";
    Token *token = &builder->tokens[builder->count];

    *token = *read;
    token->parent = builder->open.top;
    token->branch = builder->branch;
    if (token->kind == TOKEN_PUNCTUATION && token->span.end - token->span.start == 1) {
        const char c = first_byte(builder, token);

        if (c == '(' || c == '[' || c == '{') {
            token->block = c == '{' && opens_block(builder);
            if (c == '{' && !token->block && may_follow_head(builder, token))
                g_array_append_val(builder->braces, builder->count);
            builder->open = (Brackets){builder->count, builder->open.depth + 1};
        } else if (c == ')' || c == ']' || c == '}') {
            close_bracket(builder, token, openers[strchr(closers, c) - closers]);
        } else if (c == ';') {
            note_statement(builder, token);
        }
    } else if (token->kind == TOKEN_KEYWORD && token->parent != NONE && !builder->tokens[token->parent].block &&
               token_in(builder->source, builder->count, "if for while switch try")) {
        note_statement(builder, token);
    }
    builder->count++;
}

static void open_branch(Builder *builder, int head, int parent)
{
    GArray *branches = builder->source->branches;
    const int index = (int)branches->len;
    const Branch branch = {head == NONE ? index : head,
                           NONE,
                           parent,
                           (int)builder->source->directives->len - 1,
                           NONE,
                           builder->count,
                           builder->count};

    g_array_append_val(branches, branch);
    builder->branch = index;
}

static void close_branch(Builder *builder, Conditional *conditional)
{
    Branch *branch = &g_array_index(builder->source->branches, Branch, builder->branch);

    branch->close = (int)builder->source->directives->len - 1;
    branch->end = builder->count;
    if (in_dead_branch(builder))
        return;
    if (!conditional->has_after) {
        conditional->after = builder->open;
        conditional->has_after = TRUE;
    } else if (conditional->after.depth == builder->open.depth) {
        for (Twin pair = {builder->open.top, conditional->after.top}; pair.twin != pair.model;) {
            g_array_append_val(builder->twins, pair);
            pair = (Twin){builder->tokens[pair.twin].parent, builder->tokens[pair.model].parent};
        }
    }
}

static void follow_conditional(Builder *builder, Directive *directive)
{
    Source *source = builder->source;
    g_autofree char *word = span_text(source, directive_word(source, directive, 1));
    const gboolean ends = g_str_equal(word, "endif");

    if (g_str_equal(word, "if") || g_str_equal(word, "ifdef") || g_str_equal(word, "ifndef")) {
        const Conditional conditional = {builder->open, builder->open, FALSE};

        g_array_append_val(builder->conditionals, conditional);
        open_branch(builder, NONE, builder->branch);
        return;
    }
    if (!ends && !g_str_equal(word, "else") && !g_str_has_prefix(word, "elif"))
        return;
    if (builder->branch == NONE) {
        source_note_flaw(source, directive->span.start, "this directive has no #if");
        return;
    }

    Conditional *conditional = &g_array_index(builder->conditionals, Conditional, builder->conditionals->len - 1);
    const int closed = builder->branch;
    const Branch branch = *branch_at(source, closed);
    close_branch(builder, conditional);
    directive->branch = branch.parent;
    builder->open = ends ? conditional->after : conditional->before;
    if (ends) {
        builder->branch = branch.parent;
        g_array_set_size(builder->conditionals, builder->conditionals->len - 1);
    } else {
        open_branch(builder, branch.head, branch.parent);
        g_array_index(source->branches, Branch, closed).next = builder->branch;
    }
}

/* Takes the directive whose `#` is token `at`, and returns the index of its last token. */
static guint add_directive(Builder *builder, guint at)
{
    Source *source = builder->source;
    Directive directive = {builder->tokens[at].span, 0, (int)source->directive_tokens->len, 0, builder->branch};

    for (;; at++) {
        const Token *token = &builder->tokens[at];

        if (token->kind == TOKEN_COMMENT) {
            g_array_append_val(source->comments, token->span);
        } else {
            g_array_append_vals(source->directive_tokens, token, 1);
            directive.span.end = token->span.end;
            directive.count++;
        }
        if (at + 1 == source->tokens->len || breaks_line(source->text, token->span.end, token[1].span.start))
            break;
    }
    directive.end = MAX(builder->tokens[at].span.end, source_line_end(source, builder->tokens[at].span.end));
    g_array_append_val(source->directives, directive);
    follow_conditional(builder, &g_array_index(source->directives, Directive, source->directives->len - 1));
    return at;
}

static gboolean holds_block(const Source *source, int open)
{
    for (int i = open + 1; i < token_at(source, open)->match; i = MAX(i, token_at(source, i)->match) + 1)
        if (token_at(source, i)->block)
            return TRUE;
    return FALSE;
}

/* Whether a brace with no statement of its own is a namespace's, a class's, or an empty function's. */
static gboolean is_bare_block(const Source *source, int open)
{
    const int keyword = syntax_scope_keyword(source, open);
    const Token *after = token_at(source, open + 2);

    if (token_is(source, keyword, "namespace") ||
        (token_is(source, keyword, "extern") && token_at(source, open - 1)->kind == TOKEN_STRING) ||
        (token_in(source, keyword, "class struct union") && holds_block(source, open)))
        return TRUE;
    /* As in `auto Run() -> void {}`. No word follows an initializer. */
    return token_at(source, open)->match == open + 1 && (after->kind == TOKEN_NAME || after->kind == TOKEN_KEYWORD) &&
           !branches_exclusive(source, token_at(source, open)->branch, after->branch) &&
           syntax_function(source, open) == NONE;
}

/* Inner ones come first, since a class is told by the blocks in it. */
static void find_bare_blocks(const Builder *builder)
{
    for (guint i = builder->braces->len; i-- > 0;) {
        const int open = g_array_index(builder->braces, int, i);
        Token *token = &builder->tokens[open];

        if (!token->block && is_bare_block(builder->source, open))
            token->block = token->bare = TRUE;
    }
}

static void finish(Builder *builder)
{
    Source *source = builder->source;

    for (guint i = builder->twins->len; i-- > 0;) {
        const Twin pair = g_array_index(builder->twins, Twin, i);

        if (builder->tokens[pair.model].match > pair.twin)
            builder->tokens[pair.twin].match = builder->tokens[pair.model].match;
        builder->tokens[pair.twin].block |= builder->tokens[pair.model].block;
    }
    if (builder->branch != NONE)
        source_note_flaw(source, directive_at(source, branch_at(source, builder->branch)->open)->span.start,
                         "this conditional has no #endif");
    if (builder->open.top != NONE)
        source_note_flaw(source, builder->tokens[builder->open.top].span.start, "this bracket is never closed");
    g_array_set_size(source->tokens, (guint)builder->count);
    find_bare_blocks(builder);
}

void structure_build(Source *source)
{
    g_autoptr(GArray) conditionals = g_array_new(FALSE, FALSE, sizeof(Conditional));
    g_autoptr(GArray) twins = g_array_new(FALSE, FALSE, sizeof(Twin));
    g_autoptr(GArray) braces = g_array_new(FALSE, FALSE, sizeof(int));
    Builder builder = {source, (Token *)(gpointer)source->tokens->data, 0, {NONE, 0}, NONE, conditionals, twins,
                       braces};
    guint code_end = 0;

    for (guint at = 0; at < source->tokens->len; at++) {
        const Token token = builder.tokens[at];

        if (token.kind == TOKEN_COMMENT) {
            g_array_append_val(source->comments, token.span);
        } else if (source->text[token.span.start] == '#' && token.span.end == token.span.start + 1 &&
                   (!code_end || source_line_start(source, token.span.start) >= code_end)) {
            at = add_directive(&builder, at);
        } else {
            add_code(&builder, &token);
            code_end = token.span.end;
        }
        if (builder.open.depth > LIMIT_NESTING || conditionals->len > LIMIT_NESTING) {
            source->too_deep = TRUE;
            break;
        }
    }
    finish(&builder);
}
