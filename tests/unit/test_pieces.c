/* Small pure functions, at edges that are awkward to reach through the command line. */
#include "hw/runners/runner.h"
#include "hw/transports/shell.h"
#include "tool/cleanup/cleanup.h"
#include "tool/git/diff.h"
#include "tool/model/condition_text.h"
#include "tool/model/decision.h"
#include "tool/probes/probes.h"
#include "tool/scan/file_state.h"
#include "tool/syntax/cmake/conditions.h"
#include "tool/syntax/includes.h"
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static void assert_takes(char *actual, const char *expected)
{
    g_assert_cmpstr(actual, ==, expected);
    g_free(actual);
}

static void test_a_value_keeps_its_notation(void)
{
    assert_takes(literal_format("0.0074f", 0.0041, FALSE), "0.0041f");
    assert_takes(literal_format("4E-4F", 1.23e-4, FALSE), "1.23E-4F");
    assert_takes(literal_format("1e-2", 1e-3, FALSE), "1e-3");
    assert_takes(literal_format("1e-2f", 0, FALSE), "0.0f");
    assert_takes(literal_format("50.f", 20, FALSE), "20.0f");
    assert_takes(literal_format("1", 0.525, FALSE), "0.525");
    assert_takes(literal_format("9U", 3, TRUE), "3U");
}

static void test_a_failure_quotes_no_probe(void)
{
    g_assert_cmpstr(
        probes_unquote("Death test: { ::unskip_probe::hit(UNSKIP_DEATH(__LINE__) \"+\"); Stop(1); } Result"), ==,
        "Death test: Stop(1) Result");
    g_assert_cmpstr(
        probes_unquote("exceeds (::unskip_probe::Given(\"a1\", \"a1+\").value<float>(\"a1\", 0.5f)), where"), ==,
        "exceeds 0.5f, where");
    g_assert_cmpstr(
        probes_unquote("exceeds (static_cast<void>(::unskip_probe::Given(\"a1.0\", nullptr)), kWide), where"), ==,
        "exceeds kWide, where");
}

static void test_replacing_and_escaping(void)
{
    const Pattern *pair = PATTERN("(\\d)(x)?");

    assert_takes(pattern_replace(pair, "a1x b2", "<${2}${1}${1}>"), "a<x11> b<22>");
    assert_takes(pattern_replace(pair, "a1x b2", ""), "a b");
    assert_takes(pattern_replace(pair, "", "-"), "");
    assert_takes(pattern_escape("a.b\\E[\xff"), "a\\.b\\\\E\\[\xff");
    g_assert_cmpuint(pattern_number(pair, "a7x"), ==, 7);
    g_assert_null(pattern_capture(pair, "none"));
}

static void test_a_line_may_end_with_a_carriage_return(void)
{
    g_autoptr(Pattern) line = pattern_new_multiline("^ok$", NULL);

    g_assert_true(pattern_in(line, "a\r\nok\r\nb"));
    g_assert_false(pattern_in(line, "not ok\r\n"));
}

static void test_literals(void)
{
    g_assert_cmpfloat(literal_value("1'000.5f"), ==, 1000.5);
    g_assert_cmpfloat(literal_value(".5"), ==, 0.5);
    g_assert_true(isnan(literal_value("010")) && isnan(literal_value("0x10")) && isnan(literal_value("1e999")));
    g_assert_true(isnan(literal_value("2_ulp")) && isnan(literal_value("1.0f;")));
}

static void test_versions(void)
{
    g_assert_cmpint(version_compare("2.9", "2.31"), <, 0);
    g_assert_cmpint(version_compare("2.31.4.250130", "2.31"), ==, 0);
    g_assert_cmpint(version_compare("2.31", "2.31.1"), <, 0);
    g_assert_cmpint(version_compare("3", "2.99"), >, 0);
}

static void test_what_passes_prove(void)
{
    g_assert_cmpfloat_with_epsilon(failure_rate_bound(10), 0.2589, 1e-4);
    g_assert_cmpfloat_with_epsilon(failure_rate_bound(150), 0.0198, 1e-4);
}

