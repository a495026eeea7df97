"""Tests that the build leaves out, and list entries in patch files. What stays has a twin that goes."""
import json

import pytest
from project import MODEL_RUNNER
from proofs import named, outcomes, replaced
from systems import cmake, save, source

BUILD = """
    set(sources t.cc good_test.cc bad_test.cc far_test.cc)
    # These crash.
    list(REMOVE_ITEM sources good_test.cc bad_test.cc)
    if(WIN32)
      # FIXME: does not link.
      list(REMOVE_ITEM sources far_test.cc)
    endif()
    program(unit ${sources})
    add_test(NAME unit COMMAND unit --gtest_filter=-Cut.Good:Cut.Bad:Own.*)
    add_test(NAME good COMMAND unit --gtest_filter=Own.Good)
    add_test(NAME bad COMMAND unit --gtest_filter=Own.Bad)
    add_test(NAME plain COMMAND sh -c true)
    add_test(NAME plain_bad COMMAND sh -c false)
    add_test(NAME far COMMAND sh -c true)
    add_test(NAME mended COMMAND sh -c true)
    set_tests_properties(good bad PROPERTIES DISABLED TRUE)
    set_tests_properties(plain PROPERTIES TIMEOUT 60 DISABLED ON)
    set_property(TEST plain_bad PROPERTY DISABLED ON)
    if(APPLE)
      set_tests_properties(far PROPERTIES DISABLED ON)
    endif()
    # FIXME: wrong result.
    set_tests_properties(mended PROPERTIES WILL_FAIL ON)
"""


def passing(*names):
    return "".join(f"TEST({name}) {{ EXPECT_EQ(1, {2 if 'Bad' in name else 1}); }}\n" for name in names)


@pytest.mark.slow
def test_exclusions_in_cmake(project):
    cmake(project, BUILD)
    source(project, "t.cc", passing("Cut, On", "Cut, Good", "Cut, Bad", "Own, Good", "Own, Bad"))
    source(project, "good_test.cc", passing("Back, Good"))
    source(project, "bad_test.cc", passing("Gone, Good", "Gone, Bad"))
    source(project, "far_test.cc", passing("Far, Good"))
    save(project)
    findings = project.findings("fix")
    assert outcomes(findings) == {
        "good_test.cc": "stale",
        "bad_test.cc": "needed",
        "far_test.cc": "covered open",
        "Cut.Good": "stale",
        "Cut.Bad": "needed",
        "good": "stale",
        "bad": "needed",
        "plain": "stale",
        "plain_bad": "needed",
        "far": "covered open",
        "mended": "stale",
    }
    assert project.cleaned("CMakeLists.txt") == replaced(
        project.read("CMakeLists.txt"),
        {
            "ITEM sources good_test.cc": "ITEM sources",
            "-Cut.Good:": "-",
            "(good bad": "(bad",
            "60 DISABLED ON": "60",
            "# FIXME: wrong result.\nset_tests_properties(mended PROPERTIES WILL_FAIL ON)\n": "",
        },
    )
    restored = project.unskip("restore", "--dry-run", named(findings, "good")["id"]).stdout
    assert "+set_tests_properties(good bad" in restored
    again = json.loads(project.unskip("fix", "--annotate", "--dry-run", "--format", "json").stdout)
    assert outcomes(again["findings"]) == outcomes(findings)
    annotated = again["diff"]
    assert "+# Still fails on the target this-machine: CTest says: Failed\n set_property(TEST plain_bad" in annotated


