/* GoogleTest and GoogleMock. gtest.inc counts their assertions. */
#include "tool/frameworks/gtest.h"

#include "tool/syntax/syntax.h"
#include <string.h>

/* TEST and TEST_F hand their names to one function; the other macros spell theirs with GTEST_STRINGIFY_. A test keeps
 * its class, so that a name which is taken cannot break the build. */
#define RENAME_PLAIN_TESTS                                                                                             \
    "#pragma push_macro(\"MakeAndRegisterTestInfo\")\n"                                                                \
    "#pragma push_macro(\"GTEST_STRINGIFY_\")\n"                                                                       \
    "#undef MakeAndRegisterTestInfo\n"                                                                                 \
    "#define MakeAndRegisterTestInfo(suite, name, ...) "                                                               \
    "MakeAndRegisterTestInfo(::unskip_probe::renamed(suite), ::unskip_probe::renamed(name), __VA_ARGS__)\n"
#define RENAME_OTHER_TESTS                                                                                             \
    "#ifdef GTEST_STRINGIFY_HELPER_\n"                                                                                 \
    "#undef GTEST_STRINGIFY_\n"                                                                                        \
    "#define GTEST_STRINGIFY_(...) ::unskip_probe::renamed(GTEST_STRINGIFY_HELPER_(__VA_ARGS__, ))\n"                  \
    "#endif\n"

static gboolean is_header(const char *included)
{
    return pattern_in(PATTERN("(?:\\A|/)g(?:test|mock)(?:-spi|-matchers|-spec-builders)?\\.h\\z"), included);
}

static gboolean is_own_source(const char *path, const char *text, gsize length)
{
    const Pattern *named = PATTERN("(?:\\A|/)(?:gtest|gmock|googletest)[^/]*\\z");
    const Pattern *signed_by_google = PATTERN("\\A.*Copyright \\d+,? Google");

    return pattern_in(named, path) && pattern_find(signed_by_google, text, length, 0, NULL);
}

static Check check_of(const Source *source, Span word)
{
    const Pattern *pattern =
        PATTERN("^(?:GTEST_)?(?:(?<failure>FAIL|ADD_FAILURE(?:_AT)?)|(?:EXPECT|ASSERT)_(?!NO_FATAL_FAILURE)\\w+)$");
    Match match;

    if (!span_matches(source, word, pattern, &match))
        return CHECK_NONE;
    return match_span(&match, "failure").end ? CHECK_FAILURE : CHECK_COUNTED;
}

/* REGISTER_TYPED_TEST_SUITE_P spells its tests' names a second time, and they have to agree. */
static const char *renaming_start(const Source *source)
{
    for (guint i = 0; i < source->tests->len; i++)
        if (gtest_is_registered_by_name(source, test_at(source, i)))
            return RENAME_PLAIN_TESTS;
    return RENAME_PLAIN_TESTS RENAME_OTHER_TESTS;
}

static gboolean is_off(const char *name)
{
    return g_str_has_prefix(name, GTEST_DISABLED) || strstr(name, "." GTEST_DISABLED) ||
           strstr(name, "/" GTEST_DISABLED);
}

char *gtest_enabled_name(const char *name)
{
    GString *enabled = g_string_new(name);

    g_string_replace(enabled, GTEST_DISABLED, "", 0);
    return g_string_free(enabled, FALSE);
}

gboolean gtest_is_declared_in(const char *name, const char *text, gsize length)
{
    g_autoptr(GString) plain = g_string_new(name);

    g_string_replace(plain, GTEST_DISABLED, "", 1);
    g_string_replace(plain, GTEST_MAYBE, "", 1);

    g_autofree char *escaped = pattern_escape(plain->str);
    g_autofree char *header = g_strdup_printf("[(,]\\s*(?:" GTEST_DISABLED "|" GTEST_MAYBE ")?%s\\s*[,)]", escaped);
    g_autoptr(Pattern) pattern = pattern_new(header, NULL);
    return pattern_find(pattern, text, length, 0, NULL);
}

gboolean gtest_suite_is_class(const Source *source, const Test *test)
{
    return !token_in(source, test->macro, "TEST GTEST_TEST");
}

gboolean gtest_is_registered_by_name(const Source *source, const Test *test)
{
    return token_is(source, test->macro, "TYPED_TEST_P");
}

gboolean gtest_is_parameterised(const Source *source, const Test *test)
{
    return test->macros->instance || token_in(source, test->macro, "TEST_P TYPED_TEST_P");
}

gboolean gtest_is_fixture_step(const Source *source, int name)
{
    return token_in(source, name, "SetUp TearDown SetUpTestSuite TearDownTestSuite SetUpTestCase TearDownTestCase");
}

/* A whole copy has two frameworks side by side. Under another name, such a directory may hold more. */
static const FrameworkCopy copies[] = {
    {.files = "include/gtest/gtest.h src/gtest.cc"},
    {.files = "include/gmock/gmock.h src/gmock.cc"},
    {.files = "googletest/include/gtest/gtest.h googletest/src/gtest.cc "
              "googlemock/include/gmock/gmock.h googlemock/src/gmock.cc",
     .directory = "(?i)\\A\\z|(?:gtest|gmock|google-?test)[^/]*\\z"},
    {0},
};

gboolean gtest_is_set_up(const Source *source, int name)
{
    return token_is(source, name, "SetUp");
}

