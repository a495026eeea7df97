#include "tool/scan/other_frameworks.h"

#include "tool/base/pattern.h"
#include "tool/base/text.h"
#include <string.h>

#define OPENING ": warning: its tests use "
#define INCLUDES(header) "#\\s*include\\s*[<\"](?:[\\w./-]*/)?(?:" header ")[>\"]"

static const struct {
    const char *title, *word, *sign; /* no file without the word has the sign */
} others[] = {
    {"Unity", "unity", INCLUDES("unity(?:_fixture)?\\.h")},
    {"GLib's test framework", "g_test_", "\\bg_test_(?:init|add\\w*) ?\\("},
    {"CppUTest", "CppUTest", INCLUDES("CppUTest/\\w+\\.h")},
    {"CppUnit", "cppunit", INCLUDES("cppunit/[\\w/]+\\.h")},
    {"cmocka", "cmocka", INCLUDES("cmocka\\.h")},
    {"Check", "START_TEST", "(?m)^START_TEST ?\\("},
    {"Criterion", "criterion", INCLUDES("criterion/criterion\\.h")},
    {"CUnit", "CUnit", INCLUDES("CUnit/\\w+\\.h")},
    {"Qt Test", "QTEST_", "\\bQTEST_(?:\\w+_)?MAIN\\("},
    {"CxxTest", "cxxtest", INCLUDES("cxxtest/TestSuite\\.h")},
    {"UnitTest++", "UnitTest", INCLUDES("UnitTest\\+\\+\\.h")},
    {"Boost.UT", "boost::ut", "\\bboost::ut\\b"},
    {"utest.h", "UTEST", "(?m)^UTEST(?:_F)?\\("},
    {"munit", "munit", INCLUDES("munit\\.h")},
    {"greatest", "greatest", INCLUDES("greatest\\.h")},
    {"Acutest", "acutest", INCLUDES("acutest\\.h")},
};

const char *other_frameworks_hint(const char *path, const char *text, gsize length)
{
    static Pattern *words[G_N_ELEMENTS(others)], *signs[G_N_ELEMENTS(others)];

    if (!pattern_in(PATTERN("(?i)test|check|spec|tst_"), path))
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        if (pattern_find(pattern_constant(&words[i], others[i].word), text, length, 0, NULL) &&
            pattern_find(pattern_constant(&signs[i], others[i].sign), text, length, 0, NULL))
            return interned("%s" OPENING "%s, which unskip does not know, so their skips are not found", path,
                            others[i].title);
    return NULL;
}

GPtrArray *other_frameworks_fold(const GPtrArray *hints)
{
    GPtrArray *folded = strings_new();
    g_autoptr(GHashTable) by_framework = lists_new();

    EACH (const char, hint, hints)
        lists_add(by_framework, intern(strstr(hint, OPENING)), hint);
    EACH (const char, hint, hints) {
        const GPtrArray *alike = lists_get(by_framework, intern(strstr(hint, OPENING)));

        if (!strstr(hint, OPENING) || alike->len == 1)
            g_ptr_array_add(folded, g_strdup(hint));
        else if (alike->pdata[0] == hint)
            g_ptr_array_add(folded,
                            g_strdup_printf("%s (and %u more file%s)", hint, alike->len - 1, plural(alike->len - 1)));
    }
    return folded;
}
