/* Where a finding stands among its source's tokens, and in what shape: all that its kind needs to probe and rewrite it.
 */
#pragma once
#include "tool/syntax/comment_blocks.h"
#include "tool/syntax/outline.h"
#include "tool/syntax/syntax.h"

typedef enum {
    SHAPE_TEST,          /* TEST(Suite, DISABLED_Name), TEST(DISABLED_Suite, Name), or a DISABLED_ macro */
    SHAPE_INSTANTIATION, /* INSTANTIATE_TEST_SUITE_P(DISABLED_Prefix, ...) */
    SHAPE_ALIAS,         /* #define MAYBE_Name DISABLED_Name */
    SHAPE_VALUE,         /* a tolerance within an expression */
    SHAPE_VARIABLE,      /* a tolerance that initialises or is assigned to a variable */
    SHAPE_COMPUTED,      /* a tolerance that is no plain number */
    SHAPE_INSERT,        /* list->insert({"name", ...}); */
    SHAPE_ELEMENT,       /* an element of an initializer list or array */
    SHAPE_TEXT_ENTRY,    /* an entry of a list outside C++ */
    SHAPE_SKIP,          /* a skipping statement */
    SHAPE_COMPILED_OUT,  /* an #if branch that stands in for statements */
    SHAPE_GUARDED_SKIP,  /* a skipping statement under a condition that is known only at run time */
    SHAPE_MARKER,        /* a tag, decorator or argument in a test's header */
    SHAPE_PASTED,        /* a macro that puts the prefix before a test's name */
    SHAPE_LEFT_OUT,      /* a whole test under an #if */
    SHAPE_EXCLUSION,     /* a pattern, test or source in a build file or script */
} Shape;

struct Site {
    Source *source;
    Shape shape;
    Span span;                /* the name, number or skip itself */
    int anchor;               /* the token at `span`, or the nearest one for a directive */
    Range range;              /* the header, tolerance expression, element or statement */
    Span extent;              /* the same in bytes; the directive for an alias, the entry for a text list */
    int variable;             /* the tolerance's or the list's variable, or NONE */
    int branch;               /* the #if branch it stands in, or NONE */
    int directive;            /* of an alias */
    const Test *test;         /* the enclosing or disabled test, or NULL */
    Span list;                /* the text list it belongs to */
    char *type;               /* a tolerance's arithmetic type, if the code names one */
    gboolean integer;         /* the tolerance takes whole numbers only */
    gboolean carried;         /* `variable` carries it to its uses */
    gboolean numbered_last;   /* it has no say in the ids of other findings */
    gboolean names_platform;  /* its macro does */
    gboolean either_or;       /* a CMake `if` around it can hold in several ways */
    const char *comment_mark; /* that begins a comment in its file */
    GArray *comments;         /* Comment */
    Comment note;             /* that `quarantine` has put above it; no part of `comments` */
};

/* One source being matched against the rules. */
typedef struct {
    const Rules *rules;
    const GPtrArray *learned; /* the rules that the source and its headers teach */
    Source *source;
    GPtrArray *findings;
    GHashTable *taken; /* offsets that have a finding */
    GPtrArray *hints;  /* warnings of what may be a workaround, and could not be read as one */
} Matching;

/* Adds a finding at `span`, or returns NULL if an earlier rule has one there. */
Finding *site_add(Matching *matching, const Rule *rule, Shape shape, Span span, Range range);

/* Takes back the finding that was added last. */
void site_withdraw(Matching *matching);

/* Ties a comment to a finding, unless it is empty or tied already. */
void site_add_comment(Site *site, Comment comment);

/* Ties the comments above and on the #if line of the branch that the site opens. */
void site_add_branch_comments(Site *site);

/* The branch that the directive at `offset` opens, or NONE. */
int site_branch_opened_at(const Source *source, guint offset);

/* Whether an #if names no macro but those of platforms. */
gboolean site_asks_platform_only(const Matching *matching, const Directive *directive);

/* Whether a rule's prefix switches this test off. */
gboolean site_test_is_disabled(const Source *source, const Test *test, const Rules *rules);

/* The braces of the finding's test; `first` is NONE if it has none. */
Range site_test_body(const Site *site);

/* The conditions (Range) of the `if` statements around a token, outermost first. */
GArray *site_conditions(const Source *source, int token);

/* The name of the function that has this body; NONE for a lambda. */
int site_function_name(const Source *source, int body);

/* Whether a function goes by that name even where statements are read as for ids. Stored ids were made without the
 * tolerances that any other helper is given, so those must not change them. */
gboolean site_is_named_in_ids(const Source *source, int body, int name);

/* Whether the bytes hold the name of any macro that declares tests. */
gboolean site_names_a_test_macro(const Rules *rules, const char *text, gsize length);

/* The name token at `offset` if the rule's `name` matches it, else NONE. */
int match_name(const Matching *matching, const Rule *rule, guint offset, Match *match);
