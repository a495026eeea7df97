#include "tests/fuzz/common.h"

#include "tool/syntax/lexer.h"

const Rules *fuzz_rules(void)
{
    static Rules *rules;
    static char *const none[] = {NULL};

    if (!rules)
        rules = rules_load(none, ".", none, NULL);
    return rules;
}

Source *fuzz_source(GBytes *bytes)
{
    Source *source = source_new("t.cc", bytes);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();

    g_ptr_array_add(batch, source);
    g_assert_true(lexer_read(batch, NULL));
    return source;
}