gboolean gtest_is_befriended(Source *source, int name)
{
    for (int i = syntax_same_before(source, name); i != NONE; i = syntax_same_before(source, i))
        if (token_is(source, token_at(source, i)->parent - 1, "FRIEND_TEST"))
            return TRUE;
    return FALSE;
}

gboolean gtest_macro_names_a_test(const Source *source, int macro)
{
    const Pattern *pattern = PATTERN("FRIEND|_TEST_(?:SUITE|CASE)(?:_P)?\\z|\\AGTEST_ALLOW_");

    return span_matches(source, token_at(source, macro)->span, pattern, NULL);
}

gboolean gtest_is_named_in(const char *text, gsize length)
{
    return memmem(text, length, "gtest", strlen("gtest")) != NULL;
}

static void add(GArray *renames, Rename rename)
{
    g_array_append_val(renames, rename);
}

void gtest_add_test_renames(GArray *renames, NameChange suite, NameChange name)
{
    const char *word = name.before == name.after ? suite.before : name.before;
    const char *friend = "\\bFRIEND_TEST\\w*\\(\\s*";

    /* Where a class befriends both names, the old one has nothing left to do. */
    add(renames, (Rename){word,
                          interned("(?m)^[ \\t]*%s%s\\s*,\\s*%s\\s*\\);[ \\t]*\\R(?=[^{}]*%s%s\\s*,\\s*%s\\s*\\))",
                                   friend, suite.before, name.before, friend, suite.after, name.after),
                          "", NULL, TRUE});
    add(renames, (Rename){word, interned("(%s)%s(\\s*,\\s*)%s\\b", friend, suite.before, name.before),
                          interned("${1}%s${2}%s", suite.after, name.after), NULL, TRUE});
    add(renames, (Rename){word, interned("\\b%s_%s_Test\\b", suite.before, name.before),
                          interned("%s_%s_Test", suite.after, name.after), NULL, TRUE});
    add(renames, (Rename){word, interned("\\b%s((?:/[\\d*]+)?\\.)%s\\b", suite.before, name.before),
                          interned("%s${1}%s", suite.after, name.after), NULL, FALSE});
}

/* The class loses the prefix everywhere, so the tests that stay disabled get it on their own names. */
void gtest_add_class_renames(GArray *renames, NameChange suite, const char *prefix)
{
    const char *local = interned("\\b(?:class|struct|using)\\s+%s\\s*[:{=]", suite.before);

    add(renames,
        (Rename){suite.before,
                 interned("(\\b(?!\\w*_(?:SUITE|CASE))\\w*TEST\\w*\\(\\s*)%s(\\s*,\\s*)(?:%s)?", suite.before, prefix),
                 interned("${1}%s${2}%s", suite.after, prefix), local, TRUE});
    add(renames, (Rename){suite.before, interned("\\b%s\\.(?:%s)?(?=\\w)", suite.before, prefix),
                          interned("%s.%s", suite.after, prefix), local, FALSE});
    add(renames, (Rename){suite.before, interned("\\b%s\\b", suite.before), suite.after, local, FALSE});
}

#define RUNNING_TEST "::testing::UnitTest::GetInstance()->current_test_info()"

/* It asks only for the part of the name in which the instances differ. */
static const char *is_running(const char *instance, const GPtrArray *siblings)
{
    const gsize length = strcspn(instance, ".");
    const char *name = instance + length + (instance[length] == '.');
    const char *in_suite = interned(RUNNING_TEST "->test_suite_name() == std::string(\"%.*s\")", (int)length, instance);
    const char *has_name = interned(RUNNING_TEST "->name() == std::string(\"%s\")", name);
    gboolean name_is_shared = FALSE;
    gboolean suite_is_shared = FALSE;

    EACH (const char, other, siblings) {
        name_is_shared |= other != instance && g_str_has_suffix(other, instance + length);
        suite_is_shared |= other != instance && strncmp(other, instance, length + 1) == 0;
    }
    if (name_is_shared && suite_is_shared)
        return interned("(%s && %s)", in_suite, has_name);
    return name_is_shared ? in_suite : has_name;
}

const Framework framework_gtest = {
    .runner = "gtest",
    .title = "GoogleTest",
    .is_header = is_header,
    .check_of = check_of,
    .signs[SIGN_ASSERTS] = "\\b(?:EXPECT_|ASSERT_|ADD_FAILURE|FAIL\\(\\))",
    .signs[SIGN_OWN_FOLDER] = "\\Ag(?:test|mock)/",
    .signs[SIGN_DECLARES] = "\\b(?:(?:GTEST_|TYPED_)?TEST(?:_[FP])?|RUN_ALL_TESTS)\\s*\\(",
    .signs[SIGN_FUSED] = "\\A(?:g(?:test|mock)\\.h|(?:gmock-)?gtest-all\\.c(?:c|pp))\\z",
    .signs[SIGN_OPTION] = "(?i)gtest|googletest",
    .takes_filters = TRUE,
    .copies = copies,
    .is_own_source = is_own_source,
    .counter = "tool/frameworks/gtest.inc",
    .renaming_start = renaming_start,
    .renaming_end = "#pragma pop_macro(\"MakeAndRegisterTestInfo\")\n#pragma pop_macro(\"GTEST_STRINGIFY_\")\n",
    .is_off = is_off,
    .skip = "GTEST_SKIP() << \"{reason}\";",
    .is_running = is_running,
};
