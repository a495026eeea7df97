/* A source file as bytes, with its tokens, comments and conditionals. The bytes are never decoded.
 *
 * Tokens cover every #if branch. Brackets are matched within each branch, so twin headers over one body both pair with
 * its closing brace. Tokens, comments, directives and branches are named by their index; NONE stands for no index.
 * Calling sequence: source_new, lexer_read (which calls structure_build), outline_build. */
#pragma once
#include "tool/base/sieve.h"
#include "tool/model/learned_rules.h"
#include <string.h>

enum { NONE = -1 };

typedef enum { TOKEN_PUNCTUATION, TOKEN_KEYWORD, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_COMMENT } TokenKind;

typedef struct {
    Span span;
    int match;  /* a bracket's partner */
    int parent; /* the innermost open bracket around it */
    int branch; /* the innermost #if branch around it */
    guint8 kind;
    guint8 block; /* a `{` that holds statements or declarations, not an initializer */
    guint8 bare;  /* a block of which only its place tells so, as a namespace of nothing but functions */
} Token;

typedef struct {
    Span span;        /* from `#` to the last token, comments aside */
    guint end;        /* the end of its last line, before the line break */
    int first, count; /* in Source.directive_tokens; the first is `#` */
    int branch;       /* the branch it stands in */
} Directive;

typedef struct {
    int head, next;  /* the conditional's first branch, and the branch after this one */
    int parent;      /* the branch around the conditional */
    int open, close; /* directives; close is NONE if the file ends first */
    int first, end;  /* tokens, half-open */
} Branch;

/* A test's declaration, or an instantiation of a suite (then `name` is the prefix and there is no body). */
typedef struct {
    const TestMacros *macros;
    int macro, close; /* the header runs from the macro to its `)` */
    int suite, name;
    int body, end;    /* the braces, or NONE */
    char *key;        /* as a runner names it: Suite.Name, Outer/Inner/Name, or its title */
    gboolean by_line; /* that is a guess, since a macro has a say in it */
} Test;

typedef struct {
    char *path;
    GBytes *bytes;
    const char *text;
    guint length;
    GArray *lines;            /* guint: where each line starts */
    GArray *tokens;           /* Token: code, without comments and directives */
    GArray *comments;         /* Span */
    GArray *directives;       /* Directive */
    GArray *directive_tokens; /* Token */
    GArray *branches;         /* Branch */
    GArray *tests;            /* Test */
    GArray *suites;           /* Test: what opens a nested suite, with no body, and `end` at its last token */
    GHashTable *aliases;      /* macro -> GPtrArray of the names it is defined as */
    char *flaw;               /* "line:column: what is unbalanced", or NULL */
    gboolean too_deep;
    Sifting *sifting;              /* of `text` by the rules' prefilter, or NULL */
    LearnedRules *taught;          /* by the headers that it includes, or NULL */
    GBytes *view;                  /* of a patch: what `text` points into, in place of `bytes`. See patch/patch.h. */
    GArray *patch_lines;           /* guint: for each line of the view */
    GArray *commands;              /* of a CMake file, made on demand by cmake/commands.c */
    int *same_before, *same_after; /* links between equal names, made on demand by syntax.c */
} Source;

Source *source_new(const char *path, GBytes *bytes);
Source *source_ref(Source *source);
void source_unref(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)

/* Whether a file of this name is compiled by itself, as a header is not. */
gboolean source_is_unit(const char *path);

/* Keeps the first flaw only. */
void source_note_flaw(Source *source, guint offset, const char *what);

/* Lines count from 1. A line starts after any byte order mark, and ends before its line break. */
guint source_line(const Source *source, guint offset);
guint source_line_start(const Source *source, guint offset);
guint source_line_end(const Source *source, guint offset);
guint source_next_line(const Source *source, guint offset);
/* The line break in use around `offset`. */
const char *source_newline(const Source *source, guint offset);
gboolean source_is_blank(const Source *source, guint start, guint end);
gboolean source_starts_line(const Source *source, guint offset);
gboolean source_ends_line(const Source *source, guint offset);

char *span_text(const Source *source, Span span);
gboolean span_matches(const Source *source, Span span, const Pattern *pattern, Match *match);

static inline gboolean span_is(const Source *source, Span span, const char *text)
{
    return span.end - span.start == strlen(text) && memcmp(source->text + span.start, text, span.end - span.start) == 0;
}

/* An index out of range gives an empty token, so neighbours can be looked at without checks. */
static inline const Token *token_at(const Source *source, int index)
{
    static const Token empty = {.match = NONE, .parent = NONE, .branch = NONE};

    return (guint)index < source->tokens->len ? &g_array_index(source->tokens, Token, index) : &empty;
}

static inline gboolean token_is(const Source *source, int index, const char *text)
{
    return span_is(source, token_at(source, index)->span, text);
}

/* Whether the token is one of the words in `choices`, which are separated by spaces. */
gboolean token_in(const Source *source, int index, const char *choices);
gboolean token_has_prefix(const Source *source, int index, const char *prefix);
gboolean tokens_equal(const Source *source, int a, int b);
char *token_text(const Source *source, int index);
Span tokens_span(const Source *source, int first, int last);
/* The tokens on one line: one space where there was any gap. */
char *tokens_text(const Source *source, int first, int last);

/* Finds the next place of a rule's trigger, from `offset` on. */
gboolean source_find_trigger(const Source *source, const Rule *rule, guint offset, Match *match);

/* The first token, comment or directive that ends after `offset`; the count if there is none. */
int source_token_after(const Source *source, guint offset);
int source_comment_after(const Source *source, guint offset);
int source_directive_after(const Source *source, guint offset);
gboolean source_has_directive(const Source *source, Span span);
gboolean source_has_comment(const Source *source, Span span);

Span comment_at(const Source *source, int index);
const Directive *directive_at(const Source *source, int index);
/* A directive's nth token, 0 being `#`; empty past its end. */
Span directive_word(const Source *source, const Directive *directive, int n);
const Branch *branch_at(const Source *source, int index);
/* Whether no build can compile both branches. */
gboolean branches_exclusive(const Source *source, int a, int b);
