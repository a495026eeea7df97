"""`unskip quarantine --results`: nothing is built, so these tests cover the forms that a workaround is written in."""

import json
from xml.sax.saxutils import quoteattr

import pytest

BRANCH = "unskip/quarantine"
NOTE = '// unskip: fails with SDK 2.41:\n// "wrong"\n'
GTEST = "#include <gtest/gtest.h>\n"
SOUND = "TEST(Sound, A) {}\nTEST(Sound, B) {}\nTEST(Sound, C) {}\n"


def results(project, failing, passing=(), name="results.xml", message="wrong"):
    """JUnit XML, with GoogleTest's names."""
    def case(test, inside):
        suite, _, own = test.rpartition(".")
        return f'<testcase name={quoteattr(own)} classname="{suite}" status="run">{inside}</testcase>'

    cases = [case(test, f"<failure message={quoteattr(message)} type=''/>") for test in failing]
    path = project.outside / name
    path.write_text('<testsuites name="AllTests"><testsuite name="S">%s</testsuite></testsuites>'
                    % "".join(cases + [case(test, "") for test in passing]))
    return path


def quarantined(project, source, *words, name="t.cc"):
    project.write(name, source.encode())
    project.commit()
    done = project.unskip("quarantine", "--sdk", "2.41", "--results", *words)
    assert "unconfirmed" in done.stdout and "same bytes" not in done.stdout
    return project.run("git", "show", f"{BRANCH}:{name}").stdout


def assert_it_is_undone_exactly(project, name="t.cc"):
    first = (project.path / name).read_bytes()
    project.git("merge", "-q", "--ff-only", BRANCH)
    project.unskip("scan", "--since", "HEAD~")
    noted = [finding for finding in project.findings("scan") if finding["quarantined"]]
    assert not any(finding["hold"] for finding in noted)
    project.unskip("edit", *[finding["id"] for finding in noted])
    assert (project.path / name).read_bytes() == first


@pytest.mark.parametrize("before, after", [
    ("// Adds.\nTEST(S, A) {}\n", f"// Adds.\n{NOTE}TEST(S, DISABLED_A) {{}}\n"),
    ("// Runs by hand, too slowly.\n// NOLINTNEXTLINE\nTEST_F(S, A) {\n}\n",
     f"// Runs by hand, too slowly.\n{NOTE}// NOLINTNEXTLINE\nTEST_F(S, DISABLED_A) {{\n}}\n"),
    ('TEST(S, A) {\n  Run();\n}\nTEST(S, B) {\n  GTEST_SKIP() << "wrong";\n}\n',
     'TEST(S, A) {\n  // unskip: fails with SDK 2.41; skipped:\n  // "wrong"\n'
     '  GTEST_SKIP() << "fails with SDK 2.41";\n  Run();\n}\nTEST(S, B) {\n  GTEST_SKIP() << "wrong";\n}\n'),
    ("class C { FRIEND_TEST(S, A); };\nTEST(S, A) { Run(); }\n",
     'class C { FRIEND_TEST(S, A); };\n// unskip: fails with SDK 2.41; skipped:\n// "wrong"\n'
     'TEST(S, A) { GTEST_SKIP() << "fails with SDK 2.41"; Run(); }\n'),
])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_spelling_of_googletest(project, before, after, newline):
    def saved(text):
        return ("\ufeff" * (newline != "\n") + GTEST + text + SOUND).replace("\n", newline)

    assert quarantined(project, saved(before), results(project, ["S.A"])) == saved(after)
    assert_it_is_undone_exactly(project)


@pytest.mark.parametrize("header, before, after", [
    ("catch2/catch.hpp", 'TEST_CASE("adds")', 'TEST_CASE("adds", "[.]")'),
    ("catch2/catch.hpp", 'TEST_CASE("adds", "[slow]")', 'TEST_CASE("adds", "[slow][.]")'),
    ("doctest/doctest.h", 'TEST_CASE("adds")', 'TEST_CASE("adds" * doctest::skip())'),
    ("boost/test/unit_test.hpp", "BOOST_AUTO_TEST_CASE(adds)",
     "BOOST_AUTO_TEST_CASE(adds, *boost::unit_test::disabled())"),
    ("boost/test/unit_test.hpp", "BOOST_AUTO_TEST_CASE_TEMPLATE(adds, T, Types)",
     "BOOST_TEST_DECORATOR(*boost::unit_test::disabled())\nBOOST_AUTO_TEST_CASE_TEMPLATE(adds, T, Types)"),
])
def test_the_spelling_of_other_frameworks(project, header, before, after):
    path = project.outside / "junit.xml"
    path.write_text('<testsuite><testcase name="adds"><failure message="wrong"/></testcase></testsuite>')
    text = quarantined(project, f"#include <{header}>\n{before} {{\n}}\n", path)
    assert text == f"#include <{header}>\n{NOTE}{after} {{\n}}\n"
    assert_it_is_undone_exactly(project)


