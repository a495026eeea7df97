/* CI's result files. The samples are shortened from what GoogleTest 1.12, Catch2 2.13 and 3.16, doctest 2.4,
 * Boost 1.74, CTest 3.25, Meson 1.0 and Bazel 4.2 wrote. */
#include "hw/process.h"
#include "hw/results/results.h"
#include "tests/unit/lab.h"
#include "tool/base/error.h"
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

#define GTEST_XML                                                                                                        \
    "<testsuites tests='6' failures='3' disabled='1' errors='0' name='AllTests'>\n"                                      \
    "<testsuite name='Sum' tests='4' disabled='1'>\n"                                                                    \
    "<testcase name='Adds' file='g.cc' line='3' status='run' result='completed' classname='Sum' />\n"                    \
    "<testcase name='Carries' file='g.cc' line='4' status='run' result='completed' classname='Sum'>\n"                   \
    "<failure message='h.h:9&#x0A;Value' type=''><![CDATA[h.h:9\nValue of: a < b\n  Actual: false\nGröße]]></failure>" \
    "<failure message='second' type=''><![CDATA[g.cc:5\nsecond]]></failure></testcase>\n"                                \
    "<testcase name='Skips' status='run' result='skipped' classname='Sum'><skipped message='no NPU'/></testcase>\n"      \
    "<testcase name='DISABLED_Off' status='notrun' result='suppressed' classname='Sum' /></testsuite>\n"                 \
    "<testsuite name='Small/Conv' disabled='0'><testcase name='Pads/1' status='run' classname='Small/Conv'>\n"           \
    "<failure><![CDATA[C:\\t\\g.cc:9\nFailed\ntoo narrow]]></failure></testcase>\n"                                      \
    "<testcase name='' status='run' classname=''><failure>unknown file\nno device</failure></testcase>\n"                \
    "</testsuite></testsuites>\n"

#define GTEST_CASES                                                                                                    \
    "gtest Sum.Adds g.cc:3 passed\n"                                                                                   \
    "gtest Sum.Carries g.cc:4 failed: Value of: a < b Actual: false Größe\n"                                         \
    "gtest Sum.Skips skipped\n"                                                                                        \
    "gtest Sum.DISABLED_Off skipped\n"                                                                                 \
    "gtest Conv.Pads (Small/Conv.Pads/1) C:\\t\\g.cc:9 failed: too narrow\n"

#define GTEST_XML_CASES GTEST_CASES "gtest Small/Conv.(outside its tests) failed: no device\n"

static const char GTEST_JSON[] =
    "{\n \"tests\": 5,\n \"failures\": 2,\n \"disabled\": 1,\n \"name\": \"AllTests\",\n \"testsuites\": [\n"
    "{\"name\": \"Sum\", \"testsuite\": [\n"
    " {\"name\": \"Adds\", \"file\": \"g.cc\", \"line\": 3, \"status\": \"RUN\", \"result\": \"COMPLETED\"},\n"
    " {\"name\": \"Carries\", \"file\": \"g.cc\", \"line\": 4, \"status\": \"RUN\", \"failures\": [\n"
    "  {\"failure\": \"h.h:9\\nValue of: a < b\\n  Actual: false\\nGr\\u00C3\\u00B6\\u00C3\\u009Fe\"}]},\n"
    " {\"name\": \"Skips\", \"status\": \"RUN\", \"result\": \"SKIPPED\"},\n"
    " {\"name\": \"DISABLED_Off\", \"status\": \"NOTRUN\", \"result\": \"SUPPRESSED\"}]},\n"
    "{\"name\": \"Small/Conv\", \"testsuite\": [{\"name\": \"Pads/1\", \"status\": \"RUN\", \"failures\": [\n"
    "  {\"failure\": \"C:\\\\t\\\\g.cc:9\\nFailed\\ntoo narrow\"}]}]}]}\n";

#define GTEST_LOG                                                                                                      \
    "[ RUN      ] Sum.Adds\nno line break[       OK ] Sum.Adds (0 ms)\n"                                               \
    "[ RUN      ] Small/Conv.Pads/1\nnoise\ng.cc:4: Failure\nValue of: fits\n  Actual: false\ng.cc:5: Failure\nmore\n" \
    "[  FAILED  ] Small/Conv.Pads/1, where GetParam() = 2 (0 ms)\n"

#define GTEST_LOG_CASES(program)                                                                                       \
    "gtest Sum.Adds in " program " passed\n"                                                                           \
    "gtest Conv.Pads (Small/Conv.Pads/1) in " program " g.cc:4 failed: Value of: fits Actual: false\n"

