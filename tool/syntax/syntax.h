/* Questions about C++ that brackets and neighbouring tokens can answer: arguments, statements, scopes, variables. */
#pragma once
#include "tool/syntax/source.h"

/* Tokens from `first` to `last`, both included. */
typedef struct {
    int first, last;
} Range;

/* The comma-separated parts (Range) inside the bracket `open`. Commas in template arguments do not separate. */
GArray *syntax_arguments(const Source *source, int open);

/* The `>` for the `<` at `open`, or NONE if it does not open template arguments. */
int syntax_template_end(const Source *source, int open);

/* The same in the head of a declaration, where any expression may stand between the two. */
int syntax_angles_end(const Source *source, int open);

/* The name before the bracket `open` and any template arguments, or NONE. */
int syntax_callee(const Source *source, int open);

/* The first token of a name qualified by `::`. */
int syntax_qualified_start(const Source *source, int name);

/* Whether the brackets hold parameter declarations rather than values. */
gboolean syntax_is_parameter_list(const Source *source, int open);

/* The statement around a token, with any `if (...)` that leads it. Its last token is `;` or a block's `}`. */
int syntax_statement_first(const Source *source, int token);
int syntax_statement_last(const Source *source, int token);

/* For ids alone, to which a bare block is no block: the token or bracket that stands directly in a block, and the
 * statement around it. */
int syntax_level_in_id(const Source *source, int token);
Range syntax_statement_in_id(const Source *source, int token);

/* The keyword that makes a brace a namespace's or a class's, or NONE if it holds code or values. */
int syntax_scope_keyword(const Source *source, int brace);

/* The `{` of the outermost function or lambda around a token, or NONE. */
int syntax_function(const Source *source, int token);
/* The word that a finding in that function is named for, or NONE. Ids are made from it, so it stays a rough guess;
 * flow_declared_name() gives the name that calls the function. */
int syntax_function_name(const Source *source, int body);

/* Whether other files cannot name what is declared in the statement around `token`. */
gboolean syntax_is_file_local(const Source *source, int token);

/* The previous and next token that is the same name, or NONE. */
int syntax_same_before(Source *source, int name);
int syntax_same_after(Source *source, int name);
/* The first token that is this name, or NONE. */
int syntax_find_name(const Source *source, const char *name);

gboolean syntax_is_declaration(const Source *source, int name);

/* The declaration that a name refers to, or NONE. Of #if twins it gives the first. */
int syntax_declaration(Source *source, int name);

/* Every later mention (int) of what `declaration` declares, twin declarations included. */
GArray *syntax_mentions(Source *source, int declaration);

/* Whether a mention declares or assigns the variable rather than reads it. */
gboolean syntax_is_definition(const Source *source, int name);