def test_results_for_one_target_or_instance(project):
    project.configure("false", [{"name": "unit", "runner": "gtest", "command": ["unit"]}], builds=[
        {"name": name, "command": "false"} for name in ("arm", "x64")], targets=[
        {"name": "phone", "build": "arm", "tags": ["android", "arm64"]},
        {"name": "desk", "build": "x64", "tags": ["linux", "x86_64"]}])
    phone = results(project, ["S.A", "N/P.B/1"], ["N/P.B/0", "Sound.A", "Sound.B"], "phone.xml")
    desk = results(project, [], ["S.A", "N/P.B/0", "N/P.B/1"], "desk.xml")
    text = quarantined(project, GTEST + "TEST(S, A) {\n}\nTEST_P(P, B) {\n  Run();\n}\n" + SOUND,
                       f"phone={phone}", f"desk={desk}")
    assert '#if defined(__aarch64__)\n// unskip: fails with SDK 2.41 on phone:\n// "wrong"\nTEST(S, DISABLED_A)' in text
    assert 'name() == std::string("B/1")) {\n    GTEST_SKIP() << "fails with SDK 2.41";\n  }\n#endif\n  Run();' in text
    assert_it_is_undone_exactly(project)
    assert "no target 'tablet'" in project.unskip("quarantine", "--results", f"tablet={desk}", status=2).stderr


@pytest.mark.parametrize("message", ['a" */ b \\', "x ??/", "unskip: keep it", "\u202eabc " + "long " * 99, ""])
def test_a_failures_text_stays_in_its_comment(project, message):
    text = quarantined(project, GTEST + "TEST(S, A) {}\n" + SOUND, results(project, ["S.A"], message=message))
    lines = text.splitlines()
    assert lines[2].startswith('// "') and lines[2].count('"') == 2 and len(lines[2]) <= 120 and "\u202e" not in text
    assert lines[3] == "TEST(S, DISABLED_A) {}"
    project.git("merge", "-q", "--ff-only", BRANCH)
    assert [(it["quarantined"], it["hold"]) for it in project.findings("scan")] == [(True, None)]


def test_a_note_is_read_after_a_formatter_has_broken_its_lines(project):
    project.write("t.cc", GTEST + '// Fails on Windows.\n// unskip: fails since QNN SDK\n// 2.41.0 on a, b; in 3 of\n'
                  '// 30 runs: "off by one\n// on Android"\nTEST(S, DISABLED_A) {}\n')
    [finding] = project.findings("scan")
    assert (finding["sdk_version"], finding["platforms"]) == ("2.41.0", ["a", "b"])
    project.unskip("edit", finding["id"])
    assert project.read("t.cc") == GTEST + "// Fails on Windows.\nTEST(S, A) {}\n"


def test_what_cannot_be_quarantined_is_named(project):
    project.write("t.cc", GTEST + "TEST(S, A) {}\nTEST(S, B) {}\n" + SOUND)
    project.commit()
    most = results(project, ["S.A", "S.B", "Sound.A"], ["Sound.B"])
    assert "3 of the 4 tests fail" in project.unskip("quarantine", "--results", most, status=1).stderr
    most.write_text(most.read_text()[:90])
    assert "results.xml" in project.unskip("quarantine", "--results", most, status=2).stderr
    assert not project.git("branch", "--list", BRANCH)

    some = results(project, ["S.A", "S.Gone"])
    for form in ("text", "markdown", "html", "sarif"):
        text = project.unskip("quarantine", "--results", some, "--format", form, status=1).stdout
        assert "S.Gone fails" in text and ("Switch off S.A" in text or "S.DISABLED_A" in text)


@pytest.mark.slow
def test_what_unskip_enabled_is_restored_instead(project):
    project.gtest("// Wrong on the phone.\nTEST(S, DISABLED_A) { Check(0); }\nTEST(S, B) { Check(0); }\n" + SOUND,
                  targets=[{"name": "a", "tags": ["phone"]}])
    first = project.read("t.cc")
    project.unskip("fix")
    project.git("merge", "-q", "--ff-only", "unskip/cleanup")
    failed = results(project, ["S.A", "S.B"])
    report = json.loads(project.unskip("quarantine", "--sdk", "2.41", "--results", failed, "--format", "json").stdout)
    assert sorted(it["change"] for it in report["findings"]) == ["Restore the workaround for S.A", "Switch off S.B"]
    project.git("merge", "-q", "--ff-only", BRANCH)
    assert project.read("t.cc") == first.replace("TEST(S, B)", NOTE + "TEST(S, DISABLED_B)")
    assert project.by_name("scan", "--history")["S.A"]["hold"]