#define CTEST(cases) "<testsuite name='(empty)'\n\ttests='9'\n\tdisabled='1'\n\thostname=''\n\t>" cases "</testsuite>"
#define CTEST_FAILURE(name, output)                                                                                    \
    "<testcase name='" name "' classname='" name "' status='fail'><failure message=''/><system-out>" output            \
    "</system-out></testcase>"

#define BAZEL(name, error, label, output)                                                                              \
    "<testsuites><testsuite name='" name "' tests='1'><testcase name='" name "' status='run' duration='0'>" error      \
    "</testcase><system-out>\nGenerated test.log (if the file is not UTF-8, then this may be unreadable):\n"           \
    "<![CDATA[exec ${PAGER:-/usr/bin/less} \"$0\" || exit 1\nExecuting tests from " label "\n----------\n" output      \
    "]]></system-out></testsuite></testsuites>"

typedef struct {
    const char *name, *text, *expected;
} Row;

static const Row FORMATS[] = {
    {"gtest-xml", DECLARATION GTEST_XML, GTEST_XML_CASES},
    {"gtest-json", GTEST_JSON, GTEST_CASES},
    {"catch2",
     "<testsuites><testsuite name='unit' hostname='tbd'><properties><property name='random-seed'/></properties>\n"
     "<testcase classname='unit.global' name='adds' status='run'/>\n"
     "<testcase classname='unit.Mesh' name='splits/two' status='run'><failure message='sum == 11' type='CHECK'>\n"
     "FAILED:\n  CHECK( sum == 11 )\nwith expansion:\n  10 == 11\nat c.cc:9\n      </failure></testcase>\n"
     "<testcase classname='unit.global' name='throws'><error>\nFAILED:\nno graph\nat c.cc(12)\n </error></testcase>\n"
     "<testcase classname='unit.global' name='may'><skipped message='TEST_CASE tagged with !mayfail'/>\n"
     "<failure message='1 == 2'>\nFAILED:\nat c.cc:13\n</failure></testcase>\n"
     "<testcase classname='unit.global' name='skips'><skipped type='SKIP'>\nSKIPPED\n</skipped></testcase>\n"
     "<system-out/></testsuite></testsuites>",
     "catch2 adds passed\n"
     "catch2 splits (splits/two) c.cc:9 failed: CHECK( sum == 11 ) with expansion: 10 == 11\n"
     "catch2 throws c.cc:12 failed: no graph\ncatch2 may skipped\ncatch2 skips skipped\n"},
    {"doctest",
     "<testsuites><testsuite name='./d' doctest_version='2.4.9'>\n"
     "<testcase classname='d.cc' name='sizes&lt;int>' status='run'/>\n"
     "<testcase classname='d.cc' name='  Scenario: a/   Given: b' status='run'><failure message='10 == 11'>\n"
     "d.cc:6:\nCHECK( sum == 11 ) is NOT correct!\n  values: CHECK( 10 == 11 )\n\n</failure></testcase>\n"
     "<testcase classname='d.cc' name='throws' status='run'><error message='exception'>\n no graph:3\n</error>\n"
     "</testcase></testsuite></testsuites>",
     "doctest sizes<int> d.cc:0 passed\n"
     "doctest   Scenario: a (  Scenario: a/   Given: b) d.cc:6 failed: CHECK( sum == 11 ) is NOT correct! values: "
     "CHECK( 10 == 11 )\ndoctest throws d.cc:0 failed: no graph:3\n"},
    {"boost",
     "<testsuite tests='7' id='0' name='my_demo'><testcase assertions='1' name='adds'></testcase>\n"
     "<testcase assertions='1' classname='mesh.fine' name='sizes&lt;unsigned_char&gt;'>\n"
     "<failure message='failure'><![CDATA[\nASSERTION FAILURE:\n- file   : h.h\n- line   : 2\n"
     "- message: check sum == 11 has failed [10 != 11]\n\n]]></failure><system-err><![CDATA[Failures detected in:\n"
     "- test case: mesh/fine/sizes<unsigned char>\n- file: b.cc\n- line: 8\n]]></system-err></testcase>\n"
     "<testcase assertions='1' classname='mesh' name='throws'><error message='unexpected exception'><![CDATA[\n"
     "UNCAUGHT EXCEPTION:\n- file: unknown location\n\nEXCEPTION STACK TRACE: ------\nstd::runtime_error: no graph\n"
     "------\n\nLast checkpoint:\n- message: entry\n]]></error><system-err><![CDATA[Failures detected in:\n"
     "- test case: mesh/throws\n- file: b.cc\n- line: 10\n]]></system-err></testcase>\n"
     "<testcase assertions='0' classname='mesh.fine' name='off'><skipped/></testcase>\n"
     "<testcase assertions='1' classname='mesh' name='may'><failure message='failure'/></testcase></testsuite>",
     "boost adds passed\nboost mesh/fine/sizes<unsigned char> b.cc:8 failed: check sum == 11 has failed [10 != 11]\n"
     "boost mesh/throws b.cc:10 failed: std::runtime_error: no graph\nboost mesh/fine/off skipped\n"
     "boost mesh/may skipped\n"},
    {"ctest",
     CTEST("<testcase name='off' classname='off' status='disabled'><system-out>Disabled</system-out></testcase>"
           "<testcase name='lost' classname='lost' status='notrun'><skipped message='Unable to find'/></testcase>" //
           CTEST_FAILURE("script", "start\n[NON-XML-CHAR-0x1B][31merror: no file\nbye\n")                          //
           CTEST_FAILURE("quiet", "start\n3 is not 4\n") CTEST_FAILURE("slow", "")                                 //
           CTEST_FAILURE("reads", "c.cc:9: FAILED:\n  CHECK( sum == 11 )\nwith expansion:\n  10 == 11\n\n1 failed")),
     "ctest off skipped\nctest lost skipped\nctest script failed: error: no file\nctest quiet failed: 3 is not 4\n"
     "ctest slow failed: failed\nctest reads failed: CHECK( sum == 11 ) with expansion: 10 == 11\n"},
    {"ctest-whole-program",
     CTEST(CTEST_FAILURE("unit", GTEST_LOG "[  FAILED  ] 1 test, listed below:\n"
                                           "[  FAILED  ] Small/Conv.Pads/1, where GetParam() = 2\n")),
     GTEST_LOG_CASES("unit")},
    {"ctest-crash", CTEST(CTEST_FAILURE("unit", GTEST_LOG "[ RUN      ] Zed.Last\n")),
     GTEST_LOG_CASES("unit") "gtest Zed.Last in unit failed: it crashed or hung: the output ends inside it\n"},
    {"ctest-cut-output",
     CTEST(CTEST_FAILURE("unit", GTEST_LOG "[ RUN      ] Zed.Last\n...\n[This part of the test output was removed "
                                           "since it exceeds the threshold of 1024 bytes.]\n")),
     GTEST_LOG_CASES("unit")},
    {"ctest-failure-at-exit",
     CTEST(CTEST_FAILURE("unit", "[       OK ] A.B (0 ms)\nSUMMARY: AddressSanitizer: 8 byte(s) leaked\n")),
     "gtest A.B in unit passed\nctest unit failed: AddressSanitizer: 8 byte(s) leaked\n"},
    {"ctest-will-fail",
     CTEST("<testcase name='unit' classname='unit' status='run'><system-out>" GTEST_LOG "</system-out></testcase>"),
     "ctest unit passed\n"},
    {"ctest-brief-on-windows",
     CTEST(
         CTEST_FAILURE("unit", "C:\\g.cc(4): error: Value of: fits\r\n  Actual: false\r\n[  FAILED  ] A.B (0 ms)\r\n")),
     "gtest A.B in unit C:\\g.cc:4 failed: Value of: fits Actual: false\n"},
    {"meson",
     "<testsuites tests='8' errors='0' failures='3'><testsuite name='p.p / proto.Sum' disabled='0' timestamp='0'>\n"
     "<testcase name='Carries' status='run' classname='Sum'><failure>g.cc:4\nodd</failure></testcase></testsuite>\n"
     "<testsuite name='p'><testcase name='p / unit' classname='p'><failure /><system-out>" GTEST_LOG "</system-out>"
     "</testcase><testcase name='p:cli / script' classname='p'><failure /><system-out>start</system-out>"
     "<system-err>\x1b[31merror: no file</system-err></testcase><testcase name='ok' classname='p' />"
     "<testcase name='skips' classname='p'><skipped /></testcase></testsuite><testsuite name='p.p / tap'>"
     "<testcase name='2 b' classname='p.p / tap'><failure /></testcase></testsuite></testsuites>",
     "gtest Sum.Carries g.cc:4 failed: odd\n" GTEST_LOG_CASES("unit") //
     "meson script (p:cli / script) failed: error: no file\nmeson ok passed\nmeson skips skipped\n"
     "meson tap (2 b) failed: failed\n"},
    {"bazel-shard", BAZEL("t/ok_shard_2/2", "", "//t:ok", ""), "bazel //t:ok (t/ok_shard_2/2) passed\n"},
    {"bazel-script", BAZEL("t/error", "<error message='exited with error code 3'></error>", "//t:error", "start\n"),
     "bazel //t:error (t/error) failed: exited with error code 3\n"},
    {"bazel-crash",
     BAZEL("t/unit", "<error message='exited with error code 134'></error>", "//t:unit",
           GTEST_LOG "[ RUN      ] Zed.Last\nunit: g.cc:7: int Pop(): Assertion `size' failed.\n"),
     GTEST_LOG_CASES("//t:unit") "gtest Zed.Last in //t:unit failed: Assertion `size' failed.\n"},
    {"other",
     "<testsuites><testsuite name='pytest'><testcase classname='a' name='b'><failure message='no'>long</failure>"
     "</testcase></testsuite></testsuites>",
     "junit a.b failed: no\n"},
    {"no-tests", "<testsuites/>", ""},
    {"amid-output", "loading <model>\n" DECLARATION GTEST_XML "*** 4 failures & more\n", GTEST_XML_CASES},
    {"joined", DECLARATION GTEST_XML DECLARATION GTEST_XML, GTEST_XML_CASES GTEST_XML_CASES},
};