static void test_placeholders_expand_once(void)
{
    const char *const values[] = {"name", "{build}", "build", "/b", NULL};

    assert_takes(hw_expand("{build}/{name} {other} {", values), "/b/{build} {other} {");
}

static void test_a_variable_may_choose_tests(void)
{
    const char *word = NULL;

    g_assert_cmpint(hw_variable_role("gtest", "GTEST_FILTER=-S.*", &word), ==, HW_WORD_CHOOSES);
    g_assert_cmpstr(word, ==, "--gtest_filter=-S.*");
    g_assert_cmpint(hw_variable_role("gtest", "GTEST_OUTPUT=xml", &word), ==, HW_WORD_REPORTS);
    g_assert_cmpint(hw_variable_role("catch2", "GTEST_FILTER=S.*", &word), ==, HW_WORD_OTHER);
}

static void test_instance_names(void)
{
    const char *const instances[] = {"S.N", "P/S.N/3", "S/0.N", "P/S/1.N", "S.N/named"};

    for (gsize i = 0; i < G_N_ELEMENTS(instances); i++)
        assert_takes(hw_runner(&(HwSuite){.runner = "gtest"})->test_of(instances[i]), "S.N");
}

/* However the network cuts an answer up, it reads the same. */
static void test_an_answer_in_any_pieces(void)
{
    static const char text[] = "motd\nWORD start\r\nout WOR\nWORD status 139\n{}WORD next\nhit\tWORD end\n";

    for (gsize size = 1; size < sizeof text; size++) {
        g_autoptr(GString) output = g_string_new(NULL);
        g_autoptr(GString) report = g_string_new(NULL);
        g_autoptr(GString) hits = g_string_new(NULL);
        g_autoptr(GString) pending = g_string_new(NULL);
        HwCommand command = {.output = output, .report = report, .hits = hits};
        HwProcess process = {.data = &(HwAnswer){.command = &command, .word = "WORD", .pending = pending}};

        for (gsize at = 0; at < strlen(text); at += size)
            hw_answer_hear(&process, text + at, MIN(size, strlen(text) - at));
        g_assert_true(process.finished);
        g_assert_cmpint(command.status, ==, 139);
        g_assert_cmpstr(output->str, ==, "out WOR\n");
        g_assert_cmpstr(report->str, ==, "{}");
        g_assert_cmpstr(hits->str, ==, "hit\t");
    }
}

/* Whatever shape a pattern and its neighbours have, the shortcut may not lose a match at any offset. */
static void test_the_sieve_loses_nothing(void)
{
    const char *const cases[][2] = {{"needle", "needle"},
                                    {"\\b(?:ab)?(?:c)\\b", "c"},
                                    {"ab?c", "ac"},
                                    {"0xface", "0xface"},
                                    {"dead_Q", "dead_Q"},
                                    {"x(a|b)|needle", "needle"},
                                    {"\\b(?:ab|cd)\\b", "cd"},
                                    {"a[(]|b", "b"},
                                    {"/\\* ?t", "/*t"},
                                    {"(?i)abc", "ABC"},
                                    {"ab{0}c", "ac"},
                                    {"a\\.?c", "ac"},
                                    {"a(b)\\1", "abb"},
                                    {"(c)\\1", "cc"},
                                    {"a(b)(?1)", "abb"},
                                    {"(?x) a b # c", "ab"},
                                    {"a\\Q)", "a)"},
                                    {"#[ \\t]*(?:if|else)", "# \t else"},
                                    {"#[^x]y", "#\xC3y"},
                                    {"#(?![a-z])", "#"},
                                    {"#(?<=@#)i", "@#i"},
                                    {"k\\w\\w;", "k9_;"},
                                    {"\xC3\xA9t\xC3\xA9", "\xC3\xA9t\xC3\xA9"}};

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);

        g_ptr_array_add(patterns, pattern_new("z(z)", NULL));
        g_ptr_array_add(patterns, pattern_new("(\\w)(*COMMIT)z", NULL));
        g_ptr_array_add(patterns, pattern_new(cases[i][0], NULL));

        Sieve *sieve = sieve_new(patterns);
        for (int at = 0; at <= 400; at++) {
            g_autofree char *text = g_strdup_printf("%*s%s%*s", at, "", cases[i][1], 400 - at, "");
            g_autofree Sifting *sifting = sieve_sift(sieve, text, strlen(text));

            g_assert_nonnull(sifting);
            g_assert_true(
                pattern_find(patterns->pdata[2], text, strlen(text), sifting_start(sifting, patterns->pdata[2]), NULL));
            g_assert_null(sieve_sift(sieve, text, (gsize)at));
        }
        sieve_free(sieve);
    }
}