@pytest.mark.parametrize(
    "name, before, after",
    [
        ("run.sh", "./unit --gtest_filter=-A.B --verbose\n", "./unit --verbose\n"),
        ("run.sh", './unit "--gtest_filter=A.*:-A.B"\n', './unit "--gtest_filter=A.*"\n'),
        ("run.sh", "./unit --gtest_filter='-A.B:A.C'\r\n", "./unit --gtest_filter='-A.C'\r\n"),
        ("run.sh", "export GTEST_FILTER=-A.B\n./unit\n", "./unit\n"),
        ("run.sh", "if a; then\n  export GTEST_FILTER=-A.B\nfi\n", "if a; then\n  export GTEST_FILTER=*\nfi\n"),
        ("run.sh", "GTEST_FILTER='-A.B' ./unit\n", "./unit\n"),
        ("a.cmake", 'set_tests_properties(t PROPERTIES ENVIRONMENT "GTEST_FILTER=-A.B")\nf()\n', "f()\n"),
        ("a.cmake", 'f(t PROPERTIES ENVIRONMENT "A=1;GTEST_FILTER=-A.B")\n', 'f(t PROPERTIES ENVIRONMENT "A=1")\n'),
        ("a.cmake", "f(t PROPERTIES ENVIRONMENT GTEST_FILTER=-A.B COST 1)\n", "f(t PROPERTIES COST 1)\n"),
        ("meson.build", "# Crashes.\ntest('A.B', f(a), should_fail: true)\n", "test('A.B', f(a))\n"),
        ("meson.build", "test('A.B', a,\n  should_fail: true,  # FIXME: crashes\n)\n", "test('A.B', a,\n)\n"),
        ("a.cmake", 'gtest_discover_tests(t TEST_FILTER "-A.B")\n', "gtest_discover_tests(t)\n"),
        ("BUILD", 'cc_test(args = ["--gtest_filter=-A.B"])\n', "cc_test(args = [])\n"),
        ("a.cmake", "# FIXME_NPU\nif(A)\n  set_property(TEST A.B PROPERTY DISABLED ON)\nendif()\nf()\n", "f()\n"),
        (
            "a.cmake",
            "# Crashes.\nif(A)\n  set_property(TEST A.B PROPERTY DISABLED ON)\n  f()\nendif()\n",
            "if(A)\n  f()\nendif()\n",
        ),
    ],
)
def test_the_last_exclusion_takes_what_held_it(project, name, before, after):
    project.write(name, before.encode())
    project.unskip("edit", project.by_name("scan")["A.B"]["id"])
    assert (project.path / name).read_bytes() == after.encode()


def entries(*names):
    return "".join(f'  broken_tests.insert({{"{name}", "differs"}});\n' for name in names)


@pytest.mark.parametrize("apply", ["git apply", "patch -p1 --fuzz=0 <"])
def test_entries_in_a_patch(project, apply):
    def upstream(first, second):
        text = MODEL_RUNNER.replace("@ENTRIES@\n", first + entries("theirs") + "  //\n" * 9 + second)
        return text.replace("ran 1 case", "ran 1 case" + " " * bool(second))

    project.write("models.cc", upstream("", ""))
    project.commit()
    project.write("models.cc", upstream(entries("good"), entries("bad", "also")))
    patch = project.run("git", "diff").raw
    project.git("checkout", "models.cc")
    project.write("fixes.patch", patch)
    project.write("models.cc.orig", project.read("models.cc"))
    project.git("rm", "-q", "models.cc")
    project.mend("good", "also")
    build = f'cp models.cc.orig "$1/models.cc" && cd "$1" && git init -q && {apply} "$2" && g++ models.cc -o run'
    project.write("build.sh", build)
    project.configure(
        'sh build.sh "$UNSKIP_BUILD_DIR" "$PWD/fixes.patch"',
        [{"name": "models", "runner": "command", "command": ["run", "{name}"], "ran": "ran 1 case"}],
    )
    findings = project.findings("fix")
    assert outcomes(findings) == {"good": "stale", "bad": "needed", "also": "stale"}
    assert '+  broken_tests.insert({"bad"' in patch.decode().splitlines()[named(findings, "bad")["line"] - 1]

    def patched():
        project.write("../new.patch", project.cleaned("fixes.patch").encode())
        (project.outside / "out").mkdir(exist_ok=True)
        said = project.run("sh", "build.sh", project.outside / "out", project.outside / "new.patch").stdout
        assert "offset" not in said
        return (project.outside / "out/models.cc").read_text()

    assert patched() == upstream("", entries("bad")).lstrip("\n")
    project.unskip("restore", named(findings, "good")["id"])
    assert patched() == upstream(entries("good"), entries("bad")).lstrip("\n")


@pytest.mark.parametrize("comment, names", [("FIXME: these crash.", ["a_test.cc", "b_test.cc"]), ("Not built.", [])])
def test_the_comment_over_an_if_speaks_for_its_first_row_of_removals(project, comment, names):
    project.write(
        "CMakeLists.txt",
        f"""
        # {comment}
        if(WIN32)
          list(REMOVE_ITEM some a_test.cc)
          list(REMOVE_ITEM more b_test.cc)

          list(REMOVE_ITEM more c_test.cc)
        endif()
        """,
    )
    assert [finding["name"] for finding in project.findings("scan")] == names