static const Row REFUSED[] = {
    {"empty", "", "r.xml: the file is empty"},
    {"declaration-alone", DECLARATION, "r.xml: the file is empty"},
    {"html", "<!DOCTYPE html><html>502</html>", "r.xml: it has no test results"},
    {"other-json", "{\"tests\": [{\"testsuites\": 1}]}", "r.xml: it has no test results"},
    {"xml-listing", DECLARATION "<testsuites tests=\"1\" name=\"AllTests\"></testsuites>", "r.xml: it lists tests"},
    {"json-listing", "{\"tests\": 1, \"name\": \"AllTests\", \"testsuites\": []}", "r.xml: it lists tests"},
    {"cut-xml", "<testsuites>\n<testsuite><testcase name='a", "r.xml:2: the file is cut short"},
    {"cut-json", "{\n\"testsuites\": [{\"na", "r.xml:2: the file is cut short"},
    {"damaged-xml", "<testsuites>\n<a></b></testsuites>", "r.xml:2: the XML is damaged: "},
    {"damaged-json", "{\"testsuites\": [,]}", "r.xml:1: the JSON is damaged: "},
    {"odd-json", "{\"testsuites\": 3}", "r.xml: `testsuites` is no list"},
    {"unknown-encoding", "<?xml version='1.0' encoding='runes'?><testsuites/>", "r.xml: its encoding, runes, is unk"},
    {"wrong-encoding", "<?xml version='1.0' encoding='EUC-JP'?><testsuites a='\xff'/>", "r.xml: it is said to be in"},
};