/* Near misses crowd each block, and must neither hide a match nor count as one. */
static void test_the_sieve_agrees_with_its_patterns(void)
{
    const char *const expressions[] = {"DISABLED_", "_SKIP\\b", "#(?:if|else)", "Tolerance(?<=QDQTolerance)"};
    const char *const pieces[] = {"DISABLE_", "DxxxxxxxD_", "_SKI", "P", "Px", "#", "i", "f", "QDQ", "Tolerance", " "};
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint outcomes[2] = {0};

    for (gsize i = 0; i < G_N_ELEMENTS(expressions); i++)
        g_ptr_array_add(patterns, pattern_new(expressions[i], NULL));

    Sieve *sieve = sieve_new(patterns);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        const gsize length = (gsize)g_rand_int_range(random, 0, 600);
        gboolean expected = FALSE;
        Match match;

        while (text->len < length)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);

        g_autofree char *exact = g_memdup2(text->str, text->len);
        g_autofree Sifting *sifting = sieve_sift(sieve, exact, text->len);
        EACH (const Pattern, pattern, patterns) {
            if (pattern_find(pattern, text->str, text->len, 0, &match)) {
                expected = TRUE;
                g_assert_cmpuint(sifting_start(sifting, pattern), <=, match.groups[0].start);
            } else if (sifting) {
                g_assert_cmpuint(sifting_start(sifting, pattern), >, text->len);
            }
        }
        g_assert_cmpint(sifting != NULL, ==, expected);
        outcomes[expected]++;
    }
    g_assert_cmpuint(MIN(outcomes[FALSE], outcomes[TRUE]), >, 200);
    sieve_free(sieve);
}

static void test_anchors_and_alternatives(void)
{
    g_autoptr(Pattern) anywhere = pattern_new("b", NULL);
    g_autoptr(Pattern) at_start = pattern_new_anchored("b", NULL);
    g_autoptr(Pattern) growing = NULL;

    g_assert_true(pattern_in(anywhere, "ab"));
    g_assert_false(pattern_in(at_start, "ab"));
    g_assert_false(pattern_in(anywhere, "aa"));
    pattern_add_word(&growing, "c");
    g_assert_false(pattern_in(growing, "ab"));
    pattern_add_alternative(&growing, anywhere);
    g_assert_true(pattern_in(growing, "ab"));
}

/* No test can time two writes into one tick of the clock, so the later times are put into the earlier state. */
static void test_a_file_state_sees_a_write_within_one_tick(void)
{
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp(NULL, &path, NULL);
    const gint64 now = g_get_real_time();

    g_assert_cmpint(pwrite(file, "a", 1, 0), ==, 1);
    const FileState first = file_state_of(AT_FDCWD, path, now);
    g_assert_cmpint(pwrite(file, "b", 1, 0), ==, 1);

    FileState state = file_state_of(AT_FDCWD, path, now);
    state.hash = first.hash;
    g_assert_false(file_state_renew(&state, AT_FDCWD, path, now));
    g_assert_true(file_state_renew(&state, AT_FDCWD, path, now + G_TIME_SPAN_MINUTE));
    g_assert_cmpuint(state.hash, ==, 0);
    state.hash = first.hash;
    g_assert_false(file_state_renew(&state, AT_FDCWD, path, now + G_TIME_SPAN_MINUTE));
    close(file);
    unlink(path);
}

