/* The functions of a source, and the statements of a block. */
#pragma once
#include "tool/syntax/syntax.h"

/* The `{` (int) of every function that stands in no other. */
GArray *flow_functions(const Source *source);

/* The statements (Range) directly in a block. One with `else` or `catch` parts is a single statement. */
GArray *flow_statements(const Source *source, int block);

/* The `{` of the one block that a statement runs: itself, or that of a loop, or of an `if` without `else`; or NONE. */
int flow_block_of(const Source *source, Range statement);

/* Whether one of the words, which are separated by spaces, stands in the range. */
gboolean flow_mentions(const Source *source, Range range, const char *words);

/* Whether a token runs only under some condition of its function, or in a lambda. */
gboolean flow_is_conditional(const Source *source, int token);

/* Words that look like a call within a declaration, and are not its name. */
#define NAMELESS_CALLS "__attribute__ __declspec alignas decltype noexcept"

/* The name of the function, variable or class whose declaration, outside any function, holds a token; or NONE. A
 * template's head, macro calls, attributes and a return type may come before it. For an operator it is the word
 * `operator`. */
int flow_declared_name(const Source *source, int token);

/* The `[` that begins a lambda, if the brace is a lambda's; else NONE. */
int flow_lambda_start(const Source *source, int body);

/* The lambda's `{` in `name = [...](...) {...};`, or NONE. */
int flow_lambda_body(const Source *source, int name);

/* The `{` of the innermost lambda around a token, or else that of its function. */
int flow_innermost_function(const Source *source, int token);

/* The name of the namespace or class that a brace opens, or NONE. Of `a::b` it is the last part. */
int flow_scope_name(const Source *source, int brace);

/* The name of the class that a token stands in, or whose member its function is; NONE if there is none. */
int flow_class_of(const Source *source, int token);

/* The `(` of the call of which the range is one whole argument, or NONE. */
int flow_call_of(const Source *source, Range argument);

/* Whether a name is written as macros are. */
gboolean flow_is_macro_name(const Source *source, int name);
