/* Boost.Test. boost.inc counts its assertions, and switches its decorators. */
#include "tool/frameworks/framework.h"

static gboolean is_header(const char *included)
{
    return pattern_in(PATTERN("(?:\\A|/)boost/test/(?:included/)?(?:auto_)?unit_test\\.hpp\\z"), included);
}

static gboolean is_own_source(const char *path, G_GNUC_UNUSED const char *text, G_GNUC_UNUSED gsize length)
{
    return pattern_in(PATTERN("(?:\\A|/)boost/test/.*\\.[hi]pp\\z"), path);
}

static Check check_of(const Source *source, Span word)
{
    const Pattern *pattern =
        PATTERN("^BOOST_(?:(?<failure>FAIL|ERROR)|TEST(?:_CHECK|_REQUIRE)?|(?:CHECK|REQUIRE)(?:_\\w+)?)$");
    Match match;

    if (!span_matches(source, word, pattern, &match))
        return CHECK_NONE;
    return match_span(&match, "failure").end ? CHECK_FAILURE : CHECK_COUNTED;
}

static const char *is_running(const char *instance, G_GNUC_UNUSED const GPtrArray *siblings)
{
    g_autofree char *escaped = g_strescape(instance, NULL);

    return interned("boost::unit_test::framework::current_test_case().full_name() == \"%s\"", escaped);
}

const Framework framework_boost = {
    .runner = "boost",
    .title = "Boost.Test",
    .is_header = is_header,
    .check_of = check_of,
    .signs[SIGN_ASSERTS] = "\\bBOOST_(?:TEST|CHECK|REQUIRE|FAIL|ERROR|WARN)",
    .signs[SIGN_OWN_FOLDER] = "\\Aboost/",
    .signs[SIGN_DECLARES] = "(?m)^[ \\t]*BOOST_(?:AUTO|FIXTURE|DATA)_TEST_CASE\\w*[ \\t]*\\(",
    .signs[SIGN_WARNS] = "\\ABOOST_(?:WARN(?:_\\w+)?|TEST_WARN)\\z",
    .is_own_source = is_own_source,
    .counter = "tool/frameworks/boost.inc",
    .marker = {"boost::unit_test::disabled()", MARKER_AS_ARGUMENT, "\\A((?:\\w+::)*disabled\\(\\))\\z",
               "BOOST_AUTO_TEST_CASE BOOST_FIXTURE_TEST_CASE", "BOOST_TEST_DECORATOR"},
    .skip = "return;",
    .is_running = is_running,
};