static char *merge(const char *base, const char *ours, const char *theirs)
{
    g_autoptr(GBytes) a = g_bytes_new_static(base, strlen(base));
    g_autoptr(GBytes) b = g_bytes_new_static(ours, strlen(ours));
    g_autoptr(GBytes) c = g_bytes_new_static(theirs, strlen(theirs));
    g_autoptr(GBytes) merged = diff_merge(a, b, c);

    return merged ? g_strndup(g_bytes_get_data(merged, NULL), g_bytes_get_size(merged)) : NULL;
}

static void test_a_merge_goes_down_to_words(void)
{
    assert_takes(merge("f(a, b);\r\n\n", "f(x, b);\r\n\n", "f(a, y);\r\n\n"), "f(x, y);\r\n\n");
    assert_takes(merge("f(a);\n", "f(x);\n", "f(y);\n"), NULL);
}

/* A file with a line for each letter. */
static GBytes *lines_of(const char *letters)
{
    GString *text = g_string_new(NULL);

    for (; *letters; letters++)
        g_string_append_printf(text, "%c\n", *letters);
    return g_string_free_to_bytes(text);
}

static void test_a_line_is_traced_to_the_old_file(void)
{
    /* Before, after, and for each line after the line before that it is or stands in place of. */
    const char *const cases[][3] = {
        {"abc", "abc", "abc"},
        {"abc", "bc", "bc"},
        {"abcde", "ade", "ade"},
        {"abc", "ab", "ab"},
        {"abc", "aXc", "abc"},
        {"abcd", "aXYd", "abcd"},
        {"abcde", "aXYZe", "abcde"},
        {"abc", "aXYbc", "aaabc"},
        {"abc", "Xabc", "aabc"},
        {"abc", "abcX", "abcc"},
        {"abc", "aXYc", "abbc"},
        {"abcde", "aXe", "ade"},
        {"abcdefghijklmnopqrst", "adefghijklmnopqXst", "adefghijklmnopqrst"},
        {"abcdefghijklmnopqrst", "aXYbcdefghijklmnopqst", "aaabcdefghijklmnopqst"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) before = lines_of(cases[i][0]);
        g_autoptr(GBytes) after = lines_of(cases[i][1]);
        g_autoptr(GString) traced = g_string_new(NULL);

        for (guint line = 1; line <= strlen(cases[i][1]); line++)
            g_string_append_c(traced, (char)('a' + diff_old_line(before, after, line) - 1));
        g_assert_cmpstr(traced->str, ==, cases[i][2]);
    }
}

/* Each disjunct with a `;` after it, and then each name with a `!` if it is negated. */
static char *parts_of(const char *guard, gboolean negated)
{
    g_autoptr(GArray) disjuncts = g_array_new(FALSE, FALSE, sizeof(Disjunct));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ConditionName));
    GString *parts = g_string_new(NULL);

    guard_split(guard, negated, disjuncts, names);
    EACH_IN (const Disjunct, disjunct, disjuncts)
        g_string_append_printf(parts, "%s;", disjunct->shown);
    EACH_IN (const ConditionName, name, names)
        g_string_append_printf(parts, " %s%s", name->negated ? "!" : "", name->name);
    return g_string_free(parts, FALSE);
}

static void test_a_condition_is_taken_apart(void)
{
    assert_takes(parts_of("A && !defined(B)", FALSE), " A !B");
    assert_takes(parts_of("A && !defined(B)", TRUE), "!(A);!(!defined(B)); !A B");
    assert_takes(parts_of("(( A or F(B || C) ))", FALSE), "A;F(B || C); A F B C");
    assert_takes(parts_of("A && !(B and C > 0x1F)", FALSE), "!(B);!(C > 0x1F); A !B !C");
    assert_takes(parts_of("(A == ')' || __has_include(\"b||c.h\"))", FALSE),
                 "A == ')';__has_include(\"b||c.h\"); A __has_include");
    g_assert_cmpstr(guard_test("A == 'a' || defined B"), ==, "(defined(A) ? A : 0) == 'a' || defined B");
}

