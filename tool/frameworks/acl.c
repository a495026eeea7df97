/* Arm Compute Library's validation framework. Its assertions are marked where they stand. */
#include "tool/frameworks/framework.h"

static gboolean is_header(const char *included)
{
    return g_str_has_suffix(included, "tests/framework/Asserts.h") ||
           g_str_has_suffix(included, "tests/framework/Macros.h");
}

static Check check_of(const Source *source, Span word)
{
    const Pattern *pattern = PATTERN("^(?:validate\\w*|ARM_COMPUTE_(?:EXPECT|ASSERT)\\w*)$");

    return span_matches(source, word, pattern, NULL) ? CHECK_UNCOUNTED : CHECK_NONE;
}

const Framework framework_acl = {
    .runner = "acl",
    .title = "Compute Library",
    .is_header = is_header,
    .check_of = check_of,
    .signs[SIGN_ASSERTS] = "\\b(?:validate\\w*\\(|ARM_COMPUTE_(?:EXPECT|ASSERT))",
};
