/* Catch2 2 and 3. catch2.inc counts their assertions. */
#include "tool/frameworks/framework.h"

static gboolean is_header(const char *included)
{
    return pattern_in(PATTERN("(?:\\A|/)catch(?:|_all|_amalgamated|_session|_\\w*test_macros)\\.h(?:h|pp|xx)?\\z"),
                      included);
}

static gboolean is_own_source(const char *path, const char *text, gsize length)
{
    const Pattern *named = PATTERN("(?:\\A|/)catch[^/]*\\z");

    return pattern_in(named, path) && pattern_find(PATTERN("Two Blue Cubes|Copyright Catch2 Authors"), text,
                                                   MIN(length, FRAMEWORK_NOTICE_BYTES), 0, NULL);
}

static Check check_of(const Source *source, Span word)
{
    const Pattern *pattern =
        PATTERN("^(?:CATCH_)?(?:(?<failure>FAIL(?:_CHECK)?)|(?<static>STATIC_(?:REQUIRE|CHECK)\\w*)|"
                "(?:REQUIRE|CHECK)(?:_FALSE|_THAT|_THROWS\\w*|_NOTHROW)?)$");
    Match match;

    if (!span_matches(source, word, pattern, &match))
        return CHECK_NONE;
    if (match_span(&match, "failure").end)
        return CHECK_FAILURE;
    return match_span(&match, "static").end ? CHECK_UNCOUNTED : CHECK_COUNTED;
}

static const FrameworkCopy copies[] = {
    {.files = "src/catch2/catch_session.hpp src/catch2/catch_session.cpp"},
    {.files = "include/catch.hpp include/internal/catch_session.cpp"},
    {0},
};

static const char *is_running(const char *instance, G_GNUC_UNUSED const GPtrArray *siblings)
{
    g_autofree char *escaped = g_strescape(instance, NULL);

    return interned("Catch::getResultCapture().getCurrentTestName() == \"%s\"", escaped);
}

const Framework framework_catch2 = {
    .runner = "catch2",
    .title = "Catch2",
    .is_header = is_header,
    .check_of = check_of,
    .signs[SIGN_ASSERTS] = "\\b(?:CATCH_)?(?:REQUIRE|CHECK|FAIL)\\w*\\(",
    .signs[SIGN_SECTION] = "\\A(?:CATCH_)?(?:(?:DYNAMIC_)?SECTION|(?:AND_)?(?:GIVEN|WHEN|THEN))\\z",
    .signs[SIGN_OWN_FOLDER] = "\\Acatch2/",
    .signs[SIGN_DECLARES] = "(?m)^[ \\t]*(?:CATCH_)?(?:(?:TEMPLATE_\\w*)?TEST_CASE\\w*|SCENARIO\\w*)[ \\t]*\\(",
    .signs[SIGN_FUSED] = "\\Acatch(?:\\.hpp|_amalgamated\\.[ch]pp)\\z",
    .copies = copies,
    .is_own_source = is_own_source,
    .before_header = "#ifndef CATCH_CONFIG_EXTERNAL_INTERFACES\n#define CATCH_CONFIG_EXTERNAL_INTERFACES\n#endif\n",
    .counter = "tool/frameworks/catch2.inc",
    .marker = {.text = "[.]", .form = MARKER_TAG, .spellings = "(\\[(?:\\.|!hide)\\])"},
    .skip = "return;",
    .is_running = is_running,
};