/* For the last command of the text. */
static gboolean runs_in_several_ways(const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    g_autoptr(Source) source = source_new("CMakeLists.txt", bytes);
    g_autoptr(GArray) commands = cmake_commands(source);
    g_autoptr(GArray) conditions = cmake_conditions(source, commands, (int)commands->len - 1);

    EACH_IN (const CmakeCondition, condition, conditions)
        if (cmake_has_alternatives(source, condition))
            return TRUE;
    return FALSE;
}

static void test_alternatives_of_a_cmake_condition(void)
{
    g_assert_true(runs_in_several_ways("if(A OR B) if(C) run()"));
    g_assert_true(runs_in_several_ways("if(NOT (A) OR B) run()"));
    g_assert_true(runs_in_several_ways("if(A AND NOT (B AND C)) run()"));
    g_assert_true(runs_in_several_ways("if(A AND B) elseif(C) run()"));
    g_assert_true(runs_in_several_ways("if(NOT (A OR B)) else() run()"));
    g_assert_false(runs_in_several_ways("if(A OR B) else() run()"));
    g_assert_false(runs_in_several_ways("if(NOT (A OR B) AND C) run()"));
    g_assert_false(runs_in_several_ways("if(A STREQUAL \"X OR Y\") run()"));
}

static void test_what_counts_as_an_include(void)
{
    const char *text = "\xEF\xBB\xBF#include <a.h>\r  # import \"../b.h\"\n// #include \"no.h\"\n"
                       "/* so */ #include_next <c>\n#define D \"d.h\"\n#define NO \"text\"\n#include \"cut";
    g_autoptr(GArray) includes = includes_in(text, strlen(text));
    g_autoptr(GString) read = g_string_new(NULL);

    EACH_IN (const Include, include, includes)
        g_string_append_printf(read, "%s%s%s ", include->quoted ? "'" : "<", include->name,
                               include->is_guess ? "?" : "");
    g_assert_cmpstr(read->str, ==, "<a.h '../b.h <c 'd.h? ");
    g_assert_true(include_may_mean(&g_array_index(includes, Include, 1), "lib/b.h"));
    g_assert_false(include_may_mean(&g_array_index(includes, Include, 1), "lib.h"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/edit/notation", test_a_value_keeps_its_notation);
    g_test_add_func("/core/literals", test_literals);
    g_test_add_func("/probes/unquote", test_a_failure_quotes_no_probe);
    g_test_add_func("/core/replacing", test_replacing_and_escaping);
    g_test_add_func("/core/line-ends", test_a_line_may_end_with_a_carriage_return);
    g_test_add_func("/core/versions", test_versions);
    g_test_add_func("/core/confidence", test_what_passes_prove);
    g_test_add_func("/core/pattern-alternatives", test_anchors_and_alternatives);
    g_test_add_func("/core/file-state", test_a_file_state_sees_a_write_within_one_tick);
    g_test_add_func("/core/conditions", test_a_condition_is_taken_apart);
    g_test_add_func("/core/cmake-conditions", test_alternatives_of_a_cmake_condition);
    g_test_add_func("/core/includes", test_what_counts_as_an_include);
    g_test_add_func("/core/sieve", test_the_sieve_loses_nothing);
    g_test_add_func("/core/sieve-among-near-misses", test_the_sieve_agrees_with_its_patterns);
    g_test_add_func("/hw/placeholders", test_placeholders_expand_once);
    g_test_add_func("/hw/variables", test_a_variable_may_choose_tests);
    g_test_add_func("/hw/instances", test_instance_names);
    g_test_add_func("/hw/answer", test_an_answer_in_any_pieces);
    g_test_add_func("/git/merge", test_a_merge_goes_down_to_words);
    g_test_add_func("/git/old-line", test_a_line_is_traced_to_the_old_file);
    return g_test_run();
}
