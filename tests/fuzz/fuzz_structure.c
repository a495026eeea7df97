/* Tokens, brackets, conditionals and the questions asked of them. */
#include "tests/fuzz/common.h"
#include "tool/sites/site.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(Source) source = fuzz_source(bytes);

    outline_build(source, fuzz_rules(), NULL);
    for (int i = 0; i < (int)source->tokens->len; i++) {
        const Token *token = token_at(source, i);
        g_autoptr(GArray) arguments = syntax_arguments(source, i);

        g_assert_true(token->span.start < token->span.end && token->span.end <= size);
        g_assert_true(token->span.start >= token_at(source, i - 1)->span.end);
        g_assert_true(token->parent < i && token->match < (int)source->tokens->len);
        g_assert_true(!arguments->len || token->match > i);
        g_assert_true(syntax_statement_first(source, i) <= i && syntax_function(source, i) < i);
        g_assert_true(syntax_statement_last(source, i) < (int)source->tokens->len);
        g_assert_true(syntax_callee(source, i) < i && syntax_declaration(source, i) <= i);
    }
    return 0;
}