static char *describe(const GPtrArray *cases)
{
    static const char *const formats[] = {"gtest", "catch2", "doctest", "boost", "ctest", "meson", "bazel", "junit"};
    static const char *const outcomes[] = {[HW_PASSED] = "passed", [HW_FAILED] = "failed", [HW_SKIPPED] = "skipped"};
    GString *text = g_string_new(NULL);

    EACH (const HwReportedCase, item, cases) {
        g_string_append_printf(text, "%s %s", formats[item->format], item->test);
        if (!g_str_equal(item->test, item->instance))
            g_string_append_printf(text, " (%s)", item->instance);
        if (item->program)
            g_string_append_printf(text, " in %s", item->program);
        if (item->file)
            g_string_append_printf(text, " %s:%u", item->file, item->line);
        g_string_append_printf(text, " %s%s%s\n", outcomes[item->outcome], item->detail ? ": " : "",
                               item->detail ? item->detail : "");
    }
    return g_string_free(text, FALSE);
}

static GPtrArray *parse(const char *text, gsize length, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, length);

    return hw_results_parse("r.xml", bytes, error);
}

static void assert_cases(const char *text, gsize length, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) cases = parse(text, length, &error);

    g_assert_no_error(error);

    g_autofree char *description = describe(cases);
    g_assert_cmpstr(description, ==, expected);
}

static void assert_error(const GPtrArray *cases, const GError *error, const char *words)
{
    g_assert_null(cases);
    g_assert_cmpint(error_status(error), ==, STATUS_BAD_INPUT);
    if (!strstr(error->message, words))
        g_assert_cmpstr(error->message, ==, words);
}

static void test_format(gconstpointer data)
{
    const Row *row = data;
    g_autoptr(GString) crlf = g_string_new(row->text);

    assert_cases(row->text, strlen(row->text), row->expected);
    g_string_replace(crlf, "\n", "\r\n", 0);
    assert_cases(crlf->str, crlf->len, row->expected);
}

static void test_refused(gconstpointer data)
{
    const Row *row = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) cases = parse(row->text, strlen(row->text), &error);

    assert_error(cases, error, row->expected);
}

static void assert_same_in(const char *encoding, const char *start, const char *text, const char *expected)
{
    g_autofree char *whole = g_strconcat(start, text, NULL);
    gsize length = 0;
    g_autofree char *bytes = g_convert(whole, -1, encoding, "UTF-8", NULL, &length, NULL);

    assert_cases(bytes, length, expected);
}

static void test_encodings(void)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};

    for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
        assert_same_in(encodings[i], "\uFEFF" DECLARATION, GTEST_XML, GTEST_XML_CASES);
        assert_same_in(encodings[i], "\uFEFF", GTEST_JSON, GTEST_CASES);
    }
    assert_same_in("UTF-8", "<?xml version='1.0' encoding='utf-16'?>", GTEST_XML, GTEST_XML_CASES);
    assert_same_in("CP850", "<?xml version='1.0' encoding='CP850'?>", GTEST_XML, GTEST_XML_CASES);
}

static void test_no_cut_passes_for_whole(void)
{
    static const char *const texts[] = {DECLARATION GTEST_XML, GTEST_JSON};

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        for (gsize length = 0; length < strlen(texts[i]) - 1; length++) {
            g_autoptr(GError) error = NULL;
            g_autoptr(GPtrArray) cases = parse(texts[i], length, &error);

            assert_error(cases, error, length > 60 ? "the file is cut short" : "r.xml");
        }
    }
}

static void test_deep_nesting(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    for (int i = 0; i < 100000; i++)
        g_string_append(text, "<testsuite>");

    g_autoptr(GPtrArray) cases = parse(text->str, text->len, &error);
    assert_error(cases, error, "over 256 elements are open at once");
}

static char *scratch;

static const char *path_of(const char *name)
{
    return interned("%s/%s", scratch, name);
}

static const char *put(const char *name, const char *text)
{
    g_autofree char *directory = g_path_get_dirname(path_of(name));

    g_assert_cmpint(g_mkdir_with_parents(directory, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path_of(name), text, -1, NULL));
    return path_of(name);
}

static void assert_unreadable(const char *name, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) cases = hw_results_read(path_of(name), &error);

    assert_error(cases, error, words);
}

static void test_directory(void)
{
    scratch = g_dir_make_tmp("results-XXXXXX", NULL);
    g_assert_cmpint(truncate(put("ci/huge.log", "log"), HW_RESULTS_MOST_BYTES + 1), ==, 0);
    put("ci/coverage.xml", DECLARATION "<coverage/>");
    put("ci/test.log", "it printed\n" DECLARATION GTEST_XML);
    put("ci/stamp", "");
    g_assert_cmpint(mkfifo(path_of("ci/pipe"), 0600), ==, 0);
    g_assert_cmpint(symlink(".", path_of("ci/loop")), ==, 0);
    assert_unreadable("ci", "ci: no file under it has test results");
    assert_unreadable("ci/coverage.xml", "coverage.xml: it has no test results");
    assert_unreadable("ci/pipe", "pipe: it is neither a file nor a directory");
    assert_unreadable("ci/lost", "lost: cannot read it: No such file");

    put("ci/x86/report", GTEST_JSON);
    put("ci/arm/deep/test.xml", GTEST_XML);

    g_autoptr(GPtrArray) cases = hw_results_read(path_of("ci"), NULL);
    g_autofree char *description = describe(cases);
    g_assert_cmpstr(description, ==, GTEST_XML_CASES GTEST_CASES);
    g_assert_cmpstr(((const HwReportedCase *)cases->pdata[0])->origin, ==, path_of("ci/arm/deep/test.xml"));

    put("ci/bad.xml", "<testsuites><testsuite>");
    assert_unreadable("ci", "bad.xml:1: the file is cut short");
    g_assert_cmpint(truncate(path_of("ci/bad.xml"), HW_RESULTS_MOST_BYTES + 1), ==, 0);
    assert_unreadable("ci", "bad.xml: the file is over 64 MiB");
    hw_remove_tree(scratch);
    g_clear_pointer(&scratch, g_free);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_ROWS("/results/format", FORMATS, test_format);
    ADD_ROWS("/results/refused", REFUSED, test_refused);
    g_test_add_func("/results/encodings", test_encodings);
    g_test_add_func("/results/no-cut-passes-for-whole", test_no_cut_passes_for_whole);
    g_test_add_func("/results/deep-nesting", test_deep_nesting);

    g_test_add_func("/results/directory", test_directory);
    return g_test_run();
}
